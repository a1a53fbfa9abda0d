"""Describes a session to pages, in the sections that static/protocol.js lists."""

from dataclasses import asdict
from itertools import islice

from hextools.display.scoreboard import Scoreboard
from hextools.display.tiles import describe_lights, describe_tile
from hextools.web.protocol.messages import Look, Sections
from hextools.web.table.live import LOG_LINES
from hextools.web.table.session import Session
from hextools.web.view.flags import Flags
from hextools.web.view.groups import place_in_group, tree_faces
from hextools.web.view.inspector.crashes import crashes, refusals
from hextools.web.view.inspector.frames import count_frames
from hextools.web.view.inspector.report import log_lines, report_on
from hextools.web.view.inspector.variables import replies, variables


class Describer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._flags = Flags()
        self._scoreboard = Scoreboard(session.stage.game) if session.stage.game else None

    def glow(self) -> Sections:
        live = self._session.live
        return {"lights": [describe_lights(live.lights_of(tile)) for tile in live.tiles]}

    def lights(self) -> Sections:
        """With the tiles that they are of."""
        live, scoreboard = self._session.live, self._scoreboard
        return self.glow() | {
            "tiles": [
                describe_tile(tile, live.stage, scoreboard) | self._flags.of(tile, live.stage)
                for tile in live.tiles
            ],
        }

    def overlays(self, look: Look) -> Sections:
        sniffer = self._session.live.sniffer
        return {
            "traffic": sniffer.traffic() if "traffic" in look.extras else [],
            "drops": sniffer.drops() if "drops" in look.extras else [],
        }

    def outside(self) -> Sections:
        """Return the text that the page shows around the board."""
        live, scoreboard = self._session.live, self._scoreboard
        return {
            "scoreboard": scoreboard and scoreboard.read(live.tiles, live.stage),
            "faults": asdict(live.table.faults),
            "crashes": crashes(live) + refusals(self._session.refusals, live),
        }

    def text(self, look: Look) -> Sections:
        marks = sorted(self._session.marks())
        timeline = {"marks": [{"ms": ms, "kind": kind} for ms, kind in marks if ms >= 0]}
        return self.outside() | timeline | self._inside(look)

    def _inside(self, look: Look) -> Sections:
        live, scoreboard, extras = self._session.live, self._scoreboard, look.extras
        tile = None if look.tile is None else live.stage.places.tiles.get(look.tile)
        debugged = tile if "variables" in extras else None
        thoughts = live.thoughts if "thoughts" in extras else None
        last_lines = list(islice(reversed(live.table.log), LOG_LINES))[::-1]
        return {
            "position": thoughts and scoreboard and scoreboard.position_json(),
            "thoughts": thoughts and scoreboard and thoughts.describe(scoreboard.witness),
            "report": tile and report_on(tile, live, look.opened) if not debugged else None,
            "variables": debugged and variables(debugged, look.opened),
            "replies": replies(debugged, live.stage) if debugged else [],
            "tree": [*map(tree_faces, live.tiles)] if "tree" in extras else [],
            "group": [*map(place_in_group, live.tiles)] if "group" in extras else [],
            "log": log_lines(last_lines, live) if "log" in extras else [],
            "frames": count_frames(live) if "frames" in extras else None,
        }
