import json
from pathlib import Path
from random import Random

import pytest
from typer.testing import CliRunner

from hexsim import InputError, LogLine
from hextools.cli import app
from hextools.display.recording import FRAME_US, Recording
from hextools.display.tiles import describe_tile
from hextools.share.document import shared_page
from hextools.share.paths import PathRemover
from hextools.stage.setup import TableSetup
from hextools.stage.stage import Stage

IDLE = "def loop(tile):\n    tile.rest()\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "Ann Other" / "secret"
    folder.mkdir(parents=True)
    (folder / "idle.py").write_text(IDLE)
    monkeypatch.chdir(folder)
    return folder


def hextile(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.mark.parametrize("engine", ["cpython", "micropython"])
def test_a_crash_keeps_its_line_and_loses_its_folders(folder, read_shared, engine):
    (folder / "bad.py").write_text(
        f"def loop(tile):\n    print(__file__, {str(folder / 'notes.txt')!r})\n"
        f"    raise ValueError({str(folder)!r})\n"
    )
    result = hextile("run", "bad.py", "--layout=line:1", "--engine", engine, "--html=bad.html")
    assert result.exit_code == 1
    run = read_shared(folder / "bad.html")
    (card,) = run["crashes"]
    assert card["place"] == "bad.py, line 3"
    assert 'File "bad.py", line 3' in card["traceback"]
    assert run["log"][0]["text"].endswith(" notes.txt")
    assert run["tiles"][-1][1][0]["crashed"]
    assert "/" not in json.dumps([card, run["log"]])
    text = json.dumps(run) + (folder / "bad.html").read_text("utf-8")
    for part in ("Ann Other", "secret", str(folder.parents[1]), str(Path(__file__).parents[3])):
        assert part not in text


def test_a_tiles_own_paths_and_other_slashes_stay(folder):
    remover = PathRemover(Stage(TableSetup(firmware="idle.py", layout="line:1")))
    for text in ("/flash/scores.txt", "/", "3/4", "</b>", f"http://example.com{folder.as_posix()}"):
        assert remover.remove(text) == text
    assert remover.remove(f"in {folder.parent / 'other' / 'a.py'}, line 2") == "in a.py, line 2"
    assert remover.remove(f"file://{folder / 'a.py'}").endswith(":a.py")
    assert remover.remove(repr(str(folder))) == "'…'"


def test_a_failed_expectation_is_shown(folder, read_shared):
    (folder / "s.toml").write_text(
        'format = 1\nfirmware = "idle.py"\nlayout = "line:1"\n[[expect]]\nat = 0.5\nlog = "hi"\n'
    )
    result = hextile("run", "s.toml", "--json", "--html", "s.html")
    (expectation,) = json.loads(result.stdout)["expectations"]
    (card,) = read_shared(folder / "s.html")["crashes"]
    assert card["summary"] == expectation["problem"]


def test_sharing_a_game_changes_nothing_in_it(folder, read_shared):
    game = "play", "--layout", "hex:2", "--players", "1,1", "--json"
    report = json.loads(hextile(*game, "--html", "game.html").stdout)
    assert report == json.loads(hextile(*game).stdout)
    run = read_shared(folder / "game.html")
    players = run["scoreboard"][-1][1]["players"]
    assert {str(each["player"]): each["score"] for each in players} == report["scores"]
    assert sum(mark["kind"] == "move" for mark in run["marks"]) == len(report["moves"])
    assert run["endMs"] == int(1000 * report["sim_seconds"])


@pytest.mark.parametrize("command", [("run", "idle.py"), ("play",)])
@pytest.mark.parametrize(
    ("name", "cause"), [("idle.py", "ends in .html"), ("no/a.html", "there is no folder")]
)
def test_a_bad_name_is_refused_before_the_run(folder, command, name, cause):
    result = hextile(*command, "--html", name)
    assert (type(result.exception), result.stdout) == (InputError, "")
    assert cause in str(result.exception)
    assert (folder / "idle.py").read_text() == IDLE


@pytest.mark.parametrize("is_noise", [False, True])
def test_a_minute_of_128_tiles_takes_under_2_mb(folder, read_shared, is_noise):
    """Fades keep every frame. Noise, which nothing can pack, gives up frames and says so."""
    stage = Stage(TableSetup(firmware="idle.py", layout="blob:128"))
    # The lights are made up, so the tiles need not run.
    for tile in stage.table.tiles.values():
        tile.power_off()
    stage.run_to(60)
    random, recording = Random(0), Recording()
    tiles = [describe_tile(tile, stage, None) for tile in stage.table.tiles.values()]
    recording.record(0, {"tiles": tiles, "scoreboard": None, "lights": ["0" * 36] * 128})
    for frame in range(1, 3001):
        if is_noise:
            lights = [random.randbytes(18).hex() for _ in range(128)]
            for _ in range(4):
                stage.table.log.add(LogLine((0, 0), 20 * frame, random.randbytes(50).hex()))
        else:
            lights = [f"{(frame * (1 + n % 7) + n) % 256:02x}" * 18 for n in range(128)]
        recording.record(frame * FRAME_US, {"lights": lights})
    path = folder / "minute.html"
    path.write_text(shared_page("minute", stage, recording), "utf-8")
    assert path.stat().st_size < 2_000_000
    run = read_shared(path)
    times = [ms for clip in run["clips"] for ms in clip["times"]]
    step_ms = times[1]
    assert times == sorted({*range(0, 60_000, step_ms), 60_000})
    if is_noise:
        assert step_ms <= 200
        assert run["notes"] == [
            "The log leaves out its first 7,000 lines.",
            f"To keep this file small, it has a frame every {step_ms} ms.",
        ]
    else:
        assert (step_ms, run["notes"]) == (20, [])
