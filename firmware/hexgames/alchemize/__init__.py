"""Alchemize: pour potions so that gems grow between them, and keep the gems from collapsing."""
