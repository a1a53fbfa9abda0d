"""The `cpython` engine: firmware imported in process, for speed, pdb and coverage."""

from hexsim.engines.cpython.engine import CPythonEngine

__all__ = ["CPythonEngine"]
