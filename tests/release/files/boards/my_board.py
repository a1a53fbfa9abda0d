"""Raspberry Pi Pico. A board file is data only: copy one to describe a board of your own."""

PORT = "rp2"  # sys.platform
MACHINE = "Raspberry Pi Pico with RP2040"  # How sys.implementation._machine starts.

# Clockwise: a UART's number or "PIO", the TX pin, the RX pin.
FACES = (
    ("PIO", 26, 27),
    (1, 20, 21),
    (0, 16, 17),
    ("PIO", 14, 15),
    ("PIO", 8, 9),
    ("PIO", 2, 3),
)
LEDS = 28
BUTTON = 10
BRIGHTNESS = 64  # Of 255.
