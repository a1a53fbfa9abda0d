"""Describes a session to pages, in the sections that static/protocol.js lists."""

from dataclasses import asdict
from itertools import islice
from typing import Any

from hextools.checks.readout import Readout
from hextools.web.flags import Flags
from hextools.web.messages import Look
from hextools.web.report import crashes, log_lines, report_on
from hextools.web.scoreboard import Scoreboard
from hextools.web.session import Session

Sections = dict[str, Any]

_LOG_LINES = 200
_SIX_COLORS = "%06x" * 6


class Describer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._flags = Flags()
        self._scoreboard = Scoreboard(session.stage.game) if session.stage.game else None

    def lights(self) -> Sections:
        live, scoreboard = self._session.live, self._scoreboard
        tiles = live.tiles
        return {
            "lights": [_SIX_COLORS % live.lights_of(tile) for tile in tiles],
            "tiles": [
                {
                    "id": tile.number,
                    "cell": tile.cell,
                    "rotation": tile.rotation,
                    "lifted": tile.lifted,
                    "ai": bool(scoreboard and scoreboard.is_ai(tile)),
                    "crashed": bool(tile.error),
                    **self._flags.of(tile, live.stage),
                }
                for tile in tiles
            ],
        }

    def overlays(self, look: Look) -> Sections:
        wiretap = self._session.live.wiretap
        return {
            "traffic": wiretap.traffic() if "traffic" in look.extras else [],
            "drops": wiretap.drops() if "drops" in look.extras else [],
        }

    def text(self, look: Look) -> Sections:
        session, live = self._session, self._session.live
        table, tiles = live.table, live.tiles
        inspected = None if look.tile is None else session.stage.places.tiles.get(look.tile)
        last_lines = list(islice(reversed(table.log), _LOG_LINES))[::-1]
        scoreboard = self._scoreboard
        standing = scoreboard and scoreboard.read(tiles, live.stage)
        thoughts = live.thoughts if "thoughts" in look.extras else None
        return {
            "standing": standing,
            "position": thoughts and scoreboard and scoreboard.position_json(),
            "thoughts": thoughts and scoreboard and thoughts.describe(scoreboard.witness),
            "marks": [{"ms": ms, "kind": kind} for ms, kind in sorted(session.marks()) if ms >= 0],
            "faults": asdict(table.faults),
            "crashes": crashes(live),
            "report": inspected and report_on(inspected, live),
            "tree": [Readout(tile).tree for tile in tiles] if "tree" in look.extras else [],
            "log": log_lines(last_lines, live) if "log" in look.extras else [],
            "frames": {"sent": table.frames_sent, "lost": table.frames_lost}
            if "frames" in look.extras
            else None,
        }
