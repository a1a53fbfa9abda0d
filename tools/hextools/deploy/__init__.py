"""Builds an app for a board, and puts it there."""
