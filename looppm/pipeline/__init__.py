"""From `-passes=` text to pass managers, and from there to a run."""
