"""The agent that reports a tile to `hextile monitor`. A port loads it only while it is watched.

The host asks with one byte a second, and each ask spreads as a wave that builds a `tree`. Tiles
pass `records` from parent to parent, and the one on the cable prints them. The host lays the map
out from the faces that they say they touch. `agent` keeps all of this from the app.

The port takes a byte of standard input only after it has lain unread for a quarter of a second.
Like the port, the agent is changed only by a cable.
"""
