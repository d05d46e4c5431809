"""Detect the gates of Cargo packages and workspaces."""

from pathlib import Path

from executor.gates.detect.files import ci_runs, has_lock, read_toml, table
from executor.gates.detect.toolchain import Toolchain

DEPENDENCY_FILES = ("Cargo.toml", "Cargo.lock")


def detect(root: Path) -> Toolchain:
    manifest = root / "Cargo.toml"
    if not manifest.is_file():
        return Toolchain()
    workspace = table(manifest, read_toml(manifest), "workspace")
    scope = " --workspace" if workspace and "default-members" not in workspace else ""
    gates = {"lint": f"cargo clippy{scope}"} if ci_runs(root, "cargo clippy") else {}
    gates["test"] = f"cargo test{scope}"
    locked = "cargo fetch --locked" if has_lock(root, "Cargo.lock") else None
    return Toolchain(gates, locked or "cargo fetch", locked)
