"""Detect the gates of Go modules and workspaces."""

from pathlib import Path

from executor.gates.detect.files import ci_runs, has_lock, own_files
from executor.gates.detect.toolchain import Toolchain

DEPENDENCY_FILES = ("go.mod", "go.sum", "go.work", "go.work.sum")


def detect(root: Path) -> Toolchain:
    if has_lock(root, "go.work"):
        packages = "$(go list -m -f '{{.Path}}/...')"  # ./... stops at each module's border
    elif (root / "go.mod").is_file():
        packages = "./..."
    else:
        return Toolchain()
    gates = {"lint": f"go vet {packages}"} if ci_runs(root, "go vet") else {}
    gates["build"] = f"go build -o /dev/null {packages}"
    if any(own_files(root, "*_test.go")):
        gates["test"] = f"go test {packages}"
    # A vendored project builds offline, and may have no way to download.
    download = None if (root / "vendor/modules.txt").is_file() else "go mod download"
    return Toolchain(gates, download, download if has_lock(root, "go.sum") else None)
