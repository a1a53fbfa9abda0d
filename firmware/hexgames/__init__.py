"""The games: one subpackage each, beside the setup flow, lights and AI tile that they share."""
