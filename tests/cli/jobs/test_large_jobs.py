"""Resuming, and clusters."""

import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from threading import Timer

import numpy as np
import pytest
from PIL import Image

import pfdp
from pfdp.cli.synthetic import draw_throat

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals, pipes and limits")
SCREEN = [sys.executable, "-m", "pfdp", "screen", "photos"]


@pytest.fixture(autouse=True)
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    for number in range(6):
        Image.fromarray(draw_throat(number % 2, number)).save(tmp_path / f"photos/{number}.jpg")
    for number in range(6, 300):
        (tmp_path / f"photos/{number}.jpg").hardlink_to(tmp_path / f"photos/{number % 6}.jpg")
    (tmp_path / "photos/3b.jpg").write_bytes(b"junk")


def finishes_as_one_run_would(command, tmp_path, out, *more):
    done = command("screen", "photos", *more, "--out", out, "--resume", "--report", "r.html", status=1)
    command("screen", "photos", *more, "--out", f"whole-{out}", status=1)
    assert (tmp_path / out).read_bytes() == (tmp_path / f"whole-{out}").read_bytes()
    assert (tmp_path / "r.html").read_text().count("<article") == int(done.stderr.split()[0])
    assert not [*tmp_path.glob("*.resume"), *tmp_path.rglob("*.part")]
    return int(done.stderr.split("(")[1].split()[0])


@pytest.mark.parametrize(("stop", "out"), [(signal.SIGKILL, "r.csv"), (signal.SIGINT, "r.jsonl")])
def test_resume_after_a_signal(command, tmp_path, stop, out):
    os.mkfifo(last := tmp_path / "last.jpg")  # the job waits here, so it cannot finish first
    words = [*SCREEN, "last.jpg", "--out", out, "--report", "r.html", "--workers=1"]
    with (
        subprocess.Popen(words, cwd=tmp_path, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as job,
        last.open("wb"),
    ):
        job.send_signal(stop)
        job.wait(60)
    assert not (tmp_path / out).exists()
    last.unlink()
    last.hardlink_to(tmp_path / "photos/0.jpg")
    assert finishes_as_one_run_would(command, tmp_path, out, "last.jpg") > 280


def fill_the_disk(tmp_path, words=(*SCREEN, "--out", "r.csv")):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    done = subprocess.run(words, cwd=tmp_path, preexec_fn=limit, capture_output=True, text=True)
    [message] = [line for line in done.stderr.splitlines() if "3b.jpg" not in line]
    assert done.returncode == 2
    assert re.fullmatch(r"pfdp: .*File too large; finished results are kept in r\.\w+\.resume, for --resume", message)


def test_resume_after_a_full_disk(command, tmp_path):
    command("screen", "photos/0.jpg", "--out", "r.csv")
    earlier = (tmp_path / "r.csv").read_text()
    fill_the_disk(tmp_path)
    assert (tmp_path / "r.csv").read_text() == earlier
    assert 20 < finishes_as_one_run_would(command, tmp_path, "r.csv") < 300


@pytest.mark.parametrize("change", ["added", "removed", "edited"])
def test_resume_after_the_folder_changed(command, tmp_path, change):
    fill_the_disk(tmp_path)
    if change != "added":
        (tmp_path / "photos/10.jpg").unlink()
    if change != "removed":
        Image.fromarray(draw_throat(True, 77)).save(tmp_path / f"photos/{'9b' if change == 'added' else 10}.jpg")
    assert finishes_as_one_run_would(command, tmp_path, "r.csv") == 11


def test_resume_refuses_another_model(command, tmp_path):
    fill_the_disk(tmp_path)
    pfdp.paper_rule([np.zeros((2, 2, 3), np.uint8)]).save(tmp_path / "m.json")
    assert (
        "another model"
        in command("screen", "photos", "--model", "m.json", "--out", "r.csv", "--resume", status=2).stderr
    )
    assert finishes_as_one_run_would(command, tmp_path, "r.csv") > 20


def test_resume_tries_a_failure_again(command, tmp_path):
    photo = tmp_path / "photos/3b.jpg"
    good = (tmp_path / "photos/3.jpg").read_bytes()
    photo.write_bytes(bytes(len(good)))
    before = photo.stat()
    fill_the_disk(tmp_path)
    photo.write_bytes(good)  # with the same size and time, as if only the reading had failed
    os.utime(photo, ns=(before.st_atime_ns, before.st_mtime_ns))
    (tmp_path / "photos/last.jpg").touch()
    assert finishes_as_one_run_would(command, tmp_path, "r.csv") == 4


def test_resume_does_not_trust_a_damaged_result(command, tmp_path):
    fill_the_disk(tmp_path)
    [journal] = (tmp_path / "r.csv.resume").iterdir()
    before, path, after = journal.read_bytes().partition(b'"path": "photos/20.jpg"')
    journal.write_bytes(before + path + after.replace(b"normal", b"nOrmal", 1))
    assert finishes_as_one_run_would(command, tmp_path, "r.csv") == 21


@pytest.mark.parametrize(
    ("words", "out"), [(["kaze", "--max-keypoints=5"], "r.npz"), (["kaze"], "r.csv"), (["lbp", "--grid=4"], "r.csv")]
)
def test_features_resume(command, tmp_path, words, out):
    words = ["features", *words, "photos", "--out"]
    Image.new("L", (50, 50)).save(tmp_path / "photos/1b.png")  # it has no keypoints
    fill_the_disk(tmp_path, [*SCREEN[:3], *words, out])
    assert "other options" in command(*words, out, "--resume", "--size=99", status=2).stderr
    done = command(*words, out, "--resume", status=1)
    assert 4 < int(done.stderr.splitlines()[-1].split()[0]) < 300
    command(*words, f"whole-{out}", status=1)
    assert (tmp_path / out).read_bytes() == (tmp_path / f"whole-{out}").read_bytes()
    assert not [*tmp_path.glob("*.resume"), *tmp_path.rglob("*.part")]


@pytest.mark.parametrize(
    "make", [ThreadPoolExecutor, lambda: ProcessPoolExecutor(2, get_context("spawn"), os.chdir, "/")]
)
def test_any_executor(tmp_path, monkeypatch, make):
    monkeypatch.chdir(tmp_path)
    model, sources = pfdp.load_model("throat"), ["photos", "missing.jpg", draw_throat(True, 0)]
    with make() as executor:
        assert model.screen(sources, executor=executor) == model.screen(sources)


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_that_loses_a_worker(command, tmp_path):
    from distributed import Client, LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(**options, host="127.0.0.1", local_directory=tmp_path / "dask") as cluster,
        Client(cluster) as client,
    ):
        os.mkfifo(gate := tmp_path / "gate.jpg")
        workers, there = client.run(os.getpid), ["--scheduler", cluster.scheduler_address]
        with subprocess.Popen([*SCREEN, "gate.jpg", "photos", "--out", "far.csv", *there], cwd=tmp_path) as job:
            with gate.open("wb"):  # a worker is now in the middle of a task
                os.link(tmp_path / "photos/0.jpg", spare := tmp_path / "spare")
                spare.replace(gate)
                for pid in workers.values():
                    os.kill(pid, signal.SIGKILL)
            assert job.wait(120) == 1
        command("screen", "photos", "gate.jpg", "photos", "--out", "near.csv", status=1)
        assert (tmp_path / "far.csv").read_bytes() == (tmp_path / "near.csv").read_bytes()
        for name, more in [("far", there), ("near", [])]:
            command("features", "lbp", "photos", "--grid", "2", "--out", f"{name}-lbp.csv", *more, status=1)
        assert (tmp_path / "far-lbp.csv").read_bytes() == (tmp_path / "near-lbp.csv").read_bytes()


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_without_workers_says_so(tmp_path):
    from distributed import LocalCluster

    options = {"n_workers": 0, "threads_per_worker": 1, "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(**options, host="127.0.0.1", local_directory=tmp_path / "dask") as cluster:
        words = [*SCREEN, "--out", "r.csv", "--scheduler", cluster.scheduler_address]
        with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as job:
            watchdog = Timer(60, job.kill)  # ends the wait for a line that never comes
            watchdog.start()
            message = job.stderr.readline()
            watchdog.cancel()
            cluster.scale(1)
            rest = job.communicate(timeout=120)[1]
    assert "has no workers; waiting" in message
    assert (job.returncode, "301 screened" in rest, "Traceback" in rest) == (1, True, False)
