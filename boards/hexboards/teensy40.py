"""Teensy 4.0."""

PORT = "mimxrt"  # sys.platform
MACHINE = "Teensy 4.0 with MIMXRT1062"  # How sys.implementation._machine starts.

# Clockwise: a UART's number, the TX pin, the RX pin. MicroPython fixes each UART's pins.
FACES = (
    (5, "D20", "D21"),
    (4, "D17", "D16"),
    (3, "D14", "D15"),
    (6, "D24", "D25"),  # Pads on the underside.
    (2, "D8", "D7"),
    (1, "D1", "D0"),
)
LEDS = "D2"
BUTTON = "D3"
BRIGHTNESS = 64  # Of 255.
