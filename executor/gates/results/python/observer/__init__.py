"""The observer, which runs in the project's own interpreter: Python 3.7 or later, with no packages.

It imports next to nothing until a test runner is imported, and it never prints.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # importing `typing` would slow every process down
if TYPE_CHECKING:
    from typing import Any

ADAPTERS = {"_pytest.config": "for_pytest", "unittest.runner": "for_unittest", "tox": "for_tox"}


def install() -> None:
    for name in ADAPTERS.keys() & sys.modules.keys():  # a .pth file has imported it
        _adapt(sys.modules[name])
    sys.meta_path.insert(0, _AdaptOnImport())


def _adapt(module: Any) -> None:
    __import__(f"{__name__}.{ADAPTERS[module.__name__]}", fromlist=["adapt"]).adapt(module)


class _AdaptOnImport:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in ADAPTERS:
            return None
        others = (it for it in sys.meta_path if it is not self and hasattr(it, "find_spec"))
        spec: Any = next(filter(None, (it.find_spec(name, path, target) for it in others)), None)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _AdaptingLoader(spec.loader)
        return spec


class _AdaptingLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        if module.__name__ in ADAPTERS:
            _adapt(module)
