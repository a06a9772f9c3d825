"""The playable table. Data flows in one direction: input → state → rendering."""
