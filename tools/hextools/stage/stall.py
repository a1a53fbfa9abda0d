"""Why a game makes no progress, in a player's words."""

from hextools.checks.board import GameBoard

_DAMAGE = ("corrupt", "garble", "truncate")
# Games hold up well below each of these, so less is no likely cause.
_SPOILT_SHARE = 0.2
_DELAY_MS = 500
_CHATTER_MS = 30


def likely_cause(board: GameBoard) -> str | None:
    return _of_tiles(board) or _of_faults(board)


def _of_tiles(board: GameBoard) -> str | None:
    crashed = {failure.tile for failure in board.table.failures}
    for tile in (seen.tile for seen in board.tiles):
        if not tile.machine:
            state = "has crashed" if tile.cell in crashed else "is switched off"
            return f"the tile at {tile.cell} {state}"
        if board.ledger.is_stranger(tile):
            return f"the tile at {tile.cell} runs {tile.firmware.name}, which is not this game"
    return None


def _of_faults(board: GameBoard) -> str | None:
    table = board.table
    harm, faults = table.harm, table.faults
    spoilt = table.frames_lost + sum(harm.get(kind, 0) for kind in _DAMAGE)
    if (share := min(spoilt / max(table.frames_sent, 1), 1)) >= _SPOILT_SHARE:
        return (
            f"{share:.0%} of the messages between tiles were lost or damaged, so neighbours keep "
            "losing touch; try cleaner links or a smaller board"
        )
    if faults.jitter_ms >= _DELAY_MS:
        return (
            f"messages between tiles are up to {faults.jitter_ms / 1000:g} s late, so neighbours "
            "keep losing touch; try less jitter"
        )
    if faults.bounce_ms >= _CHATTER_MS:
        return (
            f"buttons chatter for up to {faults.bounce_ms:g} ms, so clicks are miscounted; "
            "try less bounce"
        )
    return None
