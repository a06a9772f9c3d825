"""The cloth model: balls slide, roll and spin, and pockets have jaws."""
