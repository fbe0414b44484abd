"""Testing a user's host against the rules of its protocols."""
