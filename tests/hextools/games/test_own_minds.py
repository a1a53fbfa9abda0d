import json
import shlex
from pathlib import Path
from textwrap import dedent

import pytest

from hexbuild.bundle import modules_of
from hexsim import InputError, TileCrashedError
from hexsim.engines import make_engine
from hextools.apps import find_app, find_app_with
from hextools.arena.standings import Tally
from hextools.arena.tournament import make_plan, play
from hextools.checks.ledger import BrokenError
from hextools.games.ais import MindError, find_ai
from hextools.games.harness import Harness
from hextools.games.hexxagon import GAME
from hextools.games.players import split_mind
from hextools.games.registry import find_game
from hextools.layout import load_layout, parse_position
from hextools.scenario import Scenario, load_scenario, save_scenario
from hextools.spreading.order import offered_apps
from hextools.stage.game import GameStage
from hextools.web.input.menu import Menu
from hextools.web.protocol.messages import Lay
from hextools.web.table.session import Session
from hextools.web.view.inspector.crashes import crashes

ROOT = Path(__file__).parents[3]
HEAD = """\
class Mind:
    def __init__(self, rules, random):
        self.rules = rules
    def think(self, state, level):
"""
# It knows no game: it tries every number that two bytes hold.
ANY_GAME = """\
        for move in range(1 << 16):
            if self.rules.play(state, move):
                return move
            if move % 400 == 0:
                yield
"""
LOCKED = """\
HEAP_LOCKED = True
class Mind:
    def __init__(self, rules, random): self.move = 0
    def begin(self, state, level): pass
    def step(self):
        self.move = -1
        return True
"""
FAULTS = {
    "illegal": ("yield\nreturn 0", "line 6: IllegalMove: the mind gave the illegal move 0, or [["),
    "no integer": ("yield\nreturn 1, 2", "line 6: IllegalMove: the mind gave an illegal move: (1,"),
    "crash": ("yield\nreturn state[999]", "line 6: IndexError"),
    "crash in ours": ("yield\nself.rules.play(state, None)", "line 6: TypeError"),
    "silent": ("while True:\n    yield", "line 6: NoAnswer: no move after 1,500 ticks"),
}


def write_mind(folder, body, name="mind.py"):
    lines = dedent(body).splitlines()
    (path := folder / name).write_text(HEAD + "".join(f"        {line}\n" for line in lines))
    return path


def first_choice(ai, game=GAME):
    layout = game.seat(load_layout(game.default_layout), game.player_counts[0])
    cells = sorted(layout.cells, key=lambda cell: cell != layout.start_cell())
    harness = Harness(game, cells, 0, ai=ai)
    return harness.choose(harness.first_state(layout, 0), ai.level, game.start(layout, 0))


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("mind:a b.py", ("a b.py", None)),
        ("MIND:C:\\My Minds\\a.py:3", ("C:\\My Minds\\a.py", "3")),
        ("mind:x.py:2/a.py", ("x.py:2/a.py", None)),
        ("hard", None),
    ],
)
def test_a_path_may_hold_anything(text, parts):
    assert split_mind(text) == parts


@pytest.mark.parametrize(
    ("source", "level", "cause"),
    [
        ("x = 1", "", "needs a class Mind"),
        ("class Mind: pass", "", "needs think"),
        ("\nclass Mind(", "", "line 2: SyntaxError"),
        ("\nimport absent", "", "line 2: ImportError"),
        (HEAD + "        pass\n    levels = 13", "", "from 1 to 12"),
        (HEAD + "        pass\n    levels = 2", ":3", "has levels 1 to 2"),
    ],
)
def test_a_file_that_is_no_mind_is_refused(tmp_path, source, level, cause):
    (tmp_path / "mind.py").write_text(source)
    with pytest.raises(InputError, match=cause):
        find_ai(GAME, f"mind:mind.py{level}", tmp_path)


@pytest.mark.parametrize("name", ["hexxagon", "alchemize", "slices", "blockedin"])
def test_one_of_our_minds_moves_alike_from_a_file(tmp_path, name):
    game = find_game(name)
    (tmp_path / "mind.py").write_text(f"from {game.package}.ai import Mind")
    own = find_ai(game, "mind:mind.py:2", tmp_path)
    assert first_choice(own, game) == first_choice(find_ai(game, 2), game)
    assert find_ai(game, "mind:mind.py", tmp_path).level == game.mind.levels


@pytest.mark.parametrize("fault", FAULTS)
def test_the_harness_names_the_line_and_the_position(tmp_path, fault):
    body, told = FAULTS[fault]
    path = write_mind(tmp_path, body)
    with pytest.raises(MindError) as caught:
        first_choice(find_ai(GAME, f"mind:{path}"))
    report, position = str(caught.value).split(", in the position ")
    assert report.startswith(f"{path}, {told}")
    assert len(json.loads(position)["cells"]) == 58


@pytest.mark.parametrize(
    ("fault", "engine"),
    [("illegal", "cpython"), *((each, "micropython") for each in ("illegal", "crash", "silent"))],
)
def test_a_tile_names_the_line_and_the_position(game_stage, tmp_path, fault, engine):
    body, told = FAULTS[fault]
    path = write_mind(tmp_path, body)
    stage = game_stage("blob:12", f"mind:{path},1", spare_engines=[make_engine(engine)])
    with pytest.raises(TileCrashedError) as caught:
        stage.finish()
    report, position = str(caught.value.failure.cause).split(", in the position ")
    assert report.startswith(f"{path}, {told}")
    assert parse_position(position.encode(), "it").owners == stage.board.position.owners


def test_an_illegal_move_is_told_from_a_locked_heap(game_stage, tmp_path):
    (path := tmp_path / "mind.py").write_text(LOCKED)
    stage = game_stage("blob:12", f"mind:{path},1", spare_engines=[make_engine("micropython")])
    with pytest.raises(
        TileCrashedError, match=r"mind.py, line 6: IllegalMove: .* illegal move, in"
    ):
        stage.finish()


def test_the_page_shows_the_line_and_the_position(tmp_path):
    path = write_mind(tmp_path, FAULTS["illegal"][0])
    session = Session(
        Scenario(game="hexxagon", layout="blob:12", players="mind:mind.py,1"), tmp_path
    )
    session.begin()
    session.run_to(3_000_000)
    (crash,) = crashes(session.live)
    assert f"{path}, line 6: IllegalMove" in crash["traceback"]
    assert crash["traceback"].endswith('"turn":1}')


def test_a_hand_reports_its_mind(game_stage, tmp_path):
    path = write_mind(tmp_path, FAULTS["crash"][0])
    with pytest.raises(BrokenError, match=r"line 6: IndexError.*in the position"):
        game_stage("blob:12", f"hand:mind:{path},1").finish()


@pytest.mark.parametrize(
    ("body", "engine", "told"),
    [
        ("yield\nreturn sum(range(1 << 50))", None, "line 6: timed out"),
        (FAULTS["illegal"][0], None, FAULTS["illegal"][1]),
        (FAULTS["illegal"][0], 64 << 10, FAULTS["illegal"][1]),
    ],
)
def test_a_faulty_mind_forfeits(tmp_path, body, engine, told):
    path = write_mind(tmp_path, body)
    plan = make_plan("hexxagon", [f"mind:{path},1"], 1, move_seconds=1, heap_bytes=engine)
    (result,) = play(plan, workers=1)
    (seat,) = (seat for seat in result.seats if seat.player == 0)
    assert seat.forfeit.startswith(f"{path}, {told}")
    assert "in the position" in seat.forfeit
    assert not seat.firmware_failed


def test_forfeits_at_one_line_are_counted_together(tmp_path):
    path = write_mind(tmp_path, FAULTS["illegal"][0])
    plan = make_plan("hexxagon", [f"mind:{path},1"], 4, heap_bytes=64 << 10)
    results = play(plan, workers=1)
    assert len({seat.forfeit for result in results for seat in result.seats}) > 2
    tally = Tally(plan)
    tally.add(results)
    assert list(tally.standings().forfeits.values()) == [4]


def test_a_scenario_finds_minds_and_games_from_its_own_folder(tmp_path):
    home = tmp_path / "a: b, c"
    home.mkdir()
    (home / "near.py").write_text("LAST = 1 << 16")
    body = "from near import LAST\n" + dedent(ANY_GAME).replace("1 << 16", "LAST")
    write_mind(home, body, "my mind.py")
    snort = (ROOT / "examples/snort").as_posix()
    text = f'format = 1\ngame = "{snort}"\nplayers = ["mind:my mind.py", 1]\nlayout = "hex:1"'
    (home / "first.toml").write_text(f'{text}\nengine = "micropython"')
    save_scenario(load_scenario(home / "first.toml"), tmp_path / "moved.toml", home)

    stage = GameStage(load_scenario(tmp_path / "moved.toml"), tmp_path)
    stage.finish()
    assert stage.board.moves[0].player == 1
    assert {"near", "snort.rules"} <= modules_of(stage.ai_tiles[1].firmware).keys()
    assert "snort.ai" not in modules_of(stage.ai_tiles[1].firmware)

    menu = Menu(stage)
    seats = menu.describe(stage)["seats"]
    again = Lay(type="lay", app="snort", layout="hex:1", seats=seats, seed=0, link="uart")
    assert GameStage(menu.chosen(again, stage), tmp_path).seats == stage.seats
    with pytest.raises(InputError, match="has no level"):
        menu.chosen(again.model_copy(update={"seats": ("mind:other.py", "open")}), stage)


def test_a_mind_goes_only_on_ai_tiles(tmp_path):
    path = str(write_mind(tmp_path, ANY_GAME))
    app = find_app_with("slices-ai", path)
    assert offered_apps(app) == {app: offered_apps(find_app("slices-ai")).popitem()[1]}
    for name in ("slices", "selftest"):
        with pytest.raises(InputError, match="-ai"):
            find_app_with(name, path)


def test_the_minds_in_the_docs_move(tmp_path):
    page = (ROOT / "docs/how-to/write-an-ai.md").read_text(encoding="utf-8")
    on_the_page = page.split('```python title="first.py"\n')[1].split("```")[0]
    for source in (on_the_page, (ROOT / "examples/minds/two_plies.py").read_text("utf-8")):
        (tmp_path / "mind.py").write_text(source)
        assert 1 < first_choice(find_ai(GAME, "mind:mind.py", tmp_path))[1] <= 151


def test_a_newcomers_path_works_as_the_docs_give_it(tmp_path, run_hextile):
    page = (ROOT / "docs/how-to/write-an-ai.md").read_text(encoding="utf-8")
    first, change, *rest = page.split("```sh\n")[1].split("```")[0].splitlines()
    assert run_hextile(*shlex.split(first)[1:], cwd=tmp_path).returncode == 0
    folder = tmp_path / change.removeprefix("cd ")
    said = {}
    for line in rest:
        _, command, *arguments = shlex.split(line, comments=True)
        done = run_hextile(command, *arguments, cwd=folder)
        assert done.returncode == 0, done.stderr
        said[command] = done.stdout
    assert list(said) == ["arena", "budget", "play", "build"]
    assert "forfeit" not in said["arena"].lower()
    assert "\n  mind " in said["budget"]
    assert "the referee checked every move" in said["play"]
    assert (folder / "build/lib/mind.mpy").is_file()


def test_a_new_game_runs_by_its_folder_in_workers_too(tmp_path, run_hextile):
    def hextile(*arguments):
        done = run_hextile(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    hextile("new", "My game", "--kind", "game")
    (tmp_path / "bot.py").write_text("def choose(position, random): return position.moves()[0]")
    players = ("--players", "greedy,bot.py", "--games", 4, "--workers", 2, "--json")
    report = json.loads(hextile("arena", "My game", *players))
    assert (report["games"], report["forfeits"]) == (4, [])
    assert json.loads(hextile("play", "My game", "--layout", "hex:1", "--json"))["finished"]
    hextile("build", "My game-ai", "--board", "rpi_pico", "--out", "out")
    assert (tmp_path / "out/lib/my_game/ai.mpy").is_file()
