"""The stopwatch's rule for macOS and Windows, with a simulated clock and process."""

from types import SimpleNamespace

import pytest

from poolbook.workers import stopwatch


@pytest.mark.parametrize(
    ("cpu_share", "system_cpu_percent", "expected_time"),
    [
        pytest.param(1, 25, 10, id="working"),
        pytest.param(0, 0, 10, id="sleeping"),
        pytest.param(0.5, 12, 10, id="working and sleeping"),
        pytest.param(0.1, 100, 1, id="working under load"),
        pytest.param(0.02, 100, 0.2, id="working under heavy load"),
        pytest.param(0, 100, 9.7, id="sleeping under load"),
    ],
)
def test_elapsed_time_without_thread_states(
    monkeypatch, cpu_share, system_cpu_percent, expected_time
):
    clock = SimpleNamespace(now=0)
    fake_time = SimpleNamespace(
        monotonic=lambda: clock.now, process_time=lambda: clock.now * cpu_share
    )
    fake_psutil = SimpleNamespace(LINUX=False, cpu_percent=lambda: system_cpu_percent)
    monkeypatch.setattr(stopwatch, "time", fake_time)
    monkeypatch.setattr(stopwatch, "psutil", fake_psutil)
    monkeypatch.setattr(stopwatch, "os", SimpleNamespace(cpu_count=lambda: 4))
    watch = stopwatch.Stopwatch()
    for _ in range(200):
        clock.now += 0.05
        watch.take_sample()
    assert watch.read_elapsed_time() == pytest.approx(expected_time, abs=0.06)


def test_a_suspension_of_the_observer_does_not_count_as_sleep(monkeypatch):
    clock = SimpleNamespace(now=0)
    fake_time = SimpleNamespace(monotonic=lambda: clock.now, process_time=lambda: 0)
    monkeypatch.setattr(stopwatch, "time", fake_time)
    monkeypatch.setattr(stopwatch, "psutil", SimpleNamespace(LINUX=False, cpu_percent=lambda: 0))
    watch = stopwatch.Stopwatch()
    clock.now += 3600
    watch.take_sample()
    assert watch.read_elapsed_time() == stopwatch.MAX_SLEEP_PER_SAMPLE
