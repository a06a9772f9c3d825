"""Tournaments between two players, and round-robin leagues among many."""
