"""Saved matches: the file format, its migration, and atomic file access."""
