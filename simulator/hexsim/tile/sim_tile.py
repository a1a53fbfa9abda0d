"""One tile on the table: all that a person can do to it, and see of it."""

from bisect import insort
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

from hexbuild.boards.pinout import PinName
from hexbuild.errors import FirmwareError, InputError
from hexbuild.firmware import Firmware
from hexsim.board import probes
from hexsim.board.attached import AttachedDevice
from hexsim.board.pins import Pins, PinState
from hexsim.board.virtual import VirtualBoard
from hexsim.devices import Device
from hexsim.devices.wiring import Wiring, listed
from hexsim.engines.base import Engine, HasRealPins, HeapUse, Machine, Peeked
from hexsim.engines.views import Roots
from hexsim.geometry import Cell
from hexsim.inspection.copies import copy_at
from hexsim.tile.button import CLICK_DOWN_S, Button
from hexsim.tile.monitor import Describe, MonitorPort
from hexsim.tile.power import Power, Surroundings
from hexsim.tile.repl import Repl


class SimTile:
    """One tile, as `Table.add` returns it. Button and power calls take effect as the table runs.

    Attributes:
        number: Its number. Tiles count from 0, in the order that they were added.
        cell: Where it lies or, if `lifted`, where it last lay.
        rotation: How it is turned. Face f points f + `rotation` sixths of a turn clockwise from
            east.
        lifted: Whether it is off the table.
        serial: The bytes that its firmware reads as `tile.serial`.
    """

    def __init__(
        self,
        surroundings: Surroundings,
        number: int,
        firmware: Firmware,
        engine: Engine,
        max_clock_error: float,
        clock_error: float | None,
        clock_ms: int | None,
    ) -> None:
        random = Random(f"{surroundings.seed}/tile/{number}")
        self.number = number
        self.serial = random.randbytes(6) + number.to_bytes(2)
        self.cell: Cell = (0, 0)
        self.rotation = random.randrange(6)
        self.lifted = True
        drawn_error = random.uniform(-max_clock_error, max_clock_error)
        self.clock_error = drawn_error if clock_error is None else clock_error
        self._timeline = surroundings.timeline
        self._images = surroundings.images
        self._engine = engine
        self._power = power = Power(self, surroundings, firmware, engine, clock_ms)
        self._board, self._port, self._debugger = power.board, power.port, power.debugger
        self._button = Button(power.port, self._timeline, surroundings.network, power.set_button)

    def __repr__(self) -> str:
        return f"<tile {self.cell} running {self.firmware.name}>"

    @property
    def firmware(self) -> Firmware:
        return self._port.firmware

    @firmware.setter
    def firmware(self, firmware: Firmware) -> None:
        self._port.firmware = firmware

    @property
    def boots(self) -> int:
        """How many times it has started."""
        return self._power.boots

    @property
    def error(self) -> FirmwareError | None:
        """The `FirmwareError` that has stopped it since it last started, or None."""
        return self._power.error

    @property
    def machine(self) -> Machine | None:
        """The running firmware, or None while the tile is off, starting or crashed."""
        # What runs on a crashed tile is only the agent that reports it.
        return None if self._power.error else self._port.machine

    @property
    def is_active(self) -> bool:
        """Whether its firmware runs: it is not off, starting, crashed or stalled."""
        return self.machine is not None and not self._port.stalled_until_us

    @property
    def lights(self) -> tuple[int, ...]:
        """The six colours by face, each 0xRRGGBB. A tile that has crashed blinks its code.

        They are those of the last frame, and a frame is drawn every 20 ms. A shipped app draws one
        when you look.
        """
        if machine := self.machine:
            if shown := self._port.shown:
                return shown
            try:
                with self._engine.running():
                    return self._port.look(machine)
            except FirmwareError as error:
                self._port.fail(error)
        return self._power.draw()

    def preview_lights(self) -> tuple[int, ...] | None:
        """Return the lights that a frame would show if it were drawn now. The tile cannot tell.

        Return None if it would, as a sketch with a `draw` on CPython does.
        """
        if self.machine and self._port.shown and not isinstance(self._engine, HasRealPins):
            clock, now_us = self._board.clock, self._timeline.now_us
            clock.called_us = now_us
            match colors := self._debugger.preview(clock.at(now_us)):
                case None:
                    return None
                case [int(), int(), int(), int(), int(), int()]:
                    return tuple(colors)
        return self.lights

    def draw_lights(self) -> tuple[int, ...]:
        """As `preview_lights`, but whatever else the sketch's `draw` does stays done."""
        if machine := self.machine:
            # The next frame meets it too.
            with suppress(FirmwareError), self._engine.running():
                return self._port.look(machine)
        return self.lights

    @property
    def files(self) -> dict[str, bytes]:
        """A copy of the files on its flash, by path. They include modules once apps can spread."""
        return self._board.flash.files

    @property
    def written_files(self) -> dict[str, bytes]:
        """Those of its `files` that it made itself, and would keep if it were flashed anew."""
        return self._images.written_on(self.firmware, self._board.flash)

    @property
    def heap(self) -> HeapUse | None:
        """Its heap now, or as it crashed: `used_bytes`, which includes garbage, and `limit_bytes`.

        It is None on `cpython`, and while the tile is off.
        """
        return self._debugger.heap_use()

    def pin(self, pin: PinName) -> PinState:
        """Read a free pin, given by its number or name.

        The result has `mode`, `value`, and for PWM `freq` and `duty_u16`.
        """
        return probes.probe(self._virtual_pins(), pin)

    def set_pin(self, pin: PinName, value: int | None = None, *, analog: int | None = None) -> None:
        """Apply a level of 0 or 1 to a free pin, or an ADC's reading. With neither, let go."""
        pins, now_us = self._virtual_pins(), self._timeline.now_us
        pins.apply(probes.change(pins, now_us, pin, value, analog))
        self._board.interrupts.sense(now_us)
        self._board.interrupts.on_change()

    def plan_pin(self, at_us: int, pin: PinName, value: int | None, analog: int | None) -> None:
        """Promise a `set_pin` at that time of the table's, so that a call can wait for it."""
        pins = self._virtual_pins()
        change = probes.change(pins, at_us, pin, value, analog)
        insort(pins.expected, change, key=lambda each: each.at_us)

    def attach(self, kind: str | type[Device], **keys: Any) -> AttachedDevice:
        """Wire a device to it, with the keys of a `[[devices]]` entry. `kind` may be a class."""
        wiring = Wiring.of(kind, keys, self._virtual_pins().pinout)
        return self.device(self._board.devices.attach(wiring))

    @property
    def devices(self) -> dict[str, AttachedDevice]:
        """Its devices, by name. A real board has none, since only wires can reach its pins."""
        devices = self._board.devices
        names = () if isinstance(self._engine, HasRealPins) else devices.slots
        return {name: AttachedDevice(name, devices) for name in names}

    def device(self, name: str) -> AttachedDevice:
        """Return the `AttachedDevice` of this name."""
        self._virtual_pins()
        if name not in (devices := self.devices):
            raise InputError(f"tile {self.cell} has no device {name!r}; it has {listed(devices)}")
        return devices[name]

    def _virtual_pins(self) -> Pins:
        if isinstance(self._engine, HasRealPins):
            raise InputError(f"tile {self.cell} is a real board, whose pins only wires can reach")
        return self._board.pins

    def peek(self, path: str) -> Peeked:
        """Read an int, bool or bytes from the sketch's globals, as in `peek("app.level")`.

        Return None if there is no such value, or the tile is not running. The tile cannot tell.
        """
        machine = self.machine
        return machine.peek(path) if machine else None

    def inspect(self, path: str = "") -> Any:
        """Return a copy of any variable, as in `inspect("scores[2].name")`, or of all of them.

        This runs none of the tile's code and takes none of its heap. A tile that has crashed is
        read as it was then, unless it crashed while its sketch was being imported. A tile that is
        off or is a real board raises `InputError`. So does a path that leads nowhere.

        A path has up to 500 characters, and is parsed but never evaluated. It starts at one of the
        sketch's globals or at `tile`, and goes on by these steps:

        - `.name` is an attribute of an object, of its class or of a module of the firmware. It
          cannot be a property, a dunder name or the inside of a built-in module.
        - `[2]` or `[-1]` is an item of a sequence, or of a set in sorted order.
        - `["a"]` or `[1, 2]` is a dict's value by a literal key, and `.values()[2]` by its place.

        In the copy, numbers, strings, ranges and containers keep their types, except as follows:

        - A dict is sorted by key, unless it is an `OrderedDict`.
        - A `bytearray` or a `memoryview` of bytes becomes `bytes`.
        - An `array`, a `deque` or another `memoryview` becomes a list.
        - An object becomes a `SimpleNamespace` of its own attributes, or its text if it is a key or
          in a set.
        - A function, class, module, file or generator becomes text, such as `<class Piece>`. A
          class or module at the path's end gives its variables.
        - A reference back to a container, or anything over 50 levels down, becomes `...`.

        Both engines give the same, but MicroPython keeps no variable for `_NAME = const(1)`, for
        most constants of hextile's own modules, or for functions that the build leaves out.
        """
        return copy_at(self.roots(), path)

    def roots(self) -> Roots:
        """For `hexsim.inspection`."""
        return self._debugger.roots()

    def repl(self, code: str) -> str:
        """Run up to 2,000 characters of code between two ticks, in the sketch's globals.

        The code can use `tile`. The reply holds what it printed, the value of each expression and
        any traceback, and is cut at 10,000 characters. The code and the reply go into the log. A
        value is written as `inspect` reads it, unless its class has a `__repr__`.

        Afterwards a frame is drawn and `loop` runs at once, unless the tile is asleep. A
        `time.sleep` keeps the tile busy. An exception ends the code, and the tile runs on. A tile
        that is off, has crashed or is a real board raises `InputError`.

        - On `cpython`, an endless loop is stopped after 2,000,000 steps, and what it did stays. One
          call of a built-in, such as `sum(range(10**12))`, cannot be stopped. The code can do
          whatever your account can.
        - On `micropython`, a statement that takes 3 s of an RP2040's time or runs out of heap is
          undone, with what it printed. The tile's heap also pays for the prompt's module, for what
          the build had left out of the runtime, and for any of `machine`, `os`, `time` and
          `micropython` that the sketch does not import.
        """
        machine, repl = self._debugger.running(), Repl(self._port, self._board, self._power.log)
        with self._engine.running():
            reply = repl.run(machine, self.roots().reader, code, self._timeline.now_us)
            self._port.show_now()
        return reply

    def after_tick(self, callback: Callable[[], None]) -> None:
        """Call back whenever this tile's firmware has run."""
        self._port.after_tick.append(callback)

    def press(self) -> None:
        """Push the button down, and leave it there."""
        self._button.switch(True)

    def release(self) -> None:
        """Let the button go."""
        self._button.switch(False)

    def click(self, count: int = 1) -> None:
        """Click once, or several times as one gesture, after any gesture still under way."""
        self._button.gesture(count, CLICK_DOWN_S)

    def hold(self, seconds: float) -> None:
        """Hold the button down, after any gesture still under way."""
        self._button.gesture(1, seconds)

    def power_off(self) -> None:
        """Pull the battery. Only `reboot` starts the tile again."""
        self._power.power_off()
        self._board.devices.cut_power()

    def reboot(self, firmware: Firmware | None = None) -> None:
        """Wipe its memory and start it, even if it was off. Give `firmware` to change that."""
        self._power.reboot(firmware)

    def reset(self) -> None:
        """Restart it as a cable does, with no loss of power. Only its loader can tell."""
        self._power.reset()

    def stall(self, seconds: float) -> None:
        """Freeze the firmware while its clock runs on and its receive buffers fill."""
        self._port.stall(self._timeline.now_us + round(seconds * 1e6))

    def keep_code_in_flash(self) -> None:
        """For `Table.boot_from_flash`. What is running runs on."""
        self._power.keep_code_in_flash()

    def allow_monitoring(self, describe: Describe) -> MonitorPort:
        """For `Table.plug_in`. From now on it answers an agent's call, as a board always does."""
        return self._power.allow_monitoring(describe)

    @property
    def board(self) -> VirtualBoard:
        return self._board
