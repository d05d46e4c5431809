"""Start the observer in a gate's interpreter, however old, and make way for its own customising."""

import os
import sys

OLDEST = (3, 7)

if sys.version_info >= OLDEST:
    __import__("_vc_observer").install()

sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
# Python 2 empties a module that nothing refers to.
_this = sys.modules.pop("sitecustomize")
__import__("sitecustomize")  # `site` expects the ImportError if there is no other
