import json
import re
import subprocess
import sys
from http.client import HTTPConnection

import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from hextools.stage.actions import Lift
from hextools.web.server.app import listen

SERVE = [sys.executable, "-m", "hextools", "serve", "--no-browser"]
LAY = {"app": "selftest", "layout": "line:2", "seats": [], "seed": 0, "link": "uart"}


@pytest.fixture
def address(serve):
    return serve(firmware="selftest", layout="line:2")


def get(address, path="/", **headers):
    connection = HTTPConnection(address)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    response.read()
    connection.close()
    return response


def test_only_the_servers_own_page_is_served(address):
    assert "default-src 'self'" in get(address).headers["Content-Security-Policy"]
    assert get(address, "/main.js").headers.get_content_type() == "text/javascript"
    assert get(address, Host="other.example").status == 400
    assert get(address, Origin="http://other.example").status == 403
    assert get(address, "/../server.py").status == 404
    for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{address}/socket", origin=origin, proxy=None).close()


def test_a_page_cannot_name_a_file(address, join, tmp_path):
    (tmp_path / "other.py").write_text("def loop(tile): pass\n", encoding="utf-8")
    (tmp_path / "board.txt").write_text(". . .\n", encoding="utf-8")
    client = join(address)
    for fields, notice in [
        ({"app": "other.py"}, "no app is called"),
        ({"app": str(tmp_path / "other.py")}, "no app is called"),
        ({"layout": "board.txt"}, "no layout is called"),
        ({"layout": str(tmp_path / "board.txt")}, "no layout is called"),
    ]:
        client.send("lay", **LAY | fields)
        assert notice in client.receive("notice")
    for kind, fields in [("add", {"cell": [0, 1]}), ("reboot", {"tile": 0})]:
        client.send(kind, firmware="other.py", **fields)
        assert "firmware: Extra inputs" in client.receive("notice")
    client.send("load", name="board.txt", text="\ufeff.\r\n")
    assert client.look_until(lambda view: view["setup"]["serial"])["tiles"][1:] == []


def test_bad_messages_are_refused_and_lose_nothing(address, join):
    client = join(address)
    for message, notice in [
        ("{", "Invalid JSON"),
        (b"\xff", "Invalid JSON"),
        ("[" * 10_000, "Invalid JSON"),
        ({"type": "explode"}, "explode"),
        ({"type": "tap", "tile": 7}, "no tile has the number 7"),
        ({"type": "click", "tile": 0, "count": 10**9}, "count"),
        ({"type": "speed", "speed": float("nan")}, "speed"),
        ({"type": "add", "cell": [10**30, 0]}, "should be a cell"),
        ({"type": "add", "cell": [1, 0]}, "a tile already lies at (1, 0)"),
        ({"type": "slide", "tiles": [1], "by": [10**6, 0]}, "should be a cell"),
        ({"type": "fault", "name": "loss", "value": 2}, "loss"),
        ({"type": "fault", "name": "do", "value": 0}, "no fault is called"),
        ({"type": "attach", "cell": [0, 1], "player": 1, "level": 1}, "needs a game"),
        ({"type": "lay", **LAY, "layout": "hex:9999"}, "at most 10,000"),
        ({"type": "lay", **LAY, "app": "hexxagon", "seats": ["open", "3"]}, "at least 12"),
        ({"type": "load", "name": "b.txt", "text": ". x"}, "b.txt, line 1, column 3"),
    ]:
        client.socket.send(json.dumps(message) if isinstance(message, dict) else message)
        assert notice in client.receive("notice")
    view = client.look_until(lambda view: view["clock"]["ms"])
    assert (view["setup"]["serial"], len(view["tiles"]), view["marks"]) == (0, 2, [])


def test_an_oversized_message_closes_only_its_own_socket(address, join):
    client = join(address)
    with pytest.raises(ConnectionClosedError):  # noqa: PT012
        client.socket.send(" " * (4 << 20))
        client.receive("view")
    assert join(address).look_until(lambda view: view["clock"]["ms"])


def test_a_page_that_stops_asking_holds_nobody_up_and_gets_one_view(address, join):
    hidden, shown = join(address), join(address)
    then_ms = hidden.look_until(lambda view: True)["clock"]["ms"]
    shown.send("lift", tile=1)
    shown.look_until(lambda view: view["clock"]["ms"] > then_ms + 300 and view["marks"])
    hidden.send("look")
    news = hidden.receive("view")
    assert news["clock"]["ms"] > then_ms + 300
    assert news["tiles"][1]["lifted"]
    assert "setup" not in news


def test_a_step_is_one_frame_and_a_closed_page_lets_go_of_its_button(address, join):
    client, other = join(address), join(address)
    client.send("pause", paused=True)
    paused_ms = client.look_until(lambda view: view["clock"]["paused"])["clock"]["ms"]
    other.send("press", tile=0)
    client.look_until(lambda view: view["marks"])
    other.socket.close()
    client.send("step")
    client.look_until(lambda view: view["clock"]["ms"] == paused_ms + 20)
    for _ in range(1000):
        client.send("export")
        if "release" in (text := client.receive("file")["text"]):
            break
    assert re.findall(r'do = "(\w+)"', text) == ["press", "release"]


def test_a_scenario_plays_on_the_timeline(serve, join):
    client = join(serve(firmware="selftest", layout="line:2", actions=[Lift(tile=1, at=20)]))
    assert client.look_until(lambda view: view["marks"])["clock"]["endMs"] == 21_000
    client.send("seek", ms=20_000)
    view = client.look_until(lambda view: view["tiles"][1]["lifted"])
    assert view["clock"]["ms"] == 20_000


def test_saving_an_imported_module_restarts_a_broken_sketch(serve, join, tmp_path):
    (tmp_path / "sketch.py").write_text("from shade import loop\n", encoding="utf-8")
    (tmp_path / "shade.py").write_text("def loop(:\n", encoding="utf-8")
    client = join(serve(firmware="sketch.py", layout="line:1"))
    # What build would refuse is shown even before the tile has read the module.
    view = client.look_until(lambda view: any(card["cell"] for card in view["crashes"]))
    [crash] = view["crashes"]
    assert crash["summary"].startswith("SyntaxError")
    draft = tmp_path / "draft"
    draft.write_text("def loop(tile):\n    print('\\ud800')\n", encoding="utf-8")
    draft.replace(tmp_path / "shade.py")
    view = client.look_until(lambda view: view["log"], extras=["log"])
    assert (view["crashes"], view["log"][0]["text"]) == ([], "?")


def test_the_command_opens_on_hexxagon_against_level_3(join):
    with subprocess.Popen([*SERVE, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            client = join(re.search(r"http://(127\.0\.0\.1:\d+)/", server.stdout.readline())[1])
            view = client.look_until(lambda view: view["clock"]["ms"] > 200)
        finally:
            server.terminate()
    assert len(view["tiles"]) == 59
    assert view["scoreboard"]["headline"] == "Red to move."
    assert [(each["score"], each["level"]) for each in view["scoreboard"]["players"]] == [
        (3, None),
        (3, "3"),
    ]


def test_the_command_names_a_port_that_is_taken():
    with listen(0) as taken:
        port = str(taken.getsockname()[1])
        done = subprocess.run([*SERVE, "--port", port], capture_output=True, text=True)
    assert done.returncode == 2
    assert re.fullmatch(f"hextile: port {port}: .+; choose another with --port\n", done.stderr)
