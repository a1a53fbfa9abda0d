"""The tiles that are connected now, as one group. See docs/how-to/coordinate-a-group.md."""

from hextile.compat import TYPE_CHECKING, buffer, const
from hextile.constants import ALL_FACES
from hextile.face import GROUP_DUE
from hextile.frames import MAX_FRAME_BYTES, NOTE, seal
from hextile.group.notes import (
    CLOCK,
    EVERYONE,
    MESSAGES,
    MOST_AXIS,
    TOPIC_SHIFT,
    TOTALS,
    TREE,
    cell_of,
)
from hextile.group.tree import Tree

if TYPE_CHECKING:
    from typing import Any

    from hextile.face import Face
    from hextile.tile import Tile

_TRIPS_A_BEAT = const(4)


class Group:
    """All the tiles that are connected now. Make one in `setup`, and it runs by itself.

    A service that is left out takes no heap. All tiles must leave out the same ones.

    Args:
        messages: Whether to load the service behind `broadcast`, `send_to` and `receive`.
        clock: Whether to load the service behind `now_ms`.
        totals: Whether to load the service behind `share`, `total`, `lowest` and `highest`.

    Attributes:
        stable: Whether the group has settled since its last change. Until it has, the other
            attributes keep their values.
        size: How many tiles the group has.
        is_leader: True on exactly one tile of a settled group.
        hops: The distance to the leader, over the links that worked when the group settled.
        heading: The direction of face 0, in sixths of a turn clockwise from the leader's face 0.
        q: This tile's first coordinate. It is 0 on the leader, and grows toward its face 0.
        r: The second coordinate. It is 0 on the leader, and grows toward its face 1.
        sender_q: The `q` of the tile that sent the message last received.
        sender_r: The `r` of that tile.
        total: The sum of the numbers that the tiles share.
        lowest: The lowest of those numbers.
        highest: The highest of those numbers.

    Sketches use the methods down to `share`. The rest serve the runtime and the services.
    """

    def __init__(
        self, tile: "Tile", *, messages: bool = True, clock: bool = True, totals: bool = True
    ) -> None:
        if tile.group:
            raise ValueError("a tile is in one Group, so make it once, in setup")
        self.stable = self.is_leader = False
        self.size = 1
        self.hops = self.q = self.r = self.heading = self.sender_q = self.sender_r = 0
        self.total = self.lowest = self.highest = 0
        # Whether the tree has notes to act on, and whether a resting sketch is to be woken.
        self.is_stale = True
        self.has_news = False
        self.tree = Tree(tile, self)
        self._tile = tile
        self._services: list[Any] = [self.tree, None, None, None]
        if messages:
            from hextile.group.messages import Messages

            self._services[MESSAGES] = Messages(self)
        if clock:
            from hextile.group.clock import Clock

            self._services[CLOCK] = Clock(tile, self)
        if totals:
            from hextile.group.totals import Totals

            self._services[TOTALS] = Totals(self)
        self._frames = [buffer(MAX_FRAME_BYTES) for _ in range(6)]
        # For each face, a bit for each topic that has a note to write.
        self._due = bytearray(6)
        self._beat_in_ms = self._resend_in_ms = self._beats = 0
        tile.group = self
        for face in tile.faces:
            face.group = self
        self.tree.restart()

    @property
    def now_ms(self) -> int:
        """The leader's clock. It wraps at 2**30, so compare readings with `ticks_diff`."""
        return int(self._service(CLOCK).now_ms())

    def broadcast(self, data: "bytes | bytearray") -> bool:
        """Send 1 to 12 bytes to every tile, this one too. Return False while there is no room."""
        return bool(self._service(MESSAGES).send(EVERYONE, data))

    def send_to(self, q: int, r: int, data: "bytes | bytearray") -> bool:
        """Send as `broadcast` does, but to one cell. If no tile lies there, nobody gets it."""
        if max(abs(q), abs(r)) > MOST_AXIS:
            raise ValueError("q and r are from -1,023 to 1,023")
        return bool(self._service(MESSAGES).send(cell_of(q, r), data))

    def receive(self, into: bytearray) -> int:
        """Copy the next message to the start of `into`. Return its length, or 0."""
        return int(self._service(MESSAGES).receive(into))

    def share(self, number: int) -> None:
        """Set this tile's number, from -1,000,000 to 1,000,000. It is 0 at first."""
        self._service(TOTALS).share(number)

    def poll(self, elapsed_ms: int, round_trip_ms: int) -> int:
        """Do what is due before the sketch's loop. Return the milliseconds until the next call."""
        services = self._services
        if services[CLOCK]:
            services[CLOCK].poll()
        if self._tile.woke:
            self.tree.restart()
            self.is_stale = True
        self._beat_in_ms -= elapsed_ms
        if self._beat_in_ms <= 0:
            self._beat_in_ms = _TRIPS_A_BEAT * round_trip_ms
            self._beats ^= 1
            for service in services:
                if service and (self._beats or service is self.tree or not self.stable):
                    service.beat()
        if self.is_stale:
            self.is_stale = False
            self.tree.update()
        self._resend_in_ms -= elapsed_ms
        if self._resend_in_ms <= 0:
            is_busy = services[MESSAGES] and services[MESSAGES].resend()
            self._resend_in_ms = round_trip_ms if is_busy else 0
        return min(self._resend_in_ms or self._beat_in_ms, self._beat_in_ms)

    def take_news(self) -> bool:
        has_news = self.has_news
        self.has_news = False
        return has_news

    def hear(self, face: "Face", note: bytearray) -> None:
        service = self._services[note[0] >> TOPIC_SHIFT]
        note[0] &= (1 << TOPIC_SHIFT) - 1
        if service:
            service.hear(face.index, note)

    def next_frame(self, face: "Face") -> "bytearray | None":
        index = face.index
        note = self._frames[index]
        note[:] = b""
        for topic in range(TOTALS + 1):
            if self._due[index] >> topic & 1 and not note:
                self._due[index] ^= 1 << topic
                self._services[topic].write(index, note)
                if note:
                    note[0] |= topic << TOPIC_SHIFT
                    seal(note, NOTE, face.rules_id)
        if self._due[index]:
            face.due |= GROUP_DUE
        return note or None

    def post(self, topic: int, faces: int) -> None:
        """Have a service write a note as each of these faces, a bit each, comes free."""
        for face in self._tile.faces:
            if faces & face.bit:
                self._due[face.index] |= 1 << topic
                face.due |= GROUP_DUE

    def unsettle(self) -> None:
        self.has_news |= self.stable
        self.stable = False
        for service in self._services:
            if service and service is not self.tree:
                service.reset()
        self.post(TREE, ALL_FACES)

    def _service(self, topic: int) -> "Any":
        if not self._services[topic]:
            raise ValueError("this Group was made without that service")
        return self._services[topic]
