"""Board ports: what connects the tile runtime to pins.

A board is a file of pin data. `boot` starts a tile on it with the links of its MicroPython port.
"""
