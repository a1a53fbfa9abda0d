from types import SimpleNamespace

import pytest

from hextools.web.table.probes.values import describe_change, with_colors

LONG = [0] * 500


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (2, 3, "x went from 2 to 3"),
        (LONG, [*LONG[:321], 7, *LONG[322:]], "x[321] went from 0 to 7"),
        (LONG, [1] * 500, "x[0] went from 0 to 1, and 499 more items changed"),
        (LONG, [*LONG, "a"], "x[500] was added as 'a'"),
        (bytes(300), bytes(299) + b"\5", "x[299] went from 0 to 5"),
        ({"a": 1, "b": 2}, {"a": 1}, "x['b'], which was 2, was removed"),
        ({1, 2}, {2, 3}, "an item of x was added as 3, and 1 more item changed"),
        ([1], (1,), "x went from [1] to (1,)"),
        ([float("nan"), 1], [float("nan"), 2], "x[1] went from 1 to 2"),
        ([1], [10**5000], "x[0] went from 1 to something too long to show"),
        (
            SimpleNamespace(colors=[0, 0]),
            SimpleNamespace(colors=[0, 255]),
            "x.colors[1] went from 0x000000 to 0x0000FF",
        ),
    ],
    ids=range(11),
)
def test_a_change_is_named_by_its_item(old, new, words):
    assert describe_change("x", old, new, ()) == words


@pytest.mark.parametrize(
    ("path", "text", "shown"),
    [
        ("my_colour", "1193046", "0x123456"),
        ("tile.colors", "[255, 0]", "[0x0000FF, 0x000000]"),
        ("theme['color']", "128", "0x000080"),
        ("palette", "[255, 6553…", "[0x0000FF, …"),
        ("BLUE", "255", "0x0000FF"),
        ("team", "16711680", "0xFF0000"),
        ("shade", "66051", "0x010203"),
        ("count", "66052", "66052"),
        ("count", "255", "255"),
        ("color", "3", "3"),
        ("color_count", "300", "300"),
        ("color", "'16711680'", "'16711680'"),
        ("color", "-300", "-300"),
        ("color", "16777216", "16777216"),
    ],
)
def test_only_colours_are_written_in_hexadecimal(path, text, shown):
    assert with_colors(path, [text], {0x010203}) == [shown]
