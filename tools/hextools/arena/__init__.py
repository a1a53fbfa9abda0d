"""Tournaments between AIs, refereed on the host with no tiles or network."""
