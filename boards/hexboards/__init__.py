"""Board ports: what connects the tile runtime to pins.

A board is a file of pin data. `port` runs the supervisor on it, with the driver of its MicroPython
port: `rp2` or `mimxrt`.

No port has run on a real chip. Their calls were read against the source of MicroPython 1.28. The
tests run each on the unix port with fake hardware and a locked heap, and the PIO programs in an
emulator. Outside the tests, the Pico's own firmware has run them in rp2040js.

A dark tile keeps polling. mimxrt has no light sleep. On rp2 it stops the clocks of the UARTs, PIO
and DMA, so a neighbour's frames are lost, and waking on a pin is undocumented.
"""
