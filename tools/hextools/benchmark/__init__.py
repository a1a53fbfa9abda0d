"""Times the simulator against SimPy itself, so that figures from different machines compare."""
