"""Check whether SQLite's database is on a network disk, where its write-ahead log is unsafe."""

import os
import re
import shutil
import subprocess

from storage.doctor.findings import Finding
from storage.location import VARIABLE

PROBLEM = "The database is on a network file system, where two machines can corrupt it"
ADVICE = f"Use it from one machine only, give each machine its own clone, or set {VARIABLE}."
# How NFS, SSHFS and Ceph (host:path) and SMB (//host/share) name what is mounted.
_REMOTE = re.compile(r"^(?://|[^/\s]+:)\S*", re.MULTILINE)


def examine(folder: str) -> Finding:
    df = shutil.which("df", path=os.defpath) or "df"  # it need not be on the user's PATH
    listing = subprocess.run([df, "-P", folder], capture_output=True, check=False)
    if listing.returncode:
        problem = "`df` cannot tell whether the database is on a network file system"
        return Finding("disk", problem, [os.fsdecode(listing.stderr).strip()], "")
    return Finding("disk", PROBLEM, _REMOTE.findall(os.fsdecode(listing.stdout)), ADVICE)
