"""`hextile install`, against an index on loopback."""

import hashlib
import json
import os
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest


@pytest.fixture
def publish(tmp_path):
    def write(name, text):
        path = tmp_path / "index" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def publish(name, files, needs=(), version="latest"):
        hashes = []
        for path, text in files.items():
            digest = hashlib.sha256(text.encode()).hexdigest()[:8]
            write(f"file/{digest[:2]}/{digest}", text)
            hashes.append([path, digest])
        listing = {"hashes": hashes, "deps": [[each, "latest"] for each in needs]}
        write(f"package/py/{name}/{version}.json", json.dumps(listing))

    publish("notes", {"notes.py": "A = 440\n"})
    publish("notes", {"notes.py": "A = 415\n"}, version="0.1")
    publish("tones", {"tones/__init__.py": "from notes import A\n"}, ["notes"])
    publish("partial", {"partial.py": ""}, ["absent"])
    publish("stray", {"../sketch.py": ""})
    publish("circle", {}, ["circle"])
    publish("empty", {})
    write("package/py/garbled/latest.json", "<html>")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "song").mkdir()
    return tmp_path / "song"


@pytest.fixture
def install(run_hextile, publish, tmp_path, folder):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "index")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.02]).start()
        index = f"http://127.0.0.1:{server.server_port}"
        direct = os.environ | {"no_proxy": "127.0.0.1"}
        yield partial(run_hextile, "install", "--index", index, cwd=folder, env=direct)
        server.shutdown()


def test_a_sketch_imports_a_package_and_its_dependency(install, run_hextile, folder):
    assert install("tones").stdout == "Installed lib/tones/__init__.py\nInstalled lib/notes.py\n"
    sketch = "import tones\nprint('A is', tones.A)\ndef loop(tile): pass"
    (folder / "song.py").write_text(sketch, encoding="utf-8")
    done = run_hextile("run", folder / "song.py", "--layout", "line:1", "--seconds", 0.1)
    assert "A is 440" in done.stdout


def test_a_file_that_differs_is_replaced_only_on_request(install, folder):
    assert install("notes@0.1").returncode == install("notes@0.1").returncode == 0
    refused = install("tones")
    assert (refused.returncode, "--replace" in refused.stderr) == (2, True)
    assert [path.read_text("utf-8") for path in folder.rglob("*.py")] == ["A = 415\n"]
    assert install("tones", "--replace").returncode == 0
    assert (folder / "lib/notes.py").read_text("utf-8") == "A = 440\n"


@pytest.mark.parametrize(
    ("package", "cause"),
    [
        ("absent", "not found"),
        ("partial", "absent"),
        ("stray", "outside lib"),
        ("circle", "circle"),
        ("empty", "no files"),
        ("garbled", "malformed"),
        ("notes@1@2", "malformed"),
    ],
)
def test_a_failure_names_its_cause_and_writes_nothing(install, folder, package, cause):
    done = install("notes", package)
    assert done.returncode == 2
    assert cause in done.stderr.partition(f"cannot install {package}: ")[2]
    assert list(folder.iterdir()) == []
