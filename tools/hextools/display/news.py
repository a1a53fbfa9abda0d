"""What the last round did that the lights do not show: who is out, and whose turn was skipped."""

from collections.abc import Collection, Iterator
from itertools import islice, pairwise, takewhile

from hextools.checks.readout import Version
from hextools.checks.record import Record
from hextools.games.game import Position
from hextools.layout import PLAYER_NAMES


def news_of(record: Record, version: Version, ais: Collection[int]) -> str:
    """`ais` are the players that no person moves for."""
    players, why_out = sorted(record.start.scores()), record.game.why_out
    recent = [record.entries[each] for each in islice(record.history(version), len(players) + 1)]
    now, earlier = recent[0].position, recent[-1].position
    skipped = {
        each for new, old in pairwise(recent) for each in _passed_over(old.position, new.position)
    }
    skipped |= {each.played.player for each in recent[:-1] if each.played and not each.played.move}
    is_left_to_ais = all(player in ais or why_out(now, player) for player in players)
    news = []
    for player in players:
        name = PLAYER_NAMES[player].title()
        if why := why_out(now, player):
            # A person who can only watch goes on being told so.
            is_news = not why_out(earlier, player) or (is_left_to_ais and player not in ais)
            if is_news and (now.turn or player != now.winner()):
                news.append(f"{name} is out: {why}.")
        elif player in skipped and now.turn:
            news.append(f"{name} could not move, and missed a turn.")
    return " ".join(news)


def _passed_over(before: Position, after: Position) -> Iterator[int]:
    order = sorted(before.scores(), key=lambda player: (player <= before.turn, player))
    return takewhile(lambda player: player != after.turn, order if after.turn else ())
