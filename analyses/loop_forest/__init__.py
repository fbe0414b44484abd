"""Natural loops, the forest that they form, and keeping it right after an edit."""
