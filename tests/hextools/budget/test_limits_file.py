import pytest

from hexsim import InputError
from hextools.budget import measure, read_limits


@pytest.fixture
def limits(tmp_path):
    def read(text):
        path = tmp_path / "limits.toml"
        path.write_bytes(text.encode())
        return read_limits(path)

    return read


def test_an_apps_own_limits_go_before_shared_ones_and_options_before_both(limits):
    read = limits(
        '\ufeffformat = 1\r\nheap_bytes = "40 KiB"\r\nstack_depth = 9\r\n'
        "[apps.big]\r\nheap_bytes = 50_000\r\nworst_tick_us = 30_000\r\n[apps.small]\r\n"
    )
    usual = {"leaked_bytes": 0, "worst_tick_us": 20_000, "stack_depth": 9, "heap_bytes": 40_960}
    assert read.of("small") == usual
    assert read.of("big") == usual | {"heap_bytes": 50_000, "worst_tick_us": 30_000}
    assert read.overridden(heap_bytes="8K").of("big")["heap_bytes"] == 8192


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("heap_bytes = 1", "line 1: format is missing"),
        ("format = 2", "line 1.*reads format 1"),
        ("format = 1\nheap_bytes = 40K", "not valid TOML.*line 2"),
        ("format = 1\n\nheap = 1", "line 3.*no limit is called 'heap'.*heap_bytes"),
        ('format = 1\n[apps.a]\ncode_bytes = 1\n[apps.b]\ncode_bytes = "x"', "line 5.*not a size"),
        ('format = 1\nworst_tick_us = "15K"', "line 2.*whole number"),
        ("format = 1\nstack_depth = -1", "line 2.*whole number"),
        ("format = 1\nstack_depth = true", "line 2.*whole number"),
        ("format = 1\n[apps]\nheap_bytes = 1", r"line 3.*\[apps.blink\]"),
    ],
)
def test_a_mistake_is_named_by_line(limits, text, message):
    with pytest.raises(InputError, match=f"limits.toml.*{message}"):
        limits(text)


def test_a_misspelt_app_is_not_taken_to_be_within_limits(limits):
    read = limits("format = 1\nstack_depth = 30\n[apps.hexxagon]\n[apps.hexagon-ai]")
    with pytest.raises(InputError, match="no limits for hexxagon-ai"):
        measure("hexxagon", read)
