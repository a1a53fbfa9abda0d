"""Fixtures for testing firmware; see docs/how-to/test-with-pytest.md.

pytest loads this in every project where hextile is installed, so it imports next to nothing until
a fixture is used.
"""

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

import pytest

from hexbuild.plugins import registered
from hextools.testing.record import Record

if TYPE_CHECKING:
    from hextools.budget import Report
    from hextools.testing.tables import CheckedTable

_RECORD = pytest.StashKey[Record]()
_ON_ENGINES = frozenset({"hextile_engine", "make_table", "check_scenario", "check_sweep"})


def pytest_addoption(parser: pytest.Parser) -> None:
    purpose = "run tests of tiles on this engine; name both to run each test twice"
    parser.addini("hextile_engines", purpose, type="args")
    parser.getgroup("hextile").addoption("--hextile-engine", action="append", help=purpose)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "hextile_engines(*names): run this test on these engines")
    for name in (*config.getini("hextile_engines"), *(config.getoption("hextile_engine") or ())):
        if name not in (engines := registered("engines")):
            raise pytest.UsageError(f"no engine is called {name!r}; there are {', '.join(engines)}")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    used = metafunc.fixturenames
    if "hextile_engine" not in used and not _ON_ENGINES.isdisjoint(used):
        used.append("hextile_engine")
    if "hextile_engine" in used:
        names = dict.fromkeys(_engines_asked(metafunc.definition) or ["micropython"])
        metafunc.parametrize("hextile_engine", list(names), indirect=True, scope="function")


def pytest_itemcollected(item: pytest.Item) -> None:
    if _engine_of(item) and getattr(getattr(item, "obj", None), "is_hypothesis_test", False):
        # Only by this marker does Hypothesis know that each engine's run is a test of its own.
        item.add_marker(pytest.mark.parametrize("hextile_engine", [_engine_of(item)]))


def pytest_fixture_setup(fixturedef: pytest.FixtureDef[Any]) -> None:
    if fixturedef.scope != "function" and (used := _ON_ENGINES.intersection(fixturedef.argnames)):
        pytest.fail(
            f"the fixture {fixturedef.argname} uses {min(used)}, which follows each test's "
            f"engine, so its scope must be function and not {fixturedef.scope}",
            pytrace=False,
        )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    engine = _engine_of(item) if _engines_asked(item) else None
    item.config.stash[_RECORD] = Record(item.path, item.nodeid.partition("::")[2], engine)
    return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """What `build` refuses fails a test only at its end, so that a `breakpoint()` is reached."""
    record = item.config.stash[_RECORD]
    try:
        yield
    except (Exception, BaseExceptionGroup, pytest.fail.Exception) as error:
        record.save_plays(error)
        raise
    if complaints := record.complaints():
        pytest.fail("\n".join(complaints), pytrace=False)


# Hypothesis distrusts a fixture that lasts for one test, since its examples would share it. These
# last for the session and hold nothing: each call starts afresh, for the test that is running.


@pytest.fixture(scope="session")
def hextile_engine(request: pytest.FixtureRequest) -> str:
    """This fixture is the name of the engine that the test runs on."""
    name: str = request.param
    return name


@pytest.fixture(scope="session")
def make_table(pytestconfig: pytest.Config) -> Callable[..., "CheckedTable"]:
    """make_table("sketch.py", "hex:1") lays tiles out and lets them boot and meet."""
    from hextools.testing import tables

    return _for_each_test(tables.make_table, pytestconfig)


@pytest.fixture(scope="session")
def check_scenario(pytestconfig: pytest.Config) -> Callable[..., None]:
    """check_scenario("scenario.toml") fails unless all that the file expects comes true."""
    from hextools.testing import checks

    return _for_each_test(checks.check_scenario, pytestconfig)


@pytest.fixture(scope="session")
def check_sweep(pytestconfig: pytest.Config) -> Callable[..., None]:
    """check_sweep("scenario.toml", seeds=20) fails with the first seed that does, shrunk."""
    from hextools.testing import checks

    return _for_each_test(checks.check_sweep, pytestconfig)


@pytest.fixture(scope="session")
def check_budget(pytestconfig: pytest.Config) -> Callable[..., "Report"]:
    """check_budget("sketch.py", heap_bytes="32K") fails if a figure is over its limit."""
    from hextools.testing import checks

    return _for_each_test(checks.check_budget, pytestconfig)


def _engine_of(test: pytest.Item) -> str | None:
    parameters = test.callspec.params if hasattr(test, "callspec") else {}
    return parameters.get("hextile_engine")


def _engines_asked(test: pytest.Item) -> list[str]:
    if marker := test.get_closest_marker("hextile_engines"):
        return list(marker.args)
    return list(test.config.getoption("hextile_engine") or test.config.getini("hextile_engines"))


def _for_each_test(function: Callable[..., Any], config: pytest.Config) -> Callable[..., Any]:
    """A test that lacks MicroPython fails with the advice alone, which a traceback would bury."""
    from hexsim.engines.micropython.wasm import UnavailableError

    def call(*arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        try:
            return function(config.stash[_RECORD], *arguments, **options)
        except UnavailableError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    return call
