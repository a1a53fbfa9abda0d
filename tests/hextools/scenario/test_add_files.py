import pytest

from hexsim import InputError
from hextools.scenario import Scenario
from hextools.stage.actions import AddFiles
from hextools.stage.stage import Stage


def test_only_free_names_are_added_and_too_much_adds_nothing():
    stage = Stage(Scenario(firmware="selftest", layout="line:1"))
    stage.apply(AddFiles(tile=0, files={"a/b": "01", "c": "02"}))
    stage.apply(AddFiles(tile=0, files={"a": "03", "c/d": "04", "e": ""}))
    stage.apply(AddFiles(tile=0, files={"c": "05"}))
    with pytest.raises(InputError, match="do not fit"):
        stage.apply(AddFiles(tile=0, files={"f": "06", "g": "00" * 2_000_000}))
    assert stage.table[0, 0].files == {"a/b": b"\1", "c": b"\2", "e": b""}


@pytest.mark.parametrize(
    "files", [{"/a": ""}, {"../a": ""}, {"": ""}, {"a": "", "a/b": ""}, {"a": "text"}]
)
def test_a_bad_path_or_content_is_refused(files):
    with pytest.raises(ValueError, match=r"a file's path|two hex digits"):
        AddFiles(tile=0, files=files)
