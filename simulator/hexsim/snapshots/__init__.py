"""Copies a running table, with all that is attached to it, so that it can be run again from there.

Only tiles on the `micropython` engine can be copied, since each is plain memory.
"""

from hexsim.snapshots.pickling import Snapshot, SnapshotStore, UncopyableError

__all__ = ["Snapshot", "SnapshotStore", "UncopyableError"]
