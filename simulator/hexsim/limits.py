"""Limits of the simulator."""

MAX_TILES = 10_000
MAX_LOG_LINES = 100_000
