"""Packs a recording into few bytes. web/static/shared/run.js unpacks it.

A clip is a run of frames with as many tiles each. Its bytes go tile by tile and then frame by
frame, each as its difference from the frame before, so that a steady light or a fade repeats.
"""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np

from hextools.display.recording import FRAME_US, Recording
from hextools.system.printing import json_for_page

_TILE_BYTES = 18
# The page unpacks one clip at a time.
_CLIP_FRAMES = 250
_MOST_FRAMES = 30_000

_Frame = tuple[int, dict[str, Any]]


def pack_json(value: object) -> str:
    return _pack(json_for_page(value).encode())


def pack_frames(recording: Recording, end_us: int, most_bytes: int) -> tuple[int, dict[str, Any]]:
    """Leave out frames until the rest fit. Return the time between those, and their packed form."""
    stride = max(ceil(end_us / FRAME_US / _MOST_FRAMES), 1)
    while True:
        step_us = stride * FRAME_US
        packed = _pack_clips(_frames(recording, end_us, step_us)) | {"endMs": end_us // 1000}
        size = len(json.dumps(packed))
        if size <= most_bytes or step_us > end_us:
            return step_us, packed
        stride = max(stride + 1, stride * size // max(most_bytes, 1))


def _frames(recording: Recording, end_us: int, step_us: int) -> Iterator[_Frame]:
    """Yield the first moment, and the last change of each step."""
    last: _Frame | None = None
    last_step = 0
    for at_us, news in recording.changes():
        if at_us > end_us:
            break
        step = ceil(at_us / step_us) if last else -1
        if last and step != last_step:
            yield last
        last, last_step = (at_us // 1000, (last[1] if last else {}) | news), step
    if last:
        yield last


def _pack_clips(frames: Iterator[_Frame]) -> dict[str, Any]:
    clips = []
    times: list[int] = []
    lights: list[bytes] = []
    changes: dict[str, list[tuple[int, Any]]] = {"tiles": [], "scoreboard": []}

    def close_clip() -> None:
        clips.append({"times": times.copy(), "lights": _pack_lights(lights)})
        times.clear()
        lights.clear()

    for ms, sections in frames:
        colors = bytes.fromhex("".join(sections["lights"]))
        if lights and (len(lights) == _CLIP_FRAMES or len(colors) != len(lights[0])):
            close_clip()
        times.append(ms)
        lights.append(colors)
        for name, earlier in changes.items():
            if not earlier or earlier[-1][1] != sections[name]:
                earlier.append((ms, sections[name]))
    close_clip()
    return {"clips": clips, "changes": pack_json(changes)}


def _pack_lights(frames: list[bytes]) -> str:
    shape = len(frames), len(frames[0]) // _TILE_BYTES, _TILE_BYTES
    levels = np.frombuffer(b"".join(frames), np.uint8).reshape(shape)
    differences = np.diff(levels, axis=0, prepend=np.uint8(0))
    return _pack(differences.swapaxes(0, 1).tobytes())


def _pack(data: bytes) -> str:
    return b64encode(zlib.compress(data)).decode()
