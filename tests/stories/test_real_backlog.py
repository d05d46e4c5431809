import json
import shutil

from tests.support.executing import command_line
from tests.support.repo import shared


def test_the_go_originals_backlog_keeps_its_order(repo):
    shutil.copyfile(shared("data/trackers/vc-handoff-2025-10-25.jsonl"), repo.issue_file)

    order = json.loads(repo.run(*command_line("true", "--dry-run", "--json")).stdout)["order"]

    assert order.index("vc-169") < order.index("vc-172")
