"""Limits of the simulator."""

MAX_TILES = 10_000
