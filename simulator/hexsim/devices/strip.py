"""A chain of WS2812 or SK6812 lights, as `neopixel` drives."""

from collections.abc import Mapping

from hexsim.devices.base import Device, Output, Picture

_MOST_LIGHTS = 4096


class Strip(Device):
    """A chain of WS2812 or SK6812 lights on one `pin`, as `neopixel` drives.

    Its output `pixels` is one row. White, if the lights have it, is added to the other channels.

    Args:
        count: The number of lights, up to 4,096. It is required.
        order: The order of each light's bytes, such as `"GRBW"`. The default is `"GRB"`.
    """

    buses = ("bitstream",)

    def __init__(self, count: int, order: str = "GRB") -> None:
        if type(count) is not int or not 1 <= count <= _MOST_LIGHTS:
            raise ValueError(f"count is a whole number from 1 to {_MOST_LIGHTS:,}, not {count!r}")
        if not isinstance(order, str) or "".join(sorted(order)) not in ("BGR", "BGRW"):
            raise ValueError(f'order has R, G, B and perhaps W, as in "GRB", not {order!r}')
        self._order = order
        self._latched = bytearray(count * len(order))

    def write(self, data: bytes) -> None:
        # A light that gets only part of its bytes stays as it was.
        whole = min(len(data) - len(data) % len(self._order), len(self._latched))
        self._latched[:whole] = data[:whole]

    def outputs(self) -> Mapping[str, Output]:
        size, colors = len(self._order), []
        for start in range(0, len(self._latched), size):
            light = dict(zip(self._order, self._latched[start : start + size], strict=True))
            mixed = bytes(min(light[channel] + light.get("W", 0), 255) for channel in "RGB")
            colors.append(int.from_bytes(mixed))
        return {"pixels": Picture(len(colors), 1, tuple(colors))}
