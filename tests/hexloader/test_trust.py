"""Keys, and what a tile does with an update that is not what it claims to be."""

import hmac
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hexboot.handover import is_fixed
from hexloader import header
from hexloader.manifest import Manifest, belongs_to_app
from hexloader.paths import OFFER_FILE, OPEN_FILE, ORDER_FILE
from hexsim import InputError, Observer
from hextools.spreading.keys import read_key


def keyed(row, count=2):
    stage = row(count)
    for tile in stage.tiles[1:]:
        stage.flash(tile, None, key="one.key")
    stage.table.run(0.3)
    return stage


def tamper(tile, change, new_header=True):
    """Change the manifest that a cabled tile is about to offer."""
    offer = tile.files[ORDER_FILE]
    entries = json.loads(offer[header.HEADER_BYTES :])
    change(entries)
    text = json.dumps(entries).encode()
    made = header.make_header(text, 10**6, None)
    head = made if new_header else made[:40] + offer[40 : header.HEADER_BYTES]
    tile.board.flash.install({ORDER_FILE: head + text})


@given(st.binary(min_size=1, max_size=100), st.binary(max_size=100))
def test_the_hmac_is_the_standard_one(secret, message):
    assert header.hmac(secret, message) == hmac.digest(secret, message, "sha256")


def test_the_right_key_updates_and_never_crosses_a_face(row, folder):
    class Tap(Observer):
        data = b""

        def sent(self, tile, face, frame, start_us, end_us):
            self.data += frame

    stage = keyed(row)
    stage.table.observers.append(tap := Tap())
    assert stage.spread(key="one.key").is_complete
    assert stage.runs("new")
    secret = read_key(folder / "one.key")
    assert stage.tiles[1].files[OFFER_FILE][: header.HEADER_BYTES] in tap.data
    assert not any(secret[start : start + 6] in tap.data for start in range(len(secret) - 6))


@pytest.mark.parametrize("key", [None, "other.key"])
def test_a_keyed_tile_refuses_any_other_update_and_calls_nobody(key, row):
    stage = keyed(row, 3)
    boots = stage.tiles[2].boots
    stage.spread(key=key)
    assert (stage.apps(), stage.tiles[2].boots) == (["new", "old", "old"], boots)
    assert stage.said_of(1) == "failed: the update was not made with its key"


def test_a_changed_manifest_does_not_pass_under_the_old_hmac(row):
    stage = keyed(row)
    stage.start(key="one.key")
    tamper(stage.tiles[0], lambda entries: entries["apps"][0].update(name="x"), new_header=False)
    stage.finish()
    assert stage.said_of(1) == "failed: the update was not made with its key"


@pytest.mark.parametrize("later", [{"spread": True, "key": "one.key"}, {}], ids=["spread", "cable"])
def test_an_overheard_update_cannot_undo_a_later_one(later, row):
    stage = keyed(row)
    stage.start(key="one.key")
    recorded = stage.tiles[0].files[ORDER_FILE]
    stage.finish()
    stage.flash(stage.tiles[0 if later else 1], "old.py", **later)
    stage.finish()
    stage.start()
    stage.tiles[0].board.flash.install({ORDER_FILE: recorded})
    stage.finish()
    assert stage.said_of(1) == "failed: the update is older than its app"
    assert stage.apps()[1] == "old"


def test_a_tile_whose_files_were_only_copied_takes_no_update(row):
    stage = row(2)
    stage.start()
    stage.tiles[1].board.flash.remove(OPEN_FILE)
    stage.finish()
    assert stage.said_of(1) == "failed: flash it once by cable, to give it a key"
    assert stage.apps()[1] == "old"


def test_the_listing_names_a_tile_that_lacks_the_key(row):
    assert row(2).spread(key="one.key").listing()[1].endswith("has new (it has no key)")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda m: m["apps"][0]["files"].update({"main.py": [0]}), "no app may write main.py"),
        (lambda m: m["apps"][0]["files"].update({"extra.txt": [0]}), "the app's SHA-256 is wrong"),
    ],
)
def test_a_false_manifest_changes_nothing(change, reason, row):
    stage = row(2)
    stage.start()
    before = stage.tiles[1].files
    tamper(stage.tiles[0], change)
    stage.finish()
    assert before.items() <= stage.tiles[1].files.items()
    assert stage.apps()[1] == "old"
    assert reason in "".join(stage.spreads[0].listing())


@pytest.mark.parametrize(
    "path",
    [
        *("main.py", "boot.py", "MAIN.PY", "main.py.", "/main.py", "./main.py", "data/../main.py"),
        *("loader", "loader/x.mpy", "lib", "lib/hexboards", "lib/hexboards.py", "lib//hexboards/x"),
        *("lib/hexboards/boot.mpy", "hextile.key", "hextile.pages/x", "a\nb", "a\\b", "", "../x"),
    ],
)
def test_no_path_reaches_what_a_tile_recovers_with(path):
    assert not belongs_to_app(path)


@pytest.mark.parametrize("path", ["hextile.app", "lib/hextile/face.mpy", "data/a.py", "best.txt"])
def test_an_apps_own_paths_pass(path):
    assert belongs_to_app(path)
    assert not is_fixed(path)


@pytest.mark.parametrize(
    "text",
    [b"", b"[]", b"{}", b"\xff", b'{"pages":[[1,1]],"apps":[]}', b'{"pages":[],"apps":[{}]}'],
)
def test_a_malformed_manifest_is_a_value_error(text):
    with pytest.raises(ValueError):  # noqa: PT011
        Manifest(text)


def test_a_key_is_the_same_however_an_editor_saved_it(tmp_path):
    (path := tmp_path / "key").write_bytes(b"\xef\xbb\xbfsixteen letters!\r\n")
    assert read_key(path) == b"sixteen letters!"
    path.write_text("short\n")
    for unusable, message in (path, "a key is 16 to"), (tmp_path / "none", "none: No such file"):
        with pytest.raises(InputError, match=message):
            read_key(unusable)
