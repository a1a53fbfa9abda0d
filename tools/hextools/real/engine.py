"""The third engine: a board on a serial port, which runs one tile at a time."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from hexbuild.bundle import compile_module, find_source, names_needed, tile_source
from hexbuild.errors import InputError
from hexbuild.firmware import LIBRARY
from hexbuild.folder import contents_of
from hexsim import Firmware
from hexsim.engines.base import Boot, HasRealPins
from hexsim.errors import PowerLostError
from hextools.checks.readout import paths_read
from hextools.deploy.checks import PC_PLATFORMS, check_micropython, check_mpy
from hextools.deploy.device import Device, FlashError, explaining_failures
from hextools.real.file_server import FileServer
from hextools.real.machine import RealMachine
from hextools.real.measurements import Estimator, Figures
from hextools.real.transport import Transport

_TETHER = "hexboards.tether"
_TYPED_IN = ("transport", "files", "start")
_ANY_STEP_MS = 1 << 20
# A PC may leave MicroPython waiting for a processor, and that is not the tile's silence.
_PC_STEP_MS = 20


class RealEngine(HasRealPins):
    """Each boot ends the one before. `close` must be called before the device is let go.

    Attributes:
        was_unplugged: Whether the port has gone. The tile then stays off.
    """

    def __init__(self, port: str, device: Device) -> None:
        self.port = port
        self.was_unplugged = False
        self._device = device
        self._identity = device.identity()
        check_micropython(self._identity)
        self._transport: Transport | None = None
        self._firmware: Firmware | None = None
        self._modules: dict[str, bytes] = {}
        self._figures = Figures()
        self._estimator = Estimator()

    def boot(self, boot: Boot) -> RealMachine:
        # Compiled each time, since this engine outlasts a save in the web table.
        modules, paths = self._compile(boot.firmware), paths_read(boot.firmware)
        if (boot.firmware, modules) != (self._firmware, self._modules):
            self._figures, self._estimator = Figures(), Estimator()
        self._firmware, self._modules = boot.firmware, modules
        self._estimator.boot(boot)
        self.close()
        try:
            with explaining_failures():
                self._transport = transport = self._launch(boot, paths)
        except (FlashError, InputError):
            raise PowerLostError(self._unplugged()) from None
        files = FileServer(boot.board.flash, modules)
        return RealMachine(
            boot, transport, files, paths, self._figures, self._estimator, self._unplugged
        )

    def running(self) -> AbstractContextManager[object]:
        return nullcontext()

    def close(self) -> None:
        if self._transport:
            self._transport.close()
            self._transport = None

    def to_json(self) -> dict[str, Any]:
        measured, estimated = self._figures.to_json(), self._estimator.to_json()
        return {
            "port": self.port,
            "machine": self._identity.machine,
            "micropython": ".".join(map(str, self._identity.version)),
            "app": self._firmware and self._firmware.name,
            "unplugged": self.was_unplugged,
            "ticks": self._figures.ticks.count,
            **measured,
            **{f"estimated_{key}": estimated.get(key) for key in measured},
            "differing_ticks": self._estimator.differing_ticks,
            "estimate_error": self._estimator.error,
        }

    def _launch(self, boot: Boot, paths: tuple[str, ...]) -> Transport:
        self._device.reset()
        for name in _TYPED_IN:
            module = f"{_TETHER}.{name}"
            path = find_source(boot.firmware, module)
            assert path, module
            self._device.execute(tile_source(module, path))
        step_ms = _PC_STEP_MS if self._identity.platform in PC_PLATFORMS else _ANY_STEP_MS
        app = (boot.firmware.module, boot.serial, boot.seed, boot.airtime_ms, boot.now_ms)
        script = f"usb = Transport()\nstart(usb, HostFiles(usb), *{(*app, step_ms, paths)!r})"
        return Transport(self._device.launch(script))

    def _compile(self, firmware: Firmware) -> dict[str, bytes]:
        modules = contents_of(firmware, [f"{_TETHER}.session"]).modules
        needed, architecture = names_needed(modules), self._identity.architecture or "armv6m"
        image = {
            _place_of(name, path): compile_module(name, path, architecture, needed)
            for name, path in modules.items()
        }
        check_mpy(self._identity, image)
        return image

    def _unplugged(self) -> str:
        self.was_unplugged = True
        return f"the board on {self.port} was unplugged, so this tile has lost power"


def _place_of(module: str, source: Path) -> str:
    names = [LIBRARY, *module.split("."), *["__init__"] * (source.stem == "__init__")]
    return "/".join(names) + ".mpy"
