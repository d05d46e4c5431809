"""Input that would not fit in memory. The files are sparse, and /dev/zero has no end."""

import os

import pytest

from executor.discovery.findings.sources import read_report
from executor.errors import UsageError
from executor.gates.detect.files import read_json, read_text
from storage.errors import UnreadableFile
from storage.inputs import MEBIBYTE, Limit, read_file


def huge(path):
    path.touch()
    os.truncate(path, 1 << 40)
    return path


def test_a_file_at_the_limit_is_read_and_one_byte_more_is_not(tmp_path):
    file, limit = tmp_path / "input", Limit(2, "Trim it.")
    file.write_bytes(b"ab" * MEBIBYTE)
    assert read_file(file, limit) == b"ab" * MEBIBYTE
    os.truncate(file, 2 * MEBIBYTE + 1)
    with pytest.raises(UnreadableFile, match=r"input is larger than the limit of 2 MiB\. Trim it"):
        read_file(file, limit)


def test_bd_names_the_limit_of_each_input(bd, repo, tmp_path):
    bd.create("a")
    big = huge(tmp_path / "big")
    for command, limit in [
        (("create", "b", "--body-file", big), 16),
        (("update", "a", "--body-file", "/dev/zero"), 16),
        (("comment", "a", "-f", big), 16),
        (("merge", tmp_path / "out", big, big, big), 512),
    ]:
        assert f"limit of {limit} MiB" in bd.run(*command, status=1).err
    huge(repo.issue_file.with_name("config.yaml"))
    assert "limit of 1 MiB" in bd.run("init", status=1).err


def test_an_endless_or_closed_stdin_is_refused(repo):
    for script, words in [("yes | {}", "limit of 16 MiB"), ("{} <&-", "is closed")]:
        done = repo.run("sh", "-c", script.format("bd create a --body-file -"), status=1)
        assert words in done.stderr


def test_a_closed_stdout_is_no_failure(repo):
    repo.run("sh", "-c", "bd create Quiet >&-")

    assert "Quiet" in [issue["title"] for issue in repo.bd("list")]


def test_reports_and_manifests_have_limits(tmp_path):
    big = huge(tmp_path / "package.json")
    with pytest.raises(UnreadableFile, match="100 MiB"):
        read_report(big, tmp_path)
    with pytest.raises(UnreadableFile, match="16 MiB"):
        read_json(big)
    assert len(read_text(big)) == MEBIBYTE
    big.write_text("[" * MEBIBYTE)
    with pytest.raises(UsageError, match="nested too deeply"):
        read_json(big)
