"""SVG, PNG, GIF, HTML and matplotlib output for tables and shots."""
