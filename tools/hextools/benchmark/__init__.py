"""Times the simulator and its tools against SimPy itself, so that different machines compare."""
