"""What pages have asked of the debugger. It outlasts a save, so the next run stops there too."""

from typing import Any

from hexsim import InputError
from hextools.web.protocol import messages
from hextools.web.table.live import LiveTable
from hextools.web.table.probes.watches import CHANGES, Stop, Watch, condition_of
from hextools.web.view.inspector.variables import watched

MAX_WATCHES = 16


class Debugger:
    """`stop` is the last, until the table is played on."""

    def __init__(self) -> None:
        self.watches: tuple[Watch, ...] = ()
        self.stop: Stop | None = None
        self._commands = 0

    @property
    def may_stop(self) -> bool:
        return any(watch.stop for watch in self.watches)

    def obey(self, command: messages.Watch, live: LiveTable) -> None:
        self._commands += 1
        watches = {(watch.tile, watch.path): watch for watch in self.watches}
        key, stop = (command.tile, command.path.strip()), command.stop.strip()
        if command.type == "unwatch":
            watches.pop(key, None)
        else:
            if key not in watches:
                live.stage.places.find(command.tile).inspect(key[1])
            if stop not in ("", CHANGES):
                condition_of(stop)
            watches[key] = Watch(*key, stop, command.everywhere)
        if len(watches) > MAX_WATCHES:
            raise InputError(f"at most {MAX_WATCHES} values can be watched")
        self.watches = tuple(watches.values())
        live.watcher.follow(self.watches, may_stop=False)

    def describe_stop(self) -> dict[str, Any] | None:
        if not (stop := self.stop):
            return None
        return {"tile": stop.tile, "us": stop.at_us, "cause": stop.cause, "by": stop.by}

    def describe(self, live: LiveTable) -> dict[str, Any]:
        return {"watches": watched(self.watches, live), "watchCommands": self._commands}
