"""The checker: a listener that tests what each pass claims, and where it edits."""
