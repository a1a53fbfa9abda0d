"""`hextile monitor`: watch a whole table through one cable."""

import json
from typing import Annotated

import typer

from hextools.commands import _options as options
from hextools.system.printing import complain, echo

_SNAPSHOT_S = 10


def monitor(
    context: typer.Context,
    scenario: Annotated[
        str | None,
        typer.Argument(
            metavar="[SCENARIO.toml]",
            help="Watch this simulated table through its first tile, in place of a real one.",
        ),
    ] = None,
    port: Annotated[
        str | None,
        typer.Option(
            "--port",
            help="The board's serial port, such as /dev/ttyACM0 or COM3. The default is the only"
            " attached board.",
        ),
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(
            min=0,
            help="How many seconds to watch for. The default is the scenario's own, 10 with "
            "--json, or else until Ctrl-C.",
        ),
    ] = None,
    seed: options.Seed = None,  # type: ignore[assignment]
    engine: options.Engine = None,
    as_json: options.Json = False,
) -> None:
    """Watch every tile of a real table through one USB cable."""
    from hexsim import InputError
    from hextools.deploy.ports import attached_ports, find_ports
    from hextools.monitor import session
    from hextools.monitor.attached import watch_port
    from hextools.monitor.listener import Listener
    from hextools.monitor.simulated import watch_scenario
    from hextools.monitor.snapshot import snapshot
    from hextools.scenario.target import Target
    from hextools.stage.engine_use import EngineUse

    listener = Listener()
    simulated: list[EngineUse] = []
    if scenario and port:
        raise InputError("give a scenario or --port, not both")
    if scenario:
        target = Target.find(scenario, **options.of_the_table(context))
        moments = watch_scenario(target, listener, simulated.append)
    elif seed is not None or engine:
        raise InputError("--seed and --engine are for a scenario")
    elif not port and len(ports := attached_ports()) > 1:
        raise InputError(f"there are boards on {', '.join(ports)}; choose with --port")
    else:
        seconds = _SNAPSHOT_S if as_json and seconds is None else seconds
        moments = watch_port(port or find_ports(several=False)[0], listener, seconds)

    now_s = session.listen(moments) if as_json else session.show(listener, moments)
    if as_json:
        engine_keys = simulated[0].to_json() if simulated else {}
        echo(json.dumps(snapshot(listener.table_map(), now_s) | engine_keys))
    elif simulated:
        for caveat in simulated[0].caveats:
            echo(caveat)
    if problem := session.trouble(listener, now_s):
        complain(problem)
        raise typer.Exit(1)
