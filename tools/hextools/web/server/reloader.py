"""Makes the session that follows a save."""

from typing import Any

from hexsim import InputError
from hextools.games.folders import package_in, reload_game
from hextools.inputs.toml_errors import ScenarioError
from hextools.web.server.edits import Edits, paths_in
from hextools.web.table.restart import opened, scenario_after
from hextools.web.table.session import Session


class Reloader:
    """Only the table's thread may call it.

    Attributes:
        setup: The scenario's and the layout's files, as the table was last laid from them.
    """

    def __init__(self, edits: Edits) -> None:
        self.edits = edits
        self.setup = edits.latest.setup

    def concerns(self, session: Session) -> bool:
        """A shipped game that a page has chosen since has no part in any save."""
        scenario, is_setup_new = session.scenario, self.edits.latest.setup != self.setup
        return is_setup_new or not scenario.game or bool(paths_in(scenario, session.folder))

    def reload_games(self, session: Session) -> None:
        """Unlike a sketch, a game has code that the host has imported."""
        paths = paths_in(self.edits.latest.scenario, session.folder)
        for package in {package for path in paths if (package := package_in(path))}:
            reload_game(package)

    def session_after(self, last: Session, **stage_options: Any) -> Session:
        """If this raises, the next save tries the same again."""
        save, file = self.edits.latest, self.edits.file
        if save.trouble:
            raise InputError(save.trouble)
        if save.setup == self.setup:
            return opened(scenario_after(last), last, **stage_options)
        try:
            session = opened(save.scenario, last, **stage_options)
        except ScenarioError as error:
            raise (InputError(str(error.in_file(file.path))) if file else error) from None
        self.setup = save.setup
        return session
