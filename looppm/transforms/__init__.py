"""Tools that edit the SSA core and need no loop worklist."""
