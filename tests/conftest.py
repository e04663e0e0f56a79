import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

# The Hugging Face libraries read these when they are imported, so they are set before any test module loads.
HF_HOME = tempfile.mkdtemp(prefix="gui-eval-tests-")
for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
    del os.environ[name]
os.environ.update(
    HF_HOME=HF_HOME,
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    HF_EVALUATE_OFFLINE="1",
    HF_HUB_OFFLINE="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_XET="1",
    GRADIO_ANALYTICS_ENABLED="False",
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_unconfigure():
    shutil.rmtree(HF_HOME, ignore_errors=True)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real model runs, which is not part of the repository."""
    folder = os.environ.get("GUI_EVAL_REAL_DATA")
    if not folder:
        pytest.skip("GUI_EVAL_REAL_DATA does not name a folder of real model runs")
    return Path(folder).resolve()
