"""Runs the benchmark sections that are named on the command line."""

import argparse
import platform
from importlib import import_module

DEFAULT_SECTIONS = ["peers", "calls", "user_functions", "table"]
SLOW_SECTIONS = ["players", "coach", "hard_use", "classroom", "contests", "homework"]
SECTIONS = DEFAULT_SECTIONS + SLOW_SECTIONS


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "sections", nargs="*", choices=SECTIONS, help=f"default: {' '.join(DEFAULT_SECTIONS)}"
    )
    sections = parser.parse_args().sections or DEFAULT_SECTIONS
    print(f"Python {platform.python_version()} on {platform.platform()}")
    for section in sections:
        print(f"\n## {section}", flush=True)
        import_module(f"benchmarks.{section}").main()


if __name__ == "__main__":
    main()
