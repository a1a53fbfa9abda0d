import os
import pkgutil
import re
import subprocess
import sys
from importlib.metadata import version

from hextools import commands

HEAVY = {
    *("dask", "matplotlib", "mpremote", "numpy", "PIL", "psutil", "pydantic", "rich", "serial"),
    *("simpy", "starlette", "uvicorn", "wasmtime"),
}


def test_help_loads_no_heavy_library():
    arguments = [sys.executable, "-X", "importtime", "-m", "hextools", "--help"]
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Play a whole game" in done.stdout
    assert "typer" in loaded
    assert not loaded & HEAVY


def test_help_lists_every_command_under_a_job_with_a_whole_sentence(run_hextile):
    text = run_hextile("--help").stdout
    listing = re.sub(r"\n {3,}", " ", text[text.index("Write and run:") :])
    listed = dict(re.findall(r"^  (\w+)  +(.+)$", listing, re.MULTILINE))
    modules = {found.name for found in pkgutil.iter_modules(commands.__path__)}
    assert set(listed) == {name for name in modules if not name.startswith("_")}
    assert [each for each in listed.values() if not re.fullmatch(r"[A-Z][^.]+\.", each)] == []


def test_version(run_hextile):
    assert run_hextile("--version").stdout == f"hextile {version('hextile')}\n"


def test_text_that_a_pipe_cannot_encode_is_escaped(run_hextile, tmp_path):
    sketch = tmp_path / "sketch.py"
    sketch.write_text("print('✅')\ndef loop(tile): pass", encoding="utf-8")
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = run_hextile("run", sketch, "--layout", "line:1", "--seconds", 1, env=windows)
    assert done.returncode == 0
    assert r"\u2705" in done.stdout
