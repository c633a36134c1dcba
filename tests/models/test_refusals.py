from pfdp import Result
from pfdp.models.refusals import Refusals

DARK = Result(path="a", problem="it is too dark", code="too_dark")
SMALL = Result(path="b", problem="it is too small", code="too_small")


def test_the_commonest_cause_is_given_once_most_cases_are_refused():
    refusals = Refusals([SMALL, Result(path="c", label="normal"), DARK, DARK])
    assert refusals.remarks(5) == ["Most cases were refused: 3 of 5, 2 of them as too_dark (it is too dark)."]
    assert refusals.remarks(6) == []


def test_one_photo_speaks_for_itself():
    assert Refusals([DARK]).remarks(1) == []
