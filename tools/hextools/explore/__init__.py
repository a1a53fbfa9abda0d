"""Tries every order of events on three or four tiles. docs/internals/explorer.md has the method."""
