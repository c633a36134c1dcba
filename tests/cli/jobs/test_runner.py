"""The runner's contract, on a job that only measures the length of files."""

import json
from pathlib import Path

import pytest

import pfdp
from pfdp.cli.jobs.journal import JOURNAL, stamp_of
from pfdp.cli.jobs.runner import RunOptions, running
from pfdp.cli.outputs import kinds
from pfdp.cli.outputs.claims import claimed


class Lengths:
    def __init__(self, paths):
        self.paths = paths
        self.worked_on = []

    def identity(self):
        return "lengths"

    def cases(self):
        return self.paths

    def work(self, cases, workers, executor):
        for path in cases:
            self.worked_on.append(path)
            yield len(Path(path).read_bytes())

    def has_problem(self, outcome):
        return outcome == 0

    def pack(self, outcome):
        return json.dumps(outcome).encode()

    def unpack(self, packed):
        return json.loads(packed)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {"a": "1", "empty": "", "b": "22", "c": "333"}.items():
        Path(name).write_text(content)


def write_all(job, *, resume=False, stop_at=None):
    with (
        claimed(Path("out.txt"), kinds.RESULTS, force=False, resumable=JOURNAL) as out,
        running(job, RunOptions(out=out, resume=resume, restart=not resume)) as run,
    ):
        for case, length in run.outcomes():
            run.file.write(f"{case}={length} ")
            if case == stop_at:
                raise KeyboardInterrupt
    return run


@pytest.mark.parametrize(
    ("resume", "worked_on", "reused"), [(True, ["empty", "c"], 3), (False, ["a", "empty", "b", "c"], 0)]
)
def test_only_problems_and_new_cases_are_worked_on_again(resume, worked_on, reused):
    paths = ["a", "empty", "b", "c"]
    with pytest.raises(KeyboardInterrupt):
        write_all(Lengths(paths), stop_at="b")
    assert not Path("out.txt").exists()
    job = Lengths(paths)
    run = write_all(job, resume=resume)
    assert (job.worked_on, run.reused, run.problems, run.status) == (worked_on, reused, 1, 1)
    assert Path("out.txt").read_text() == "a=1 empty=0 b=2 c=3 "
    assert not Path("out.txt.resume").exists()


def test_a_job_can_be_interrupted_twice():
    for last in ("a", "b"):
        with pytest.raises(KeyboardInterrupt):
            write_all(Lengths(["a", "b", "c"]), resume=True, stop_at=last)
    job = Lengths(["a", "b", "c"])
    assert write_all(job, resume=True).status == 0
    assert job.worked_on == ["c"]


def test_a_patients_stamp_follows_the_frames_and_the_data():
    before = stamp_of(pfdp.Patient(["a"], {"cough": True}))
    assert before == stamp_of(pfdp.Patient(["a"], {"cough": True}))
    assert before != stamp_of(pfdp.Patient(["a"], {"cough": False}))
    Path("a").write_text("longer")
    assert before != stamp_of(pfdp.Patient(["a"], {"cough": True}))
