"""Entry points of `vc` and `bd`, under a module name that no user's project has.

Projects often have a `storage` or `migrations` package of their own, and `PYTHONPATH=.` would put
it ahead of ours. The variable itself is left alone, because gates and agents may need it.
"""

import atexit
import gc
import os
import sys
from types import ModuleType


def vc() -> None:
    _prefer_our_packages()
    gc.disable()  # collecting while the libraries load would add a third to the start-up
    from executor.cli.main import main

    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)  # the last collection, on the way out, is not worth its time
    main()


def bd() -> None:
    _prefer_our_packages()
    gc.disable()  # it is over in a moment, and makes no cycles worth collecting
    # `bd` uses no old name, so it need not load their table or look up each import in it.
    sys.modules.setdefault("vc_compat", ModuleType("vc_compat"))
    from storage.cli.main import run_as_process

    status = run_as_process()
    atexit._run_exitfuncs()
    os._exit(status)  # freeing every module on the way out would add a tenth to a read


def _prefer_our_packages() -> None:
    if entries := os.environ.get("PYTHONPATH"):
        theirs = {os.path.abspath(entry) for entry in entries.split(os.pathsep)}
        ours = os.path.dirname(os.path.abspath(__file__))
        sys.path.sort(key=lambda entry: entry in theirs and entry != ours)
