"""The port of a board whose faces, button, lights and files are on a simulated table, over USB.

`hextools.real` is the host's half, and `messages` has the format between them.
"""
