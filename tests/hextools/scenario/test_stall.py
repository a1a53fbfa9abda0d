import pytest

from hextools.stage import game
from hextools.stage.game import GameStage, StalledError
from hextools.stage.setup import TableSetup


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setitem(game._PATIENCE_S, "uart", 3)


def lay(**keys):
    return GameStage(TableSetup(game="hexxagon", players="open,open", layout="line:12", **keys))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"faults": {"loss": 0.8}}, r"(7\d|8\d)% of the messages between tiles were lost"),
        ({"faults": {"corrupt": 1}}, "100% of the messages between tiles were lost or damaged"),
        ({"faults": {"jitter_ms": 5000}}, "messages between tiles are up to 5 s late"),
        ({"faults": {"bounce_ms": 900}}, "buttons chatter for up to 900 ms"),
        ({"tiles": [{"tile": [1, 0], "firmware": "slices"}]}, r"the tile at \(1, 0\) runs slices"),
    ],
)
def test_a_game_that_cannot_start_gives_the_likely_cause(keys, cause):
    with pytest.raises(StalledError, match=f"waiting for tiles .* The likely cause: {cause}"):
        lay(**keys).begin()


def test_a_tile_that_is_off_is_named():
    stage = lay()
    stage.pause(0.5)
    stage.table[1, 0].power_off()
    with pytest.raises(StalledError, match=r"the tile at \(1, 0\) is switched off"):
        stage.begin()


def test_mild_faults_are_not_blamed_for_a_player_who_does_not_move():
    stage = lay(faults={"loss": 0.05, "jitter_ms": 5})
    stage.begin()
    with pytest.raises(StalledError, match=r"to move for red$"):
        stage.next_move()
