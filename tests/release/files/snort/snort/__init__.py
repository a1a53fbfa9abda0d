"""Simon Norton's Snort: take a tile that no enemy touches. Whoever takes the last one wins."""
