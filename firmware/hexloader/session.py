"""A tile in one session: joins its own update to the neighbours' beacons and datagrams."""

from struct import pack

from hexboot.handover import CALL_BEACON
from hexloader import beacon, trust
from hexloader.beacon import DONE, ENDED, FETCHING, HEARD, PARENT, PREPARING, SWITCHING, WORKING
from hexloader.calls import Calls
from hexloader.coordinator import Coordinator
from hexloader.echo import EchoWave
from hexloader.outcome import JOINED
from hexloader.page_store import FIRST_PAGE, PageStore
from hexloader.reports import Reports, make_report
from hexloader.transfer import REQUEST, Fetcher, Server
from hexloader.update import Update
from hextile.compat import TYPE_CHECKING, const
from hextile.constants import MAX_DATA_BYTES
from hextile.timer import Timer

if TYPE_CHECKING:
    from hexloader.neighbour import Neighbour
    from hexloader.outcome import Outcome
    from hextile.tile import Tile

_REVIEW_MS = const(100)
_ORPHANED_MS = const(15_000)
# The longest that a tile stays to tell its neighbours of the end.
_LINGER_MS = const(1000)


class Session:
    """One tile's part, from joining to the end.

    Args:
        source: The neighbour that brought it, or on the tile that was asked the update's file.
        calls: Whether to call the other neighbours, once the header has been accepted.
    """

    def __init__(
        self,
        tile: "Tile",
        neighbours: "list[Neighbour]",
        outcome: "Outcome",
        source: "Neighbour | str",
        calls: bool,
    ) -> None:
        parent = None if isinstance(source, str) else source
        self.number = outcome.session
        self.is_over = False
        self.outcome = outcome
        self.wave = EchoWave(tile, parent)
        self._tile = tile
        self._neighbours = neighbours
        self._members: list[Neighbour] = []
        self._hops = min(parent.hops + 1, 255) if parent else 0
        self._phase, self._answered_phase = PREPARING, WORKING
        self._coordinator = None if parent else Coordinator(self.wave)
        self._calls = Calls(tile)
        self._is_to_call = calls
        self._store = store = PageStore()
        self._fetcher = Fetcher(tile)
        self._servers = [Server(each.face, store) for each in neighbours]
        self._reports = Reports()
        self._datagram = bytearray(MAX_DATA_BYTES)
        self._next_poll = Timer(tile)
        self._is_working = True
        self.update = Update(
            tile, store, source if isinstance(source, str) else self._fetcher, outcome
        )
        for neighbour in neighbours:
            if self._has_met(neighbour):
                neighbour.expect()
        if self.outcome.state == JOINED:
            self._report()

    def loop(self, has_news: bool) -> None:
        """Most loops only move a chunk on, or do one step of work. The rest waits for news."""
        has_news |= self._receive()
        if self._is_working:
            flags = self.update.flags
            self._step()
            has_news |= not self._is_working or self.update.flags != flags
        if has_news or self._next_poll.expired():
            self._poll()
        self._send()
        self._tile.rest(1 if self._is_working else self._next_poll.remaining())

    def can_be_left(self) -> bool:
        return not self.wave.is_recent() and self.update.flags & (FETCHING | DONE) != 0

    def _has_met(self, neighbour: "Neighbour") -> bool:
        return self.outcome.met >> neighbour.face.index & 1 != 0

    def _receive(self) -> bool:
        has_news = False
        for neighbour in self._neighbours:
            face = neighbour.face
            while face.blocks:
                has_news |= self._fetcher.receive(neighbour, face.blocks.pop(0))
            length = face.receive(self._datagram)
            if not length:
                continue
            datagram = self._datagram[:length]
            if datagram[0] < REQUEST:
                has_news |= self._fetcher.receive(neighbour, datagram)
            elif datagram[0] > REQUEST:
                self._reports.receive(face.index, datagram)
                has_news = True
            elif not self.update.flags & SWITCHING:
                # A switch moves the files that pages are read from.
                self._servers[face.index].receive(datagram)
        return has_news

    def _send(self) -> None:
        self._fetcher.send()
        if self._reports.waiting and self._reports.send(self.wave.parent, self._members):
            self._next_poll.set(0)
        for server in self._servers:
            server.send()

    def _poll(self) -> None:
        self._next_poll.set(_REVIEW_MS)
        self._tile.stay_awake()
        members = self._members = [each for each in self._neighbours if each.session == self.number]
        outsiders = [each for each in self._neighbours if each.session != self.number]
        if self._calls.are_on:
            self._calls.follow([each for each in outsiders if not self._has_met(each)])
            self.outcome.unjoined = self._calls.unjoined
        if self._coordinator:
            self.wave.overtake(members)
            if self._phase == PREPARING and self.outcome.is_final():
                self._phase = WORKING
        else:
            self.wave.follow(members)
            self._hops = min([self._hops] + [each.hops + 1 for each in members])
            self._phase = max([self._phase] + [min(each.phase, ENDED) for each in members])
        self._work()
        self._echo(outsiders)
        if self._coordinator and self._phase != ENDED:
            self._phase = self._coordinator.lead(self._phase)
        self._show()
        self.is_over = not self.update.flags & SWITCHING and self._has_ended()

    def _work(self) -> None:
        update, members = self.update, self._members
        fetching = [each for each in members if each.flags & FETCHING]
        update.is_needed = any(each.parts >= FIRST_PAGE for each in fetching)
        # The coordinator goes first, and calls again afterwards.
        is_its_turn = self._coordinator or (self._phase > PREPARING and not self._calls.are_on)
        update.may_switch = bool(is_its_turn) and not fetching
        for member in members:
            self.outcome.met |= 1 << member.face.index
        if not self._is_working:
            self._step()
        if self._is_to_call and self._store.count:
            self._is_to_call = False
            self._calls.begin()
        self._fetcher.choose_source(members, self._hops)

    def _step(self) -> None:
        self._is_working = False
        # A write to the flash would hold up the neighbours' packs.
        if self.update.flags or not any(each.face.outgoing for each in self._members):
            for is_waiting in self.update.steps:
                self._is_working = not is_waiting
                break

    def _echo(self, outsiders: "list[Neighbour]") -> None:
        is_done = self.update.flags == DONE and not self._calls.are_on
        if is_done and self._answered_phase < self._phase < ENDED:
            self._answered_phase = self._phase
            self._report()
        while self._coordinator and self._reports.waiting:
            self._coordinator.receive(self._reports.waiting.pop(0), self.update.app_names)
        is_busy = self._reports.waiting or any(each.is_awaited() for each in outsiders)
        self.wave.gather(self._members, is_done, is_done and not is_busy, self.update.percent())

    def _report(self) -> None:
        report = make_report(self.outcome, self._tile.serial, self._hops, trust.has_key())
        self._reports.waiting.append(report)

    def _show(self) -> None:
        wave = self.wave
        fields = [self.number >> 16, self.number & 0xFFFF, self._phase, wave.number, self._hops]
        fields += [self._store.count, self._fetcher.is_supplied]
        fields += [wave.tiles, wave.tiles_done, wave.percent]
        shown = bytearray(pack(beacon.FORMAT, beacon.VERSION, 0, *fields))
        for neighbour in self._neighbours:
            face = neighbour.face
            if self._calls.are_on and not face.heard:
                face.set_beacon(CALL_BEACON)
                continue
            about_it = HEARD * bool(face.heard) | PARENT * (neighbour is wave.parent)
            shown[beacon.FLAGS] = self.update.flags | wave.flags | about_it
            face.set_beacon(shown)

    def _has_ended(self) -> bool:
        if self._phase != ENDED:
            return self.wave.age_ms() > _ORPHANED_MS
        all_know = all(each.phase == ENDED for each in self._members)
        # It stays for one more poll, so that its own beacon gets out.
        return self.wave.age_ms() >= (_REVIEW_MS if all_know else _LINGER_MS)
