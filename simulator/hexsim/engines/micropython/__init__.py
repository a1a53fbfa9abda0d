"""The `micropython` engine: MicroPython's own 32-bit WebAssembly build, one VM a tile.

These modules rest on MicroPython's own layouts. For a new build, compare each with its source:

- memory/objects.py and reader.py: py/obj*.h and py/qstr.h.
- memory/buffers.py: py/objarray.h and extmod/modframebuf.c.
- memory/stack.py: py/bc.h.
- guest/board.py, guest/modules/re.py and host/built_ins.py: a dict's table, a match, a stream's
  protocol, and which frozen module is first.
- host/frozen.py: py/persistentcode.c and py/bc0.h.
- wasm/steps.py and host/interruptible.py: the head of the loop in py/vm.c, and which opcodes jump.
- wasm/heap.py: py/gc.c.
- wasm/float_text.py: py/parsenum.c and py/formatfloat.c. No test would show a change there.
- wasm/interpreter.py, program.py, liveness.py, longjmp.py and host/syscalls.py: what Emscripten
  emits.
- hexbuild/viper/thumb.py and charges.py: the Thumb code of mpy-cross, and py/nativeglue.h.
"""

from hexsim.engines.micropython.engine import MicroPythonEngine

__all__ = ["MicroPythonEngine"]
