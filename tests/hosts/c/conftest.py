import subprocess
from pathlib import Path

import pytest

import pfdp
from tests.hosts.c.driver import Library
from tests.hosts.c.processors import CHOSEN, PROCESSORS
from tests.models.flat.hosting import bundled_file


@pytest.fixture(scope="session", params=CHOSEN)
def processor(request):
    return PROCESSORS[request.param]


@pytest.fixture(scope="session")
def driver(processor, tmp_path_factory):
    return processor.link(Path(__file__).with_name("driver.c"), tmp_path_factory.mktemp("c") / "driver")


@pytest.fixture
def library(driver):
    """With the bundled model open."""
    with subprocess.Popen(driver, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        opened = Library(process)
        opened.open_model(bundled_file())
        yield opened
    assert process.returncode == 0


@pytest.fixture(scope="session")
def model():
    return pfdp.load_model("throat")


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("c") / "model.bin"
    model.export(path)
    return path
