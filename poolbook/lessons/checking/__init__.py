"""Running a student's function, and comparing its results with those of a solution."""
