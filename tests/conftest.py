import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from pfdp.cli.synthetic import draw_throat
from pfdp.runtime import isa, pool

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Some mirrors of the model hub ask for a timeout of decades. Its client overflows on any of over 24 days.
DAY_IN_SECONDS = 86_400
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT", "0")) > DAY_IN_SECONDS:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(DAY_IN_SECONDS)


@pytest.fixture(params=isa.available)
def build(request, monkeypatch):
    """Runs a test on each build, with the pool splitting even the smallest work."""
    monkeypatch.setattr(isa, "core", isa.load(request.param))
    monkeypatch.setattr(pool, "GRAIN", 1e-3)


@pytest.fixture(scope="session")
def throats():
    """24 synthetic throats, and their labels."""
    return [draw_throat(seed % 2, seed) for seed in range(24)], ["normal", "pharyngitis"] * 12


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("PFDP_DATA"):
        pytest.skip("PFDP_DATA does not name the folder of real images")
    return Path(os.environ["PFDP_DATA"]).resolve(strict=True)
