import time
from itertools import product

import cv2
import pytest

from benchmarks import inputs
from pfdp.runtime import isa

cv2.setNumThreads(1)
#: Contenders take turns, so that a slow spell of the machine does not fall on one alone.
TURNS = 3
#: Seconds, set-up included, above which all of a work's contenders get one turn.
LONG = 15
long_work = set()


@pytest.fixture(autouse=True)
def _one_turn_of_long_work(request, turn):
    work = request.node.originalname, repr({**request.node.callspec.params, "turn": 0, "contender": ""})
    if turn and work in long_work:
        pytest.skip("timed already")
    start = time.perf_counter()
    yield
    if not turn and time.perf_counter() - start > LONG:
        long_work.add(work)


@pytest.fixture
def race(benchmark, contender):
    """Times this test's contender at `work`. Contenders at the same work share a row of the table."""

    def run(work, functions, **notes):
        benchmark.group = work
        benchmark.extra_info.update(contender=contender, **notes)
        start = time.perf_counter()
        result = functions[contender]()
        first = time.perf_counter() - start
        if first < 1:
            return benchmark(functions[contender])
        del result
        return benchmark.pedantic(functions[contender], rounds=1 if first > 4 else 3)

    return run


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("contenders"):
        metafunc.parametrize(("turn", "contender"), list(product(range(TURNS), marker.args)))


def pytest_configure(config):
    config.addinivalue_line("markers", "contenders: the names that `race` chooses among")


def pytest_benchmark_update_machine_info(config, machine_info):
    machine_info.update(build=isa.name, images="real" if inputs.DATA else "synthetic")
