"""The optional programs that browser tests need."""

import os

import pytest

from tests.support.paths import ROOT

# The interpreter of the environment with Binder's package versions, which .ci/run creates.
BINDER_PYTHON = ROOT / ".venv/binder/bin/python"
BINDER_COMMAND = [ROOT / "binder/start", BINDER_PYTHON, "-m", "jupyterlab"]


def require_prerequisite(is_available, description):
    """If `is_available` is false, skip the test, or fail it when running in CI."""
    if is_available:
        return
    message = f"this test requires {description}"
    if os.environ.get("CI"):
        pytest.fail(message)
    pytest.skip(message)


def require_binder_environment():
    require_prerequisite(BINDER_PYTHON.exists(), "the .venv/binder environment of .ci/run")
