"""The `micropython` engine: MicroPython's own 32-bit WebAssembly build, one VM a tile."""

from hexsim.engines.micropython.engine import MicroPythonEngine

__all__ = ["MicroPythonEngine"]
