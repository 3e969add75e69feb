import gc
import os
import shutil

import pytest

# Test workers share the cores; threaded matrix products would only fight over them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The tests start Python hundreds of times, and each would compile every library afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# As the commands do: a run makes many small objects, and hardly any garbage.
gc.set_threshold(50_000, 100)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
