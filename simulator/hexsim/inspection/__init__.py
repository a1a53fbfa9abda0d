"""Reads any of a sketch's variables, alike on both engines, so that the tile cannot tell."""

from hexsim.inspection.paths import PathError
from hexsim.inspection.rows import Row, row_at, rows_of

__all__ = ["PathError", "Row", "row_at", "rows_of"]
