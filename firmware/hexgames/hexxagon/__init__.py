"""Hexxagon: clone or jump to an empty cell, and capture the pieces beside it."""
