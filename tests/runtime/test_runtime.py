import itertools
import os
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.runtime import cores, isa, pool
from tests.awkward import run_python


def test_import_loads_nothing_heavy_and_starts_no_thread():
    done = run_python("""
        import sys, threading, pfdp
        print({"PIL", "click", "numba", "concurrent.futures"} & set(sys.modules), threading.active_count())
    """)
    assert done.stdout == "set() 1\n"


def test_the_build_can_be_forced():
    code = "from pfdp.runtime import isa; print(isa.core.__name__)"
    for name, expected in [("", isa.available[-1]), ("baseline", "baseline")]:
        assert run_python(code, env={**os.environ, "PFDP_ISA": name}).stdout == f"pfdp._core_{expected}\n"
    assert "runs only: baseline" in run_python(code, env={**os.environ, "PFDP_ISA": "mmx"}).stderr


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threads_work_after_fork_and_at_exit():
    done = run_python("""
        import atexit, os, threading, numpy as np, pfdp
        def count():
            image = np.zeros((4000, 4000), np.uint8)
            return pfdp.count_matches(image, pfdp.Templates([0], [0]), workers=2)[0]
        count()
        if os.fork() == 0:
            print(count(), threading.active_count(), flush=True)
            os._exit(0)
        os.wait()
        atexit.register(lambda: print(count()))
    """)
    assert done.stdout.split() == [str(3999**2), "2", str(3999**2)]


def test_core_count_obeys_omp_num_threads(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    everything = cores.usable_cores()
    for value, expected in [("1", 1), ("1,4", 1), ("junk", everything), ("9999", everything)]:
        monkeypatch.setenv("OMP_NUM_THREADS", value)
        assert cores.usable_cores() == expected


def test_container_quotas(tmp_path):
    files = {
        "self": "0::/pod/app\n3:cpu,cpuacct:/\n2:memory:/\n",
        "pod/cpu.max": "250000 100000",
        "pod/app/cpu.max": "max 100000",
        "cpu,cpuacct/cpu.cfs_quota_us": "50000",
        "cpu,cpuacct/cpu.cfs_period_us": "100000",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cores._quotas(str(tmp_path), str(tmp_path / "self")) == [3, 1]


def test_small_work_stays_on_one_thread():
    assert (pool.thread_count(8, 1000), pool.thread_count(8, 1e9)) == (1, 8)


def test_stream_is_concurrent_ordered_and_nests():
    together = threading.Barrier(3, timeout=30)

    def task(number):
        together.wait()
        return sum(pool.stream(abs, [number, -number], 2))

    assert list(pool.stream(task, range(3), 3)) == [0, 2, 4]


def test_errors_reach_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(pool.stream(lambda number: 1 / number, [3, 2, 1, 0, 4], 2))


def test_stream_keeps_order_and_reads_little_ahead():
    source = itertools.count()
    assert list(itertools.islice(pool.stream(str, source, 3), 100)) == [str(n) for n in range(100)]
    assert next(source) <= 100 + 8 * 3


@pytest.mark.skipif(os.name != "posix", reason="needs interval timers")
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    "call",
    [
        "kaze([image] * 10**5,",
        "diffuse(image, 1e5, cycles=10**6,",
        "find_patch(np.tile(image, (10, 10)), image, exhaustive=True,",
    ],
)
def test_ctrl_c_stops_work_that_would_take_hours(call, workers):
    done = run_python(f"""
        import signal, numpy as np, pfdp
        image = np.random.default_rng(0).integers(0, 255, (900, 900), np.uint8)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        try:
            pfdp.{call} workers={workers})
        except KeyboardInterrupt:
            print(pfdp.lbp_histogram(image, workers=2).sum())
    """)
    assert done.stdout == f"{898**2}\n"


def test_calls_from_many_threads_at_once(monkeypatch):
    monkeypatch.setattr(pool, "GRAIN", 1e3)
    model, templates = pfdp.load_model("throat"), pfdp.Templates([150, 50, 50], [200, 120, 120])

    def work(seed):
        image = draw_throat(seed % 2, seed % 4)
        arrays = [kernel(image[..., 1], workers=3) for kernel in (pfdp.lbp, pfdp.frangi, pfdp.lbp_histogram)]
        arrays += [pfdp.kaze(image, workers=3).descriptors, pfdp.count_matches(image, templates, workers=3)]
        return [array.tobytes() for array in arrays], model.screen([image] * 3, workers=2)

    gil = getattr(sys, "_is_gil_enabled", lambda: True)
    assert gil() == (not sysconfig.get_config_var("Py_GIL_DISABLED"))  # importing the core leaves it off
    with ThreadPoolExecutor(16) as executor:
        assert list(executor.map(work, range(48))) == [*map(work, range(4))] * 12
