"""Board ports: what connects the tile runtime to pins."""
