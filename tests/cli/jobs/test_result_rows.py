import pytest

import pfdp
from pfdp.cli.jobs.result_rows import named_problem


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (pfdp.Result(path="a.jpg", problem="a.jpg: it is empty", code="unreadable"), "a.jpg: it is empty"),
        (pfdp.Result(path="a.jpg", problem="the photo is dark", code="too_dark"), "a.jpg: the photo is dark"),
        (pfdp.Result(path="the", problem="the photo is dark", code="too_dark"), "the: the photo is dark"),
        (pfdp.Result(path=None, problem="the photo is dark", code="too_dark"), "the photo is dark"),
        (pfdp.PatientResult(path="a.jpg", group="n", problem="no frame", code="unreadable"), "n: no frame"),
    ],
)
def test_a_problem_names_its_case_once(result, expected):
    assert named_problem(result) == expected
