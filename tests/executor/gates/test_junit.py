"""JUnit files, as gates really leave them."""

import tracemalloc

import pytest

from executor.configuration.settings import GateSettings
from executor.gates.results.junit import JUnitFiles
from executor.gates.results.protocol import GateRun

REPORT = """\
<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite file="tax.rb">
<testcase classname="Tax" name="räte"><system-out>{output}</system-out></testcase>
<testcase name="wrong"><failure/></testcase>
<testcase name="later" file="vat.rb"><skipped/></testcase>
</testsuite></testsuites>
"""
LISTED = {"tax.rb::Tax::räte": "passed", "tax.rb::wrong": "failed", "vat.rb::later": "skipped"}


def results(root, content, path="out/report.xml", **settings):
    """Return what is read once a gate has written the content, if there is any."""
    gate = GateSettings(**{"name": "test", "run": "true", "junit": path} | settings)
    source = JUnitFiles(GateRun(gate, root, root, root / "log"))
    source.prepare({"OUT": str(root / "out")})
    if content is not None:
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_bytes(content)
    found = source.read()
    return {str(test): test.status for test in found.tests}, found.unfinished


@pytest.mark.parametrize(
    "content",
    [
        REPORT.encode("utf-8-sig"),
        REPORT.encode("utf-16"),
        f"\n{REPORT}".replace("\n", "\r\n").encode(),
        REPORT.format(output="\x1b[31m &#27;[0m").encode(),
    ],
)
def test_a_report_reads_alike_however_it_was_saved(tmp_path, content):
    assert results(tmp_path, content) == (LISTED, [])


@pytest.mark.parametrize(
    "settings",
    [
        {"junit": "out"},
        {"junit": "*/*.xml"},
        {"junit": "report.xml", "cwd": "out"},
        {"junit": None, "run": "rspec --format RspecJunitFormatter --out=out/report.xml"},
        {"junit": None, "run": 'bats --formatter junit . > "$OUT/report.xml"'},
    ],
)
def test_a_report_is_named_by_the_setting_or_the_command(tmp_path, settings):
    assert results(tmp_path, REPORT.encode(), **settings) == (LISTED, [])


def test_a_report_from_an_earlier_run_lists_nothing(tmp_path):
    results(tmp_path, REPORT.encode())

    assert results(tmp_path, None) == ({}, [])


@pytest.mark.parametrize(("length", "tests"), [(0, 0), (REPORT.index("<failure"), 1)])
def test_a_report_that_is_cut_short_is_unfinished(tmp_path, length, tests):
    listed, unfinished = results(tmp_path, REPORT[:length].encode())

    assert (len(listed), unfinished) == (tests, ["the report report.xml"])


def test_a_huge_report_is_not_held_in_memory(tmp_path):
    content = REPORT.format(output="output " * 3_000_000).encode()
    tracemalloc.start()
    try:
        assert results(tmp_path, content) == (LISTED, [])
        assert tracemalloc.get_traced_memory()[1] < len(content) / 2
    finally:
        tracemalloc.stop()
