"""Which file is what, and how each kind is read and written. `table.py` has a row for each."""
