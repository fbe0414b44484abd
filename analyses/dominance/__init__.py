"""Dominator and post-dominator trees, and keeping them right after an edit."""
