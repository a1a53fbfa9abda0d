"""Engines run firmware for the table. Each is one more port of `hextile.runtime.Runtime`."""
