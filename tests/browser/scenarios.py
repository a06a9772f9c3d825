"""Python expressions that the tests evaluate in a kernel, where poolbook is imported as `pb`."""

# The cue ball, the 8 in line with the bottom middle pocket, and one yellow ball.
THREE_BALL_TABLE = "pb.Table({0: (693, 300), 8: (693, 100), 9: (200, 500)})"
ON_THE_EIGHT_GAME = f"pb.Game(table={THREE_BALL_TABLE}, group='red')"
BALL_IN_HAND_GAME = f"pb.Game(table={THREE_BALL_TABLE}, group='yellow', ball_in_hand=True)"
