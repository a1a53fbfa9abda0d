"""One card for each way that the tiles which are down now have crashed, and for each refusal."""

from hextools.display.cards import MOST_CARDS, Card, abridged, crash_card, grouped, refusal_card
from hextools.findings import Finding
from hextools.web.table.live import LiveTable


def crashes(live: LiveTable) -> list[Card]:
    down = {tile.error: tile for tile in live.tiles if tile.error}
    failures = [each for each in live.table.failures if each.cause in down] if down else []
    return [
        abridged(crash_card(alike, live.stage.start_us)) | {"cell": down[alike[0].cause].cell}
        for alike in grouped(failures)[:MOST_CARDS]
    ]


def refusals(findings: list[Finding], live: LiveTable) -> list[Card]:
    """What `build` would refuse, but for lines at which a tile has crashed and so has a card."""
    met = {(tile.error.file, tile.error.line) for tile in live.tiles if tile.error}
    return [
        abridged(refusal_card(finding))
        for finding in findings[:MOST_CARDS]
        if (finding.file, finding.line) not in met
    ]
