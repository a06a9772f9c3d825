"""Computer players, hints and reviews."""
