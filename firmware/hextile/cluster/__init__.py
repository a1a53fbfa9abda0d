"""Turns loose tiles into one board with one agreed state. It knows no game."""
