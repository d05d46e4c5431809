"""Listen for Node's runners, `go test` and `cargo test`, through shims at the front of PATH.

Go and Cargo have no variable that gives a list and leaves their output and Go's cache as they
are. Node has NODE_OPTIONS, but many a `test` script sets that itself.
"""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from executor.gates.results.protocol import FOLDER_VARIABLE, Source
from executor.sandbox.removal import remove

NODE_SCRIPTS = Path(__file__).with_name("node")
IMPORT_ROOT = Path(__file__).parents[3]
# It leaves PATH first, so that a version manager's shim cannot come back to it. If it was started
# by its path, and PATH does not lead through it to a program, it runs the one that it stood for.
SHIM = """\
#!/bin/sh
shims={shims}: given=$PATH
while [ "$PATH" != "${{PATH#*"$shims"}}" ]; do PATH=${{PATH%%"$shims"*}}${{PATH#*"$shims"}}; done
[ "$PATH" != "$given" ] && command -v {program} >/dev/null || exec {real} "$@"
if [ -w "${variable}" ]; then
    {observe}
fi
exec {program} "$@"
"""
# Under its permission model, Node would fail to read the script.
PRELOADING = """\
ours={preload}
    case $NODE_OPTIONS in *"$ours"*) ;; *) export NODE_OPTIONS="$ours $NODE_OPTIONS"; esac
    case " $* $NODE_OPTIONS " in *" --permission "* | *" --experimental-permission "*)
        NODE_OPTIONS=${{NODE_OPTIONS%%"$ours"*}}${{NODE_OPTIONS#*"$ours"}}
    esac"""


class Shims(Source):
    def prepare(self, given: Mapping[str, str]) -> Mapping[str, str]:
        # This folder outlasts the gate, which may store the path of a program for the next one.
        outer = self.run.folder.resolve().with_name("shims")
        remove(outer)
        # Node's coverage and deprecation warnings pass over a folder of this name.
        home = outer / "node_modules"
        shims = home / "bin"
        shims.mkdir(parents=True)
        for script in NODE_SCRIPTS.iterdir():
            shutil.copyfile(script, home / script.name)
        preload = f"--require {json.dumps(str(home / 'preload.cjs'), ensure_ascii=False)}"
        preloading = PRELOADING.format(preload=shlex.quote(preload))
        ways = {"node": preloading, "go": _wrapping("go"), "cargo": _wrapping("cargo")}
        for program, observe in ways.items():
            # A gate may ask whether the program is installed.
            if real := shutil.which(program, path=given["PATH"]):
                _write_shim(shims / program, real, observe)
        return {
            "PATH": f"{shims}:{given['PATH']}",
            "NODE_OPTIONS": f"{preload} {given.get('NODE_OPTIONS', '')}".strip(),
        }


def _write_shim(shim: Path, real: str, observe: str) -> None:
    paths = {"shims": shlex.quote(str(shim.parent)), "real": shlex.quote(real)}
    text = SHIM.format(**paths, variable=FOLDER_VARIABLE, observe=observe, program=shim.name)
    shim.write_bytes(os.fsencode(text))
    shim.chmod(0o755)


def _wrapping(program: str) -> str:
    code = (
        f"import os, sys; sys.path.insert(0, {str(IMPORT_ROOT)!r}); "
        f"from executor.gates.results.wrappers.{program} import main; "
        f"sys.exit(main(sys.argv[1:], os.environ.pop({FOLDER_VARIABLE!r})))"
    )
    wrapper = shlex.join([sys.executable, "-ISc", code])
    return f'case " $* " in *" test "* | *" t "*) exec {wrapper} "$@"; esac'
