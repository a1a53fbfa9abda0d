"""Tries every order of events on three or four tiles. docs/internals/explorer.md has the method.

`board.py` has the steps, `tiles.py` what a state leaves out, and `invariants.py` the checks.
Besides what that page names, these are not explored: a cut of the spare's power, a lost or repeated
datagram other than as a delay, one face expiring alone beside a live neighbour, and two inputs
before one loop. Each tile has one random seed for each boot, so not every order of rival surveys'
numbers is tried.

To reach a deep state, give `--opening` the steps that lead there, as a path prints them. They count
against the limits, and "all goes well" among them is a fair run.
"""
