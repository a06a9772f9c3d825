"""The widgets of a table, which display its state and dispatch user input to it."""
