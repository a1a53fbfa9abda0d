"""Slices: fill the six pies of a seven-tile flower with the pieces that its centre deals."""
