"""The `hextile` command and what stands behind it."""
