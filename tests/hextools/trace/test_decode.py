"""Frames are overheard on simulated tables, and what they decode to is compared with the tiles."""

from collections import defaultdict
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hexboot import handover, monitor_request
from hexsim import Observer, Table
from hextile.frames import ACK, BLOCK, DATAGRAM, seal
from hextile.sleep_states import CALM
from hextools.checks.readout import Readout
from hextools.monitor.listener import Listener
from hextools.monitor.simulated import plug_in
from hextools.scenario import Playback, Scenario
from hextools.scenario.target import Target
from hextools.stage.game import GameStage
from hextools.trace.decode import Decoded, decode

BOARD = "R . . .\n . . . .\n. . . B"

SKETCH = """
def setup(tile):
    tile.faces[0].set_value(200)
    tile.faces[3].set_beacon(b"just sixteen, so")

def loop(tile):
    if tile.button.single_clicked():
        tile.faces[0].send(b"hi")
    tile.faces[3].receive(bytearray(16))
"""


class Ear(Observer):
    """Keeps each frame, with what `look` finds in its sender at that moment."""

    def __init__(self, table, is_game=False, look=lambda tile: None):
        self.heard = []
        self._is_game, self._look = is_game, look
        table.observers.append(self)

    def sent(self, tile, face, frame, start_us, end_us):
        decoded = decode(frame, self._is_game)
        self.heard.append(
            SimpleNamespace(
                tile=tile,
                face=face,
                kind=decoded.kind,
                fields=dict(decoded.fields),
                payload=decoded.payload,
                held=self._look(tile),
            )
        )

    def of(self, kind, **fields):
        found = [f for f in self.heard if f.kind == kind and fields.items() <= f.fields.items()]
        assert found
        return found


def sealed(payload, kind=CALM, rules_id=0):
    frame = bytearray(payload)
    seal(frame, kind, rules_id)
    return bytes(frame)


@pytest.fixture
def pair(write_sketch):
    table, firmware = Table(), write_sketch(SKETCH)
    for q in range(2):
        table.add((q, 0), firmware, rotation=0)
    return table


def test_a_sketchs_frames_carry_just_what_it_gave(pair):
    ear = Ear(pair)
    for _ in range(2):
        pair.run(1)
        pair[0, 0].click()
    pair.run(1)
    assert {(f.fields["value"], f.payload) for f in ear.of("value")} == {("200", b"\xc8")}
    assert {f.payload for f in ear.of("beacon")} == {b"just sixteen, so"}
    datagrams, acks = ear.of("datagram"), ear.of("acknowledgement")
    assert [f.payload for f in datagrams + acks] == [b"hi"] * 3 + [b""] * 3
    assert [f.fields for f in acks] == [f.fields for f in datagrams]
    opening, first, second = (int(f.fields["sequence"]) for f in datagrams)
    assert (opening, second) == (0, first % 255 + 1)


def test_values_tell_the_mood(pair):
    ear = Ear(pair)
    pair.run(16)
    pair[0, 0].hold(7)
    pair.run(9)
    moods = dict.fromkeys(f.fields["mood"] for f in ear.of("value"))
    assert list(moods) == ["calm", "stirred", "drowsy"]


def memory_of(tile):
    seen = Readout(tile)
    names = ("version", "cell", "heading", "selection", "seat", "phase", "state")
    return SimpleNamespace(
        **{name: getattr(seen, name) for name in names},
        **{name: tile.peek(f"app.member.{name}") for name in ("map", "_stamp")},
        wave={name: tile.peek(f"app.member.lobby.wave.{name}") for name in ("crc", "depth")},
    )


@pytest.fixture(scope="module")
def game():
    """A game is set up and played by an AI tile, and then a tile is replaced."""
    stage = GameStage(Scenario(game="hexxagon", picture=BOARD, players="1,open"))
    ear = Ear(stage.table, is_game=True, look=memory_of)
    stage.begin()
    tile = stage.board_tiles()[1]
    assert stage.table.run_until(lambda: Readout(tile).version.ply == 1)
    stage.table.run(1)
    tile.reboot()
    stage.table.run(3)
    return ear


def name_of(version):
    return f"{version.wave:04x}{version.name:04x}"


def test_a_games_adverts_say_what_their_senders_hold(game):
    last = {(f.tile, f.face): f for f in game.of("advert")}
    assert {f.fields["phase"] for f in last.values()} == {"playing", "guest"}
    for frame in last.values():
        held, version = frame.held, frame.held.version
        expected = {"game": name_of(version), "ply": "1", "move": str(version.move)}
        expected["digest"] = f"{version.digest:04x}"
        if frame.fields["phase"] == "playing":
            expected |= {"cell": str(held.cell), "direction": str((held.heading + frame.face) % 6)}
        assert expected.items() <= frame.fields.items()
    # A settled board has flagged both ways along each link of its tree.
    assert sum(f.fields.get("barrier") == "yes" for f in last.values()) == 2 * 11


def test_an_ai_tile_asks_for_the_selection_and_the_move_that_follow(game):
    asked = game.of("advert", phase="guest", ply="0")
    (move,) = {f.fields["proposes"] for f in asked if "proposes" in f.fields}
    assert {f.fields["move"] for f in game.of("advert", ply="1")} == {move}
    (selection,) = {f.fields.get("selects", "0") for f in asked} - {"0"}
    shown = game.of("advert", selection=selection)[0]
    assert str(shown.held.selection) == selection
    assert shown.fields["stamp"] == str(shown.held._stamp) != "0"


def test_a_lobbys_adverts_say_what_their_senders_hold(game):
    assert all(f.held.phase == "idle" for f in game.of("advert", phase="idle", epoch="0")[:20])
    last = {(f.tile, f.face): f for f in game.of("advert", phase="setup")}.values()
    assert all(f.fields["seat"] == str(f.held.seat) for f in last)
    assert {f.fields["seat"] for f in last} == {f.fields["your seat"] for f in last} == set("012")
    reports = [f for f in game.of("advert", phase="mapping") if "report" in f.fields]
    firsts = {f.tile: f for f in reversed(reports)}.values()
    assert len(firsts) == 11
    name = game.of("advert", phase="playing")[0].fields["game"]
    for frame in firsts:
        wave = frame.held.wave
        expected = {"report": f"{wave['crc']:04x}", "depth": str(wave["depth"]), "wave": name[:4]}
        assert (expected | {"your child": "yes", "try": "0"}).items() <= frame.fields.items()


def test_an_offer_names_the_cell_that_a_blank_tile_shows(game):
    blank = game.of("advert", phase="idle")[-1]
    offer = [f for f in game.heard if "offer to" in f.fields][-1]
    assert offer.fields["offer to"] == blank.fields["cell"]


@pytest.fixture
def under_way():
    stage = GameStage(Scenario(game="hexxagon", picture=BOARD, players="open,open", opening=0.4))
    stage.begin()
    stage.table.run(1)
    return stage


@pytest.mark.parametrize("document", ["map", "state"])
def test_the_chunks_that_answer_a_request_make_up_the_document(under_way, document):
    game = Ear(under_way.table, is_game=True, look=memory_of)
    lifted = under_way.table.lift(under_way.board_tiles()[1].cell)
    under_way.table.add(lifted.cell, lifted.firmware)
    under_way.table.run(3)
    request = game.of("datagram", **{"asks for": document})[-1]
    streams = defaultdict(dict)
    for frame in game.heard[game.heard.index(request) :]:
        if "chunk" in frame.fields and frame.fields["ticket"] == request.fields["ticket"]:
            streams[frame.tile, frame.face][int(frame.fields["chunk"])] = frame
    ((*chunks, last),) = (stream.values() for stream in streams.values())
    assert [f.fields["last"] for f in (*chunks, last)] == ["no"] * len(chunks) + ["yes"]
    assert b"".join(f.payload[2:] for f in (*chunks, last)) == getattr(last.held, document)


def test_a_lobby_names_the_game_that_it_remembers_or_has_ended(under_way):
    table, (first, *_, last) = under_way.table, under_way.board_tiles()
    name, ear = name_of(Readout(first).version), Ear(table, is_game=True)
    table.rotate(last.cell)
    table.run(4)
    assert {f.tile for f in ear.of("advert", remembers=name)} == {last}
    first.click(3)
    table.run(2)
    assert len({f.tile for f in ear.of("advert", ended=name)}) == 12


def test_a_survey_asks_reports_each_tile_and_gives_a_verdict(under_way):
    tiles = under_way.board_tiles()
    name, ear = name_of(Readout(tiles[0]).version), Ear(under_way.table, is_game=True)
    for tile in tiles:
        tile.reboot()
    under_way.table.run(6)
    verdict = ear.of("datagram", verdict="whole fit", turn="0")[0]
    frames = ear.of("datagram", survey=verdict.fields["survey"])
    asks = [f.fields for f in frames if "asks about" in f.fields]
    assert {ask["asks about"] for ask in asks} == {name}
    records = {
        tuple(record.split(" cell "))
        for frame in frames
        if frame.fields.get("reports", "nothing") != "nothing"
        for record in frame.fields["reports"].split("; ")
    }
    assert len(dict(records)) == len({cell for _, cell in records}) == 11
    assert {ask["from"] for ask in asks} - set(dict(records)) == {"(0, 0)"}


def test_the_final_flag_is_no_part_of_the_cell():
    advert = bytes.fromhex("54 e4 14 d6 ff e9 00 00 02 ef 13 00 00 00 82 ab")
    fields = dict(decode(sealed(advert, rules_id=7), is_game=True).fields)
    assert (fields["final"], fields["cell"]) == ("yes", "2")


def test_the_advert_in_the_protocols_manual():
    advert = bytes.fromhex("54 e4 14 d6 ff e9 00 00 02 ef 13 00 00 00 02 ab")
    expected = {"phase": "playing", "game": "54e414d6", "ply": "1", "move": "2", "digest": "ef13"}
    expected |= {"barrier": "yes", "selection": "0", "stamp": "0", "cell": "2", "direction": "3"}
    fields = (*expected.items(), ("mood", "calm"))
    assert decode(sealed(advert, rules_id=7), is_game=True) == Decoded("advert", fields, advert)
    assert decode(sealed(advert, rules_id=7)).fields == (("mood", "calm"), ("accent", "0007"))
    assert decode(sealed(advert), is_game=True).kind == "beacon"


def test_the_monitors_frames_are_not_taken_for_the_games(tmp_path):
    (tmp_path / "t.toml").write_text('format = 1\ngame = "hexxagon"\nlayout = "hex:1"', "utf-8")
    target = Target.find(str(tmp_path / "t.toml"))
    playback = Playback(target.scenario, target.folder)
    ear = Ear(playback.stage.table, is_game=True)
    plug_in(playback, target, Listener())
    playback.stage.table.run(2)
    frames = {f.fields["frame"] for f in ear.of("monitor")}
    assert frames >= {"call", "greeting", "datagram", "acknowledgement"}
    assert not any("ticket" in f.fields for f in ear.of("monitor"))


@pytest.mark.parametrize("is_game", [False, True])
def test_the_loaders_frames_are_named(is_game):
    assert decode(handover.CALL, is_game) == Decoded("loader", (("frame", "call"),), b"lo")
    datagram = decode(sealed(b"\x05part\x09", DATAGRAM, handover.RULES_ID), is_game)
    assert datagram == Decoded("loader", (("frame", "datagram"), ("sequence", "9")), b"\x05part")
    block = decode(sealed(b"\x04crc!", BLOCK, handover.RULES_ID) + b"part", is_game)
    assert block == Decoded("loader", (("frame", "block"),), b"part")


def test_what_is_not_one_whole_frame_is_garbage():
    frame = sealed(b"\x07", ACK)
    assert decode(frame).kind == "acknowledgement"
    for broken in (b"", frame[:-1], frame[1:], frame + b"\0", b"\0" + frame, frame * 2):
        assert decode(broken) == Decoded("garbage", (), b"")


PAYLOADS = st.binary(min_size=1, max_size=17) | st.binary(min_size=16, max_size=16)
RULES_IDS = st.sampled_from([0, 1, handover.RULES_ID, monitor_request.RULES_ID])
FRAMES = st.builds(sealed, PAYLOADS, st.integers(0, 7), RULES_IDS)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.binary(max_size=40) | FRAMES)
def test_any_bytes_decode(frame):
    for is_game in (False, True):
        decoded = decode(frame, is_game)
        assert decoded.payload in frame
        assert len(dict(decoded.fields)) == len(decoded.fields)
        assert all(text.isalnum() for _, text in decoded.fields)
