"""Sketches for tiles that do not belong in a game. `stranger:mimic` names one as firmware.

A sweep counts them as `other_rules` (a shipped game with other code), `other_protocol` (`release`)
and `other_sketch` (`mimic`). `other_game` is a tile of another installed game.
"""
