"""What git knows of the runs that landed. `vc` and `bd sync` both ask it."""
