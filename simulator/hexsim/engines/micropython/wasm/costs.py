"""Makes the build burn fuel as an RP2040 spends time.

Each cost is padding, which compiles to nothing. The numbers lean high on purpose, and include the
usual misses of the flash cache. docs/reference/figures.md has their error against a real Pico.
"""

from hexsim.engines.micropython.wasm import addresses
from hexsim.engines.micropython.wasm import program as op
from hexsim.engines.micropython.wasm.program import I32, Function, Program, instruction
from hexsim.engines.micropython.wasm.spill import HEAP_IS_LOCKED

FUEL_PER_US = 335
"""On an RP2040 at 125 MHz."""
FUEL_PER_CYCLE = 1.12 * FUEL_PER_US / 125
"""Of machine code, with 12% added to lean high too."""
SWEEP_US_A_BYTE = 0.022
"""What a collection takes for garbage, of which a board has a heapful when it starts one."""

# Emscripten's way of catching exceptions makes the bytecode loop several times longer than a
# board's. So its instructions count once, and those of other functions for more.
_WEIGHT = 3.3
_WEIGHTS = {addresses.EXECUTE_BYTECODE: 1, addresses.GC_ALLOC: 1, addresses.MAP_LOOKUP: 5.6}
_CALL_US = {addresses.EXECUTE_BYTECODE: 1.7, addresses.FUN_BC_CALL: 1.5, addresses.GC_ALLOC: 2.45}
_SOFT_FLOAT_US = 1.03
_HEAP_FRAME_US = 28

_FRAME_HEADER_BYTES = 20
_MOST_STACK_FRAME_BYTES = _FRAME_HEADER_BYTES + 11 * 4
# The comparisons, arithmetic and conversions from integers of doubles.
_FLOAT_OPCODES = {*range(0x61, 0x67), *range(0x9F, 0xA4), *range(0xB7, 0xBB)}
_FREE = {op.NOP, op.DROP, op.BLOCK, op.LOOP, op.UNREACHABLE, op.ELSE, op.END, op.RETURN}
_ENDING_A_RUN = {op.LOOP, op.IF, op.ELSE, op.UNREACHABLE, *range(op.END, op.RETURN + 1)}


def add_costs(program: Program, has_fpu: bool) -> None:
    float_fuel = 0 if has_fpu else _SOFT_FLOAT_US * FUEL_PER_US
    for index, function in program.functions.items():
        # A getter stays as it is, to be inlined.
        if len(function.code) > 2:
            call_fuel = _CALL_US.get(index, 0) * FUEL_PER_US
            _weigh(function, _WEIGHTS.get(index, _WEIGHT), call_fuel, float_fuel)
    _charge_heap_frames(program.functions[addresses.FUN_BC_CALL])


def _weigh(function: Function, weight: float, call_fuel: float, float_fuel: float) -> None:
    code, fuel = [], call_fuel
    for each in function.code:
        fuel += (weight - 1) * (each.opcode not in _FREE)
        fuel += float_fuel * (each.opcode in _FLOAT_OPCODES)
        if fuel and each.opcode in _ENDING_A_RUN:
            code.append(op.padding(round(fuel)))
            fuel = 0
        code.append(each)
    function.code = code


def _charge_heap_frames(function: Function) -> None:
    """A board takes a large frame from its heap, unless that is locked. This build never does."""
    size = len(function.locals)
    function.locals += bytes([I32])
    is_on_heap = [
        instruction(op.LOCAL_SET, size),
        instruction(op.LOCAL_GET, size),
        instruction(op.I32_CONST, _MOST_STACK_FRAME_BYTES),
        instruction(op.I32_GT_S),
        *op.load(HEAP_IS_LOCKED),
        instruction(op.I32_GT_S),
    ]
    sized = function.code.index(instruction(op.I32_CONST, _FRAME_HEADER_BYTES)) + 2
    charge = op.only_if(is_on_heap, [op.padding(_HEAP_FRAME_US * FUEL_PER_US)])
    function.code[sized:sized] = [*charge, instruction(op.LOCAL_GET, size)]
