"""The table in a browser. The page draws lights and reports hands; the simulator does the rest.

`server` checks who is asking, and `messages` what they ask. `host` keeps the pace on a thread of
its own, and owns the `session`: a scenario's stage that can be rewound. `view` describes it.
"""
