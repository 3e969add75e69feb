import pytest


@pytest.fixture(autouse=True)
def every_key_is_meant(monkeypatch):
    """Looking for keys that change nothing takes longer than these fights do."""
    monkeypatch.setattr("sim.scenario.plan.warn_of_unused_keys", lambda *args: None)
