"""The table in a browser. The page draws lights and reports hands; the simulator does the rest."""
