"""The activities of a table: a match, practice, a drill and the shot history."""
