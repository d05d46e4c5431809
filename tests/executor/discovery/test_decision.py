import pytest

from executor.discovery.decision import was_rejected
from storage.model import Issue


@pytest.mark.parametrize(
    ("reason", "rejected"),
    [
        ("wontfix", True),
        ("Too rare, so we won't fix it", True),
        ("Rejected: not our style", True),
        ("Closed as not planned", True),
        ("Closed", False),
        ("Bad input is now rejected", False),
        ("Invalid dates are refused now", False),
        ("Landed on vc/landed by r-1: Mend what ruff won't fix", False),
    ],
)
def test_a_rejection_is_told_from_a_fix_by_its_reason(reason, rejected):
    assert was_rejected(Issue({"close_reason": reason})) is rejected
