"""The pieces as the referee knows them: grown cell by cell, and told apart by their coordinates."""

from collections.abc import Iterable
from functools import cache

from hexsim.geometry import Cell
from hextools.games.kit import sides

Shape = tuple[Cell, ...]
"""Cells in sorted order, moved so that the first is (0, 0)."""


def shape_of(cells: Iterable[Cell]) -> Shape:
    ordered = sorted(cells)
    return tuple((q - ordered[0][0], r - ordered[0][1]) for q, r in ordered)


def corners(square: bool) -> list[Cell]:
    """Return the steps to the cells that touch one at a corner."""
    if square:
        return [(1, 1), (-1, 1), (-1, -1), (1, -1)]
    return [(1, 1), (-1, 2), (-2, 1), (-1, -1), (1, -2), (2, -1)]


@cache
def pieces(square: bool) -> dict[Shape, Shape]:
    """Return each way that a piece can lie, with the least of that piece's ways as its name."""
    newest: set[Shape] = {((0, 0),)}
    shapes = set(newest)
    for _ in range(4 if square else 3):
        newest = {
            shape_of({*shape, (q + dq, r + dr)})
            for shape in newest
            for q, r in shape
            for dq, dr in sides(square)
        }
        shapes |= newest
    return {shape: min(_images(shape, square)) for shape in sorted(shapes)}


def _images(shape: Shape, square: bool) -> Iterable[Shape]:
    for _ in sides(square):
        shape = shape_of((-r, q if square else q + r) for q, r in shape)
        yield shape
        yield shape_of((r, q) for q, r in shape)
