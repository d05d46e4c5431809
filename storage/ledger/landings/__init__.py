"""Compare the landings in the ledger with what git has, for both `vc` and `bd sync`."""
