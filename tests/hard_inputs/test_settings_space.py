import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_no_setting_makes_a_kernel_leave_its_arrays():
    """numba decides on bounds checks as it starts, so this needs a process of its own."""
    result = subprocess.run(
        [sys.executable, Path(__file__).with_name("settings_space.py")],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 100, "too few of the random models got to the end"
