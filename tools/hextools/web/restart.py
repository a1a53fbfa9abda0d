"""The table that follows a saved sketch."""

from typing import Any

from hexsim import Firmware
from hextools.stage.setup import TileSetup
from hextools.web.menu import board_now, cleared, layout_now
from hextools.web.session import Session


def restarted(session: Session, **stage_options: Any) -> Session:
    """Return the tiles as they lie and are turned, to be switched on again."""
    stage = session.stage
    setups = (
        TileSetup(
            tile=cell,
            rotation=tile.rotation,
            firmware=None if tile.firmware == stage.firmware else _source(tile.firmware),
        )
        for cell, tile in board_now(stage).items()
    )
    scenario = cleared(stage).with_cells(layout_now(stage)).changed(tiles=tuple(setups))
    return Session(scenario, session.folder, **stage_options)


def _source(firmware: Firmware) -> str:
    is_sketch = firmware.name == firmware.module
    return str(firmware.source_of(firmware.module)) if is_sketch else firmware.name
