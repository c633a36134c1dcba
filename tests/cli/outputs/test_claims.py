"""Outputs that are pipes, are in use or cannot be written."""

import io
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

import pfdp

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs pipes, devices and bash")
PFDP = [sys.executable, "-m", "pfdp"]


@pytest.fixture
def shell(tmp_path):
    """Runs a line of bash, in which `pfdp` is the command."""

    def run(line, status=0):
        script = f'set -o pipefail; pfdp() {{ {shlex.join(PFDP)} "$@"; }}; {line}'
        done = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        return done

    return run


@contextmanager
def held_up(folder, *words):
    """A job that waits at its last photo until the block ends."""
    os.mkfifo(gate := folder / "gate.jpg")
    line = [*PFDP, *words, "photos", "gate.jpg", "--workers=1"]
    with subprocess.Popen(line, cwd=folder, stderr=subprocess.PIPE, text=True) as job:
        with gate.open("wb"):
            (folder / "spare").write_bytes(b"junk")  # for whatever opens it next
            (folder / "spare").replace(gate)
            yield job
        job.message = job.communicate(timeout=60)[1]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "pfdp screen photos --out /dev/stdout | cat >> got",
        "pfdp screen photos --out /dev/stdout >> got",
        "pfdp screen photos --out >(cat >> got); wait $!",
        "mkfifo pipe; cat pipe >> got & pfdp screen photos --out pipe; wait; test -p pipe",
        "ln -s /dev/stdout link.csv; pfdp screen photos --out link.csv >> got; test -L link.csv",
    ],
)
def test_results_go_through_a_stream(shell, tmp_path, line):
    shell(f"echo earlier > got; {line}")
    expected = shell("pfdp screen photos --format csv").stdout
    assert (tmp_path / "got").read_text() == f"earlier\n{expected}"
    assert not list(tmp_path.glob("*.resume"))


def test_every_other_output_goes_through_a_stream(shell, tmp_path):
    shell("pfdp screen photos --out r.csv --report /dev/fd/3 --save-model /dev/stdout 3> page | cat > model")
    assert (tmp_path / "page").read_text().count("<article") == 4
    assert pfdp.load_model(tmp_path / "model").classes == ("normal", "pharyngitis")
    shell("pfdp features lbp photos --format npz --out /dev/stdout | cat > arrays")
    with np.load(io.BytesIO((tmp_path / "arrays").read_bytes())) as arrays:
        assert len(arrays["histogram"]) == 4
    assert "</html>" in shell("pfdp evaluate --model throat photos --report /dev/stderr").stderr


def test_a_device_is_written_to(command):
    """A terminal stands for /dev/null, which a failure of this test would destroy if run as root."""
    ours, theirs = os.openpty()
    command("screen", "photos", "--out", os.ttyname(theirs))
    assert os.read(ours, 4096).startswith(b"path,label,")
    assert "regular file" in command("screen", "photos", "--out", os.ttyname(theirs), "--resume", status=2).stderr
    os.close(ours)
    os.close(theirs)


def test_a_second_run_is_refused_and_touches_nothing(command, tmp_path):
    (tmp_path / "link.csv").symlink_to("r.csv")
    with held_up(tmp_path, "screen", "--out", "r.csv", "--report", "r.html") as first:
        before = contents(tmp_path)
        for line in [
            "screen photos --out r.csv --save-model m.json",
            "screen photos --out r.csv --resume",
            "screen photos --out link.csv --restart --force",
            "screen photos --out other.csv --report r.html",
            "features lbp photos --out r.csv",
            "evaluate --model throat photos --report r.html",
            "fit xray photos --out r.html",
        ]:
            assert "another run is writing" in command(*line.split(), status=2).stderr
            assert contents(tmp_path) == before
    assert first.returncode == 1
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 6
    assert not list(tmp_path.glob("*.resume"))


@pytest.mark.parametrize("words", [["screen"], ["features", "lbp"]])
@pytest.mark.parametrize("choice", ["--resume", "--restart"])
def test_a_killed_runs_work_is_kept_until_the_user_chooses(command, tmp_path, words, choice):
    words = [*words, "--out", "r.csv"]
    with held_up(tmp_path, *words) as first:
        first.kill()
        first.wait()
    kept = (journal := tmp_path / "r.csv.resume/results.journal").read_bytes()
    for more in ([], ["--force"]):
        [message] = command(*words, "photos", *more, status=2).stderr.splitlines()
        assert "add --resume to finish it, or --restart" in message
        assert journal.read_bytes() == kept
    assert ("before the interruption" in command(*words, "photos", choice).stderr) == (choice == "--resume")
    assert not journal.parent.exists()


def test_a_file_that_appears_during_the_job_is_kept(command, tmp_path):
    with held_up(tmp_path, "screen", "--out", "r.csv") as job:
        (tmp_path / "r.csv").write_text("my notes")
    assert (job.returncode, "--force" in job.message, (tmp_path / "r.csv").read_text()) == (2, True, "my notes")
    assert "4 before" in command("screen", "photos", "--out", "r.csv", "--resume", "--force").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pfdp screen gate.jpg --out missing/r.csv", "missing/r.csv: No such file"),
        ("pfdp screen gate.jpg --out r.csv --save-model m.json --report missing/r.html", "missing/r.html: No such"),
        ("pfdp screen gate.jpg --out /dev/fd/9", "/dev/fd/9: Bad file descriptor"),
        ("pfdp screen gate.jpg --out /dev/stdin < /dev/null", "/dev/stdin: Bad file descriptor"),
        ("pfdp screen gate.jpg >&-", "standard output is closed"),
        ("pfdp screen gate.jpg --out taken.csv", "taken.csv.resume is in the way"),
        ("pfdp features lbp gate.jpg --out missing/r.csv", "missing/r.csv: No such file"),
        ("ulimit -f 0; pfdp features lbp gate.jpg --out r.csv", "r.csv: File too large"),
        ("ulimit -f 0; pfdp evaluate --model throat photos --report r.html", "r.html: File too large"),
        ("pfdp evaluate --model throat photos --report r.html >&-", "standard output is closed"),
    ],
)
def test_an_output_that_cannot_be_written_is_found_first(shell, tmp_path, line, message):
    os.mkfifo(tmp_path / "gate.jpg")  # a job that started would wait here
    (tmp_path / "taken.csv.resume").touch()
    done = shell(line, status=2)
    assert (done.stdout, done.stderr.count("\n"), message in done.stderr) == ("", 1, True)
    assert sorted(os.listdir(tmp_path)) == ["gate.jpg", "photos", "taken.csv.resume"]


@pytest.mark.parametrize("line", ["screen photos", "demo", "info", "--help", "--version", "fit --help"])
@pytest.mark.parametrize(
    ("redirection", "message"),
    [(">&-", "standard output is closed"), (">&3", "standard output is closed"), (">/dev/full", "No space left")],
)
def test_standard_output_that_fails_gives_one_line(shell, line, redirection, message):
    done = shell(f"exec 3> >(true); wait $!; pfdp {line} {redirection}", status=2)  # 3 is a pipe that nobody reads
    [printed] = done.stderr.splitlines()
    assert message in printed


@pytest.mark.parametrize("redirection", [">&-", "2>&-", "<&- >&- 2>&-", "2>/dev/full"])
def test_a_job_that_writes_a_file_needs_no_standard_stream(shell, tmp_path, redirection):
    shell(f"pfdp screen photos --out r.csv {redirection}")
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 5
