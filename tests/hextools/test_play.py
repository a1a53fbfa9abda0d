import json
import os

import pytest

from hextools.games.hexxagon import HexxagonPosition
from hextools.match import FoulError, StalledError

SMALL = ("play", "--layout", "hex:2", "--players", "3,hand:5", "--loss", "0.1")


def test_json_replays_and_any_process_gives_the_same(run_hextile):
    runs = [run_hextile(*SMALL, "--json", env=os.environ | {"PYTHONHASHSEED": s}) for s in "12"]
    assert runs[0].stdout == runs[1].stdout
    report = json.loads(runs[0].stdout)
    position = HexxagonPosition.from_owners({(q, r): who for q, r, who in report["start"]["cells"]})
    for played in report["moves"]:
        assert played["player"] == position.turn
        position = position.after(tuple(map(tuple, played["move"])))
    assert report["final"] == position.to_json()
    assert report["winner"] == position.winner()
    assert report["finished"]
    assert report["tiles_agree"]


def test_piped_output_is_plain_and_a_terminals_is_drawn(run_hextile):
    piped = run_hextile(*SMALL).stdout
    assert piped.startswith("1. red (")
    assert "\x1b" not in piped
    terminal = os.environ | {"TTY_COMPATIBLE": "1", "TERM": "xterm", "PYTHONUTF8": "1"}
    drawn = run_hextile(*SMALL, "--speed", "1000", env=terminal).stdout
    assert "██" in drawn
    assert drawn.splitlines()[-1] == piped.splitlines()[-1]


def test_a_position_chooses_who_starts(run_hextile, tmp_path):
    cells = [[q + 40, -7, {0: 2, 11: 4}.get(q, 0)] for q in range(12)]
    (path := tmp_path / "p.json").write_text(json.dumps({"cells": cells, "turn": 4}))
    report = json.loads(run_hextile("play", "--layout", path, "--json").stdout)
    assert report["start"] == {"cells": cells, "turn": 4}
    assert report["moves"][0]["player"] == 4


@pytest.mark.parametrize(
    ("picture", "options", "cause"),
    [
        ("R . . . . . - . . . . . B", [], "disconnected"),
        ("R . . . . . . . . . . R", [], "one player"),
        ("R . B", [], "at least 12"),
        ("R B " + ". " * 127, [], "at most 128"),
        ("R B " * 6, [], "no empty cell"),
        ("R B " + ". " * 10, ["--players", "3,9"], "no level '9'"),
        ("R B " + ". " * 10, ["--players", "3"], "names 1"),
        ("R B " + ". " * 10, ["--loss", "10%"], "share from 0 to 1"),
        ("R B " + ". " * 10, ["--engine", "cpython", "--heap", "40K"], "micropython"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_input_exits_2_with_its_cause(run_hextile, tmp_path, picture, options, cause):
    (path := tmp_path / "board.txt").write_text(picture)
    done = run_hextile("play", "--layout", path, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_a_dead_board_exits_1_and_says_who_is_awaited(run_hextile):
    done = run_hextile("play", "--layout", "line:12", "--loss", "1", "--json")
    assert done.returncode == 1
    assert not json.loads(done.stdout)["finished"]
    assert "waiting for tiles (0, 0), (1, 0)" in done.stderr


def test_a_stall_in_play_names_the_dead_tile(hexxagon_match):
    match = hexxagon_match("hex:2", "5,5")
    match.start()
    match.table[1, 0].power_off()
    with pytest.raises(StalledError) as caught:
        match.finish()
    assert caught.value.tiles == [(1, 0)]


def test_the_referee_catches_wrong_rules(hexxagon_match, monkeypatch):
    match = hexxagon_match("hex:2", "5,5")
    play = match.game.rules.play

    def play_and_cheat(rules, state, move):
        legal = play(rules, state, move)
        state[0] = 1
        return legal

    monkeypatch.setattr(match.game.rules, "play", play_and_cheat)
    with pytest.raises(FoulError, match="wrong state"):
        match.finish()
