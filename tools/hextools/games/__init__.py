"""Each game as the host knows it: its referee, and how to read its tiles' bytes."""
