"""The table: where tiles lie, and the passing of time."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cache
from typing import Any

from hexbuild.boards.pinout import DEFAULT_PINOUT, Pinout
from hexbuild.errors import FirmwareError, InputError
from hexbuild.firmware import Firmware
from hexsim.changes import Changes
from hexsim.devices import Device
from hexsim.devices.wiring import Wiring
from hexsim.engines import make_engine
from hexsim.engines.base import Engine
from hexsim.engines.default import DefaultEngine
from hexsim.errors import Failure, TileCrashedError
from hexsim.geometry import Cell, neighbours
from hexsim.limits import MAX_TILES
from hexsim.log import Log
from hexsim.network.collisions import RawNetwork
from hexsim.network.faults import Faults
from hexsim.network.links import LINKS, Network, Wire
from hexsim.observer import Observer
from hexsim.tile.api_errors import require_plain_functions
from hexsim.tile.images import Files, Images
from hexsim.tile.monitor import Describe
from hexsim.tile.power import Surroundings
from hexsim.tile.sim_tile import SimTile
from hexsim.timeline import Timeline, microseconds

_POLL_US = 20_000


class Table:
    """Tiles on a hex grid. The same seed and the same calls at the same times give the same run.

    `table[cell]` is the tile that lies on a cell.

    Args:
        seed: Decides rotations, boot times, clocks, the tiles' random numbers and the faults.
        engine: What runs all tiles: `"micropython"`, `"cpython"` or the result of `make_engine`. By
            default your own firmware runs on `micropython`, on up to 128 tiles, and all else on
            `cpython`.
        link: What joins the faces. `"uart"` is a wire at 115200 baud, full duplex, with 256 bytes
            buffered. `"ir"` carries 370 bytes a second, in one direction at a time, with 64 bytes
            buffered. `"ir-raw"` is the same, but frames can collide.
        faults: The `Faults` of the wires. By default there are none.
        clock_error: Each tile's clock is off by up to this share.
        keep_going: Whether to run on after a tile's firmware fails, instead of raising
            `TileCrashedError`.
        pinout: Which pins are free, as in `find_board(name).pinout`. By default they are those of
            `rpi_pico_rev2`.

    Attributes:
        tiles: The tiles that lie on the table, by cell.
        log: What tiles printed, as `LogLine`s. It keeps the last 100,000 lines, within 16 MiB, and
            `log.dropped` counts the earlier ones.
        failures: A `Failure` for each time that firmware has failed.
        halt_on_crash: Whether a crashed tile stays as it is for a debugger, and does not restart.
        observers: A list to which you can append an `Observer`, to hear of each tick and frame.
        watchers: Functions that are called with a tile after each of its ticks, drawn frames,
            interrupts, starts and stops, and with None after each action of a scenario.
    """

    def __init__(
        self,
        *,
        seed: int = 0,
        engine: str | Engine | None = None,
        link: str = "uart",
        faults: Faults | None = None,
        clock_error: float = 0.02,
        keep_going: bool = False,
        pinout: Pinout | None = None,
    ) -> None:
        if link not in LINKS:
            raise InputError(f"no link is called {link!r}; there are {', '.join(LINKS)}")
        self.seed = seed
        self.link = link
        self.clock_error = _checked_clock_error(clock_error)
        self.keep_going = keep_going
        self.halt_on_crash = False
        self.explain: Callable[[SimTile, FirmwareError], FirmwareError] = lambda _, error: error
        self.tiles: dict[Cell, SimTile] = {}
        self.log = Log()
        self.failures: list[Failure] = []
        self.observers: list[Observer] = []
        self._engines = [
            make_engine(engine) if isinstance(engine, str) else engine or DefaultEngine()
        ]
        self.images = Images(pinout or DEFAULT_PINOUT)
        self._env = Timeline()
        self._changes = Changes(self._env)
        self.watchers: list[Callable[[SimTile | None], None]] = self._changes.watchers
        self._pieces: tuple[int, tuple[tuple[SimTile, ...], ...]] = 0, ()
        network = RawNetwork if LINKS[link].collides else Network
        self._network: Network[SimTile] = network(self._env, LINKS[link], seed, self.observers)
        self._surroundings = Surroundings(
            seed,
            self._env,
            self._network,
            pinout or DEFAULT_PINOUT,
            self.log,
            self.images,
            cache(require_plain_functions),
            self._fail,
            lambda: self.halt_on_crash,
            lambda tile, error: self.explain(tile, error),
            self._changes,
        )
        self._added: list[SimTile] = []
        self._wirings: list[Wiring] = []
        self._describe: Describe | None = None
        self.faults = faults or Faults()

    def __getitem__(self, cell: Cell) -> SimTile:
        if cell not in self.tiles:
            raise InputError(f"no tile lies at {cell}")
        return self.tiles[cell]

    @property
    def faults(self) -> Faults:
        """The `Faults` of the wires. You can assign others at any time."""
        return self._network.faults

    @faults.setter
    def faults(self, faults: Faults) -> None:
        self._network.set_faults(faults)
        self._changes.disturb()

    @property
    def now_us(self) -> int:
        """The simulated time, in whole microseconds."""
        return self._env.now_us

    @property
    def seconds(self) -> float:
        """The simulated time, in seconds."""
        return self._env.seconds

    @property
    def calm_seconds(self) -> float:
        """The time since a tile moved, started, stopped, froze or thawed, or a link changed."""
        return (self.now_us - self._changes.disturbed_us) / 1e6

    @property
    def disturbances(self) -> int:
        """How often `calm_seconds` has started again."""
        return self._changes.disturbances

    @property
    def frames_sent(self) -> int:
        """How many frames have left a face that touched another tile."""
        return self._network.frames_sent

    @property
    def frames_lost(self) -> int:
        """How many sent frames never arrived, leaving out any sent to a tile that was off."""
        return self._network.frames_lost

    @property
    def harm(self) -> Mapping[str, int]:
        """How often each fault has happened: `jitter`, `bounce` and `Observer.harmed`'s reasons."""
        return dict(+self._network.harm)

    @property
    def trace_hash(self) -> str:
        """A digest of every frame so far, with its time, tile and face."""
        return self._network.digest.hexdigest()

    def pieces(self) -> tuple[tuple[SimTile, ...], ...]:
        """Return the groups of active tiles that links join. A lifted tile is a piece by itself.

        A link that is cut or loses every frame, in either direction, joins nothing.
        """
        if self._pieces[0] != self.disturbances:
            left = dict.fromkeys(tile for tile in reversed(self._added) if tile.is_active)
            pieces = []
            while left:
                piece = [left.popitem()[0]]
                for tile in piece:
                    for other in self._network.linked(tile):
                        if other in left:
                            del left[other]
                            piece.append(other)
                pieces.append(tuple(sorted(piece, key=lambda tile: tile.number)))
            self._pieces = self.disturbances, tuple(pieces)
        return self._pieces[1]

    def tell_watchers(self) -> None:
        """Say that any tile may have changed. Call it once an action is complete."""
        self._changes.tell()

    def add(
        self,
        cell: Cell,
        firmware: Firmware,
        *,
        rotation: int | None = None,
        engine: Engine | None = None,
        clock_error: float | None = None,
        clock_ms: int | None = None,
    ) -> SimTile:
        """Put a new tile down and return it. It boots within 0.1 s.

        The keywords are for this tile alone. A rotation or clock that is not given is drawn from
        the seed.
        """
        if len(self.tiles) >= MAX_TILES:
            raise InputError(f"a table takes at most {MAX_TILES:,} tiles")
        if clock_error is not None:
            _checked_clock_error(clock_error)
        engine = engine or self._engines[0]
        if isinstance(engine, DefaultEngine):
            engine.prepare(firmware)
        if engine not in self._engines:
            self._engines.append(engine)
        tile = SimTile(
            self._surroundings,
            len(self._added),
            firmware,
            engine,
            self.clock_error,
            clock_error,
            clock_ms,
        )
        self.put(tile, cell, rotation)
        self._added.append(tile)
        for wiring in self._wirings:
            tile.board.devices.attach(wiring)
        if self._describe:
            tile.allow_monitoring(self._describe)
        tile.reboot()
        return tile

    def attach(self, kind: str | type[Device], **keys: Any) -> None:
        """Wire a device to every tile, even those added later, as `SimTile.attach` does to one."""
        wiring = Wiring.of(kind, keys, self._surroundings.pinout)
        for other in self._wirings:
            wiring.require_room_beside(other)
        for tile in self._added:
            tile.board.devices.require_room(wiring)
        for tile in self._added:
            tile.board.devices.attach(wiring)
        self._wirings.append(wiring)

    def lift(self, cell: Cell) -> SimTile:
        """Pick a tile up and return it. It keeps running, with no neighbours."""
        tile = self[cell]
        del self.tiles[cell]
        tile.lifted = True
        self._network.isolate(tile)
        self._changes.disturb()
        return tile

    def put(self, tile: SimTile, cell: Cell | None = None, rotation: int | None = None) -> None:
        """Put a lifted tile down: where and as it lay, unless told otherwise."""
        cell = tile.cell if cell is None else cell
        if not self._network.is_attached(tile):
            raise InputError(f"the tile from {tile.cell} belongs to another table")
        if not tile.lifted:
            raise InputError(f"the tile at {tile.cell} has not been lifted")
        if cell in self.tiles:
            raise InputError(f"a tile already lies at {cell}")
        tile.cell, tile.lifted = cell, False
        if rotation is not None:
            tile.rotation = rotation % 6
        self.tiles[cell] = tile
        self._changes.disturb()
        for other in neighbours(cell):
            if other in self.tiles:
                wire, peer = self._wire(cell, other), self._wire(other, cell)
                wire.peer, peer.peer = peer, wire

    def rotate(self, cell: Cell, sixths: int = 1) -> None:
        """Turn a tile clockwise where it lies."""
        tile = self.lift(cell)
        self.put(tile, rotation=tile.rotation + sixths)

    def swap(self, first: Cell, second: Cell) -> None:
        """Exchange the tiles on two cells."""
        if self[first] is not self[second]:
            one, other = self.lift(first), self.lift(second)
            self.put(one, second)
            self.put(other, first)

    def cut(self, sender: Cell, receiver: Cell, *, one_way: bool = False) -> None:
        """Kill the link between two neighbours, until it is mended or either is lifted."""
        self._wire(sender, receiver).cut = True
        if not one_way:
            self._wire(receiver, sender).cut = True
        self._changes.disturb()

    def set_link_faults(
        self, sender: Cell, receiver: Cell, faults: Faults, *, one_way: bool = False
    ) -> None:
        """Give one link faults on top of the table's, until it is mended or either is lifted.

        They replace those that it had, so `Faults()` ends them.
        """
        if faults.bounce_ms or faults.receive_bytes:
            raise InputError("bounce_ms and receive_bytes are for the whole table, not one link")
        own = faults if faults.harms_frames else None
        self._wire(sender, receiver).faults = own
        if not one_way:
            self._wire(receiver, sender).faults = own
        self._changes.disturb()

    def mend(self, first: Cell, second: Cell) -> None:
        """End a link's cut and its own faults, in both directions."""
        for wire in self._wire(first, second), self._wire(second, first):
            wire.cut, wire.faults = False, None
        self._changes.disturb()

    def boot_from_flash(self, build: Callable[[Firmware], Files]) -> None:
        """From now on, tiles keep their code in flash, as `build` makes it, and answer a loader."""
        if not self.images.have_code:
            self.images.build_with(build)
            for tile in self._added:
                tile.keep_code_in_flash()

    def plug_in(
        self, tile: SimTile, describe: Describe, receive: Callable[[bytes], None]
    ) -> Callable[[bytes], None]:
        """Put a monitor's cable on a tile, and return what sends through it.

        From now on all tiles answer an agent's call. `receive` gets what this tile's agent writes.
        """
        if self.link != "uart":
            raise InputError(f"the {self.link} link is too slow to carry reports; watch on uart")
        self._describe = describe
        for each in self._added:
            each.allow_monitoring(describe)
        monitor = tile.allow_monitoring(describe)
        monitor.write_cable = receive
        return monitor.feed_cable

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        """Call a function once that much more simulated time has passed."""
        self._env.after(seconds, action)

    def run(self, seconds: float) -> None:
        """Let simulated time pass. Running in several parts gives the same as running in one."""
        self._run_to(self.now_us + microseconds(seconds))

    def run_until(self, condition: Callable[[], object], timeout_s: float = 60) -> bool:
        """Run until a condition, checked every 20 simulated ms, holds. Return whether it did."""
        deadline_us = self.now_us + microseconds(timeout_s)
        while not condition():
            if self.now_us >= deadline_us:
                return False
            self._run_to(min(self.now_us + _POLL_US, deadline_us))
        return True

    def _run_to(self, end_us: int) -> None:
        with ExitStack() as stack:
            stack.callback(self.log.show_unfinished)
            for engine in self._engines:
                stack.enter_context(engine.running())
            # A run that an exception ended leaves its stop event behind, to stop this one early.
            while self._env.now < end_us:
                self._env.run(until=end_us)

    def _wire(self, sender: Cell, receiver: Cell) -> Wire[SimTile]:
        tile, other = self[sender], self[receiver]
        if other.cell not in (around := neighbours(sender)):
            raise InputError(f"the tiles at {sender} and {receiver} do not touch")
        return self._network.wire(tile, (around.index(receiver) - tile.rotation) % 6)

    def _fail(self, cell: Cell, error: FirmwareError) -> None:
        failure = Failure(cell, self.now_us // 1000, error)
        self.failures.append(failure)

        def stop() -> None:
            raise TileCrashedError(failure)

        if not self.keep_going:
            # In an event of its own, so that the one under way is finished.
            self.after(0, stop)


def _checked_clock_error(share: float) -> float:
    if not -0.5 <= share <= 0.5:
        raise InputError(f"a clock error is a share of at most 0.5, not {share}")
    return share
