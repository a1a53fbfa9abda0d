"""The weights of level 8's evaluation, in 32nds of a piece, as fitted to its own games.

Each comes three times: for an empty board, a half-full one and a full one. A search blends the two
that are nearest its root.

They were fitted by least squares, in six rounds of two-player self-play on `classic` with 7,900
games in all, each round with the last one's weights. A game began with 2 to 10 random plies, one
later move in 60 was random, and a move had about 1% of the usual work. A position's target was its
TD(0.85) return: the values that the search found later in that game, and last the final lead, held
to 30 pieces. Lopsided positions were left out, earlier rounds counted less, and a penalty on the
differences between neighbouring weights smoothed the rare ones. The search's pruning margin and
breadth were chosen by matches of 100 games at 7% of the usual work.
"""

from hextile.compat import TYPE_CHECKING

if TYPE_CHECKING:
    Stages = tuple[tuple[tuple[int, ...], ...], ...]

# A piece: a row for each number of friends beside it, and a column for each of empty cells.
PIECES: "Stages" = (
    (
        (20, 22, 23, 21, 23, 11, 11),
        (16, 25, 27, 29, 28, 16),
        (15, 28, 28, 29, 21),
        (16, 24, 23, 20),
        (11, 14, 21),
        (-2, 14),
        (-7,),
    ),
    (
        (41, 30, 27, 26, 24, 26, 23),
        (30, 23, 23, 24, 25, 20),
        (28, 20, 23, 23, 26),
        (26, 16, 21, 22),
        (27, 13, 22),
        (28, 13),
        (37,),
    ),
    (
        (68, 60, 46, 41, 44, 47, 38),
        (62, 52, 42, 41, 59, 43),
        (56, 40, 38, 51, 41),
        (52, 35, 33, 36),
        (54, 24, 39),
        (53, 25),
        (56,),
    ),
)

# An empty cell, to the side with more pieces beside it: a row for each of 1 to 6. The columns are
# for the other side: out of reach, a jump away, then 1 or 2 beside it.
HOLES: "Stages" = (
    (
        (2, 0),
        (6, -9, -3),
        (9, -13, -18, -7),
        (1, -12, -26, -19),
        (-11, -16, -35),
        (-16, -22),
    ),
    (
        (3, -1),
        (0, -4, -6),
        (-11, -14, -15, -11),
        (-23, -29, -22, 6),
        (-32, -33, -16),
        (-15, -29),
    ),
    (
        (-3, -7),
        (4, -5, -11),
        (27, -23, -32, -18),
        (33, -35, -38, -16),
        (29, -41, -42),
        (53, -39),
    ),
)

# What one move could gain, from 0 to 13: the mover's best and its best on another target, then the
# same for the other side.
GAINS: "Stages" = (
    (
        (0, -46, -34, -12, 0, 10, 20, 31, 36, 40, 48, 60, 76, 93),
        (-31, 39, 42, 31, 25, 23, 22, 19, 19, 21, 23, 27, 30, 33),
        (190, 17, 18, 29, 16, 16, 14, 10, 4, -3, -5, -2, 5, 13),
        (297, 12, 6, -3, -5, -6, -2, 3, 6, 6, 5, 3, 1, -2),
    ),
    (
        (0, -5, -13, -6, 3, 6, 6, 8, 9, 18, 25, 53, 82, 112),
        (-32, 25, 21, 18, 24, 24, 24, 23, 24, 24, 27, 29, 32, 34),
        (192, -8, -3, 12, 4, 5, 4, 5, 4, 4, -1, 14, 26, 39),
        (301, -16, -2, 5, 3, 2, 3, 2, 1, 2, 2, 0, -2, -4),
    ),
    (
        (0, -85, -49, -20, -9, 7, 6, 23, 21, 42, 51, 83, 113, 141),
        (28, 53, 36, 18, 7, 6, -2, 7, 19, 24, 28, 31, 34, 36),
        (-49, -42, -3, 26, 31, 37, 39, 43, 36, 39, 26, 37, 48, 57),
        (91, 48, 43, 29, 30, 29, 29, 29, 14, 4, -1, -4, -7, -9),
    ),
)
