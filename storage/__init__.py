"""The tracker and the ledger: everything that `bd` and `vc` keep."""

import vc_compat  # noqa: F401

VERSION = "0.1.0"
