"""The table in a browser. The page draws lights and reports hands; the simulator does the rest.

`keeper` runs the `server`, which checks who is asking, as `messages` checks what. On a thread of
its own, `host` gives `hands` and the `transport` their orders. The `playhead` shows a moment of the
`session`, from its `reel` or after a `replay`. `view` describes that, with `inside` and `probes`.
"""
