"""Whether passes keep what a whole program does.

`runner` runs a module's `main`. `observation` adds counters to it, so that `coverage` can tell
which changed code never ran. `verification` does all that after each pass.
"""
