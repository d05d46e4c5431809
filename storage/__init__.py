"""The tracker and the ledger: everything that `bd` and `vc` keep."""

VERSION = "0.1.0"
