"""Compilation, caching and memory ownership of the engines, each tested in a new process."""

import os
import subprocess
import sys

import pytest

import poolbook as pb

for_each_model = pytest.mark.parametrize("physics", ["arcade", "cloth"])


def run_python(code, **environment):
    """Run `code` in a new process with `sys` and `pb` imported, and return its output."""
    command = [sys.executable, "-Werror", "-c", f"import sys, poolbook as pb; {code}"]
    return subprocess.check_output(command, env=os.environ | environment, text=True).strip()


def test_the_arcade_engine_runs_with_jit_disabled():
    code = "print(len(pb.simulate(pb.Table.rack(), 0.3, 30).events))"
    event_count = int(run_python(code, NUMBA_DISABLE_JIT="1"))
    assert event_count == len(pb.simulate(pb.Table.rack(), 0.3, 30).events)


def test_the_cloth_engine_runs_with_jit_disabled():
    shot = "pb.simulate(pb.Table.rack(), 0.3, 40, 'cloth', spin=(0.1, 0.3))"
    code = f"shot = {shot}; print(len(shot.events), shot.positions.round(2)[-1].tolist())"
    assert run_python(code, NUMBA_DISABLE_JIT="1") == run_python(code)


def test_the_engine_runs_without_a_cache_directory():
    # This locator supports only IPython cells, so numba finds no cache directory for the engine.
    code = "print(pb.simulate(pb.Table.rack(), 0, 65).first_contact)"
    assert run_python(code, NUMBA_CACHE_LOCATOR_CLASSES="IPythonCacheLocator") == "1"


@for_each_model
def test_only_the_engine_in_use_is_compiled(physics):
    engines = "[name for name in sys.modules if name.startswith('poolbook') and 'engine' in name]"
    code = f"pb.simulate(pb.Table.rack(), 0, 9, {physics!r}).positions; print(*{engines})"
    assert run_python(code) == f"poolbook.physics.{physics}.engine"


@for_each_model
def test_a_new_process_loads_the_engine_from_the_cache(physics):
    pb.Game(physics=physics).shoot(0, 9)
    stats = f"pb.Game(physics={physics!r}).physics.load_engine().simulate_shots.stats"
    assert run_python(f"print(len({stats}.cache_hits), len({stats}.cache_misses))") == "1 0"


@for_each_model
def test_an_engine_has_no_use_after_free(physics):
    code = f"print(dict(pb.simulate(pb.Table.rack(), 0.3, 65, {physics!r}).after))"
    # The debug allocator overwrites all memory that it frees.
    assert run_python(code, PYTHONMALLOC="debug") == run_python(code)


def test_a_custom_function_runs_with_jit_disabled():
    physics = "pb.CustomPhysics(lambda a, b, c, d: (d, c), lambda velocity, normal: 9 * normal)"
    code = f"print(pb.simulate(pb.Table.rack(), 0.3, 30, {physics}).after.array.round(2))"
    assert run_python(code, NUMBA_DISABLE_JIT="1") == run_python(code)
