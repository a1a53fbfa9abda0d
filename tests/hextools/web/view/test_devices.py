"""A tile's devices in the inspector."""

from pathlib import Path

from hextools.scenario import load_scenario

MARBLE = Path(__file__).parents[4] / "examples" / "marble"
# Whether the last digit's left side is lit below its top, as in 0 and not in 3.
IS_LIT = """document.querySelector("#devices canvas")?.getContext("2d")
    .getImageData(96, 16, 1, 1).data[2] > 0"""

COPY = """
from machine import I2C, Pin
from neopixel import NeoPixel

bus, strip = I2C(0, sda=Pin(4), scl=Pin(5)), NeoPixel(Pin(6), 2)

def loop(tile):
    try:
        strip[1] = bus.readfrom_mem(0x29, 0x10, 1)[0], 0, 0
    except OSError:
        strip[1] = 0, 0, 9
    strip.write()
"""


def test_marble_is_played_with_a_slider(serve, visit):
    scenario = load_scenario(MARBLE / "marble.toml")
    keys = {key: getattr(scenario, key) for key in ("layout", "tiles", "devices")}
    tab = visit(serve(firmware=str(MARBLE / "marble.py"), **keys))
    tab.click((0, 0), button="right")
    tab.until(IS_LIT)
    picture, panel = (tab.page.locator(s).bounding_box() for s in ("#devices canvas", "#devices"))
    assert (picture["x"], picture["width"]) == (panel["x"], panel["width"])
    tab.page.get_by_label("tilt_x").hover(position={"x": 10, "y": 5})
    # It acts while it is still held.
    tab.page.mouse.down()
    tab.expect_text("#devices", "tilt_x-")
    tab.until(f"!({IS_LIT})")


def test_a_register_is_chosen_and_set_and_its_device_unplugged(serve, visit, tmp_path):
    (tmp_path / "sketch.py").write_text(COPY, encoding="utf-8")
    devices = [
        {"kind": "registers", "name": "<b>bank", "sda": 4, "scl": 5, "address": 0x29},
        {"kind": "strip", "pin": 6, "count": 2},
    ]
    tab = visit(serve(firmware="sketch.py", layout="line:1", devices=devices))
    page = tab.page
    light = 'document.querySelector("#devices canvas")?.getContext("2d").getImageData(1, 0, 1, 1)'
    tab.click((0, 0), button="right")
    tab.expect_text("#devices", "<b>bank")
    page.get_by_label("Input of <b>bank").select_option("0x10")
    page.get_by_label("0x10", exact=True).fill("200")
    tab.until(f"String({light}?.data) === '200,0,0,255'")
    page.get_by_label("State of <b>bank").select_option("Unplugged")
    tab.until(f"String({light}?.data) === '0,0,9,255'")


def test_a_new_table_from_the_menu_keeps_the_devices(serve, join, tmp_path):
    (tmp_path / "sketch.py").write_text("def loop(tile): pass", encoding="utf-8")
    strip = {"kind": "strip", "pin": 6, "count": 2}
    devices = [strip, strip | {"pin": 7, "tile": [2, 0]}]
    client = join(serve(firmware="sketch.py", layout="line:3", devices=devices))
    client.send("lay", app="sketch.py", layout="line:2", seats=[], seed=0, link="uart")
    view = client.look_until(lambda view: len(view["tiles"]) == 2 and view.get("report"), tile=0)
    assert [device["name"] for device in view["report"]["devices"]] == ["strip"]
