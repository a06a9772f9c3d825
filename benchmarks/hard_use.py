"""The test suite's stress tests at full size. A failure stops the run with a traceback."""

import tempfile

from poolbook.physics import MODELS
from tests.support.layouts import stress_test_arcade, stress_test_cloth, stress_test_rules


def main():
    shot_count = stress_test_arcade(seed=1, table_count=5000, shots_per_table=200)
    print(f"{shot_count:,} arcade shots from edge-case layouts passed", flush=True)

    shot_count = stress_test_rules(1, 9600)
    shot_count += stress_test_rules(2, 400, levels=["insane", "insane", "insane", "master"])
    print(f"10,000 racks ({shot_count:,} shots) stayed legal")

    shot_count = stress_test_cloth(seed=1, table_count=10_000, shots_per_table=100)
    print(f"{shot_count:,} cloth shots from edge-case layouts passed", flush=True)

    with tempfile.TemporaryDirectory() as directory:
        shot_count = stress_test_rules(3, 5000, physics="cloth", save_directory=directory)
        print(f"5,000 racks on cloth ({shot_count:,} shots) stayed legal, and saved and loaded")

        shot_count = sum(
            stress_test_rules(4, 1000, physics=physics, save_directory=directory, rules="pro")
            for physics in MODELS
        )
        print(f"2,000 pro racks ({shot_count:,} shots) ended legally, and saved and loaded")
