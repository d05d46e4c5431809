"""`bd doctor` on a real mount that is named as a network file system's would be."""

import json

import pytest

SCRIPT = 'mount -t tmpfs "$0" .beads && bd init --quiet && bd doctor --json'


@pytest.mark.parametrize(
    ("source", "status"),
    [("nas:/export/home", "warning"), ("//nas/share", "warning"), ("/dev/disk:1", "ok")],
)
def test_the_doctor_warns_of_a_database_on_a_network_file_system(repo, source, status):
    in_private_mounts = ("unshare", "--map-root-user", "--mount")
    if repo.run(*in_private_mounts, "true", status=None).returncode:
        pytest.skip("this system allows no private mounts")

    checks = json.loads(repo.run(*in_private_mounts, "sh", "-c", SCRIPT, source).stdout)["checks"]

    assert {check["name"]: check["status"] for check in checks}["disk"] == status
