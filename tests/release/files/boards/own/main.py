# Written by hextile, which replaces it. Hold the button at power-on to skip it.
import sys

sys.path.insert(0, "lib")
from hexboards.boot import boot
from hexboards.rp2_links import open_links
import hexboards.custom

boot(hexboards.custom, open_links, 'sketch')
