"""When the protocol promises no game. Judged from what people did to the tiles."""

from hextools.checks.ledger import POWER_LOST, TAKEN_AWAY
from hextools.checks.readout import GameName, Readout
from hextools.checks.record import Record
from hextools.stage.actions import Click, SetFaults
from hextools.stage.game import GameStage
from hextools.stage.hands import GESTURE_S


def games_on_board(stage: GameStage) -> dict[GameName, Record]:
    """Return, by name, those that have covered the board and been settled there."""
    cells = stage.layout.owners.keys()
    records = stage.ledger.records.items()
    return {name: r for name, r in records if r.layout.owners.keys() == cells and r.final}


def why_lost(stage: GameStage, name: GameName) -> str | None:
    """Return what allows a game to be gone from the mended board, or None if nothing does."""
    ledger, board = stage.ledger, stage.board_tiles()
    record = ledger.records[name]
    if record.ending:
        return record.ending
    if any(Readout(tile).game == name for tile in board):
        return None
    excuses = [ledger.excuse_for(name, each, board) for each in record.history(record.final)]
    if None in excuses or excuses.count(POWER_LOST) > 1:
        return None
    return POWER_LOST if POWER_LOST in excuses else TAKEN_AWAY


def why_not_started(stage: GameStage) -> str | None:
    """Return what allows the board never to have had a whole game, or None if nothing does."""
    counts = {count for at_us, count in stage.ledger.clicks if at_us >= stage.start_us}
    if stage.spreads or max(counts, default=0) > 2:
        return "game abandoned"
    if stage.setup.start != "setup":
        # Hands made the start, and its first position had not yet settled, so none was saved.
        kept = [tile for tile in stage.board_tiles() if tile.number < len(stage.layout.owners)]
        if not kept:
            return TAKEN_AWAY
        return POWER_LOST if all(tile.boots > 1 for tile in kept) else None
    starts = [action.at for action in stage.done if isinstance(action, Click) and action.count == 2]
    if not starts or 1 in counts:
        return "start misclicked"
    mishaps = [a for a in stage.done if a.disturbs or (isinstance(a, SetFaults) and a.at)]
    if any(action.at < starts[0] + GESTURE_S for action in mishaps):
        return "start too early"
    cells = stage.layout.owners.keys()
    if mishaps and any(len(r.cells) < len(cells) for r in stage.ledger.records.values()):
        return "tile left out"
    return None
