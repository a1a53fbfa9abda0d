"""Keeps the folders of this machine out of what is shared."""

import os
import re
import sys
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from hextools.stage.stage import Stage

# Doubled, as `repr` writes a backslash.
_SLASH = r"[/\\]+"


class PathRemover:
    """Cuts a path to its file's name if it starts as one of the folders that a run can know does.

    Any other is left, since a tile has paths of its own, such as /flash/scores.txt.
    """

    def __init__(self, stage: Stage) -> None:
        files = [failure.cause.file for failure in stage.table.failures]
        known: list[str | Path] = [
            stage.folder,
            *(os.curdir, os.path.expanduser("~"), gettempdir(), *sys.path),
            *(firmware.root for firmware in stage.firmwares),
            *(path.parent for firmware in stage.firmwares for _, path in firmware.borrowed),
            *(os.path.dirname(file) for file in (__file__, *files) if os.path.isfile(file)),
        ]
        paths = {Path(form(each)) for each in known for form in (os.path.abspath, os.path.realpath)}
        folders = {each for path in paths for each in (path, *path.parents) if each.name}
        # The longest first, as only these may have spaces in their names.
        starts = "|".join(
            _SLASH.join(map(re.escape, folder.as_posix().split("/")))
            for folder in sorted(folders, key=lambda folder: -len(str(folder)))
        )
        self._path = re.compile(
            rf"""(?<![\w/\\])(?:{starts})(?![\w-])(?:{_SLASH}(?P<name>[^\s"'/\\]+))*""",
            re.IGNORECASE if os.name == "nt" else 0,
        )

    def remove(self, text: str) -> str:
        return self._path.sub(lambda found: found["name"] or "…", text)

    def remove_within(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {
            key: self.remove(value) if isinstance(value, str) else value
            for key, value in fields.items()
        }
