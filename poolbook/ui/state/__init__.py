"""The state of a table, in plain Python with no widgets."""
