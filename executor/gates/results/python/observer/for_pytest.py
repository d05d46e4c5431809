"""Give each run of pytest a plugin that notes its results. Under xdist, they all reach this one."""

from __future__ import annotations

import os
import sys

from .session import Session, is_wanted, watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def adapt(module: Any) -> None:
    get_config = module.get_config

    def get_observed_config(*arguments: Any, **options: Any) -> Any:
        config = get_config(*arguments, **options)
        if is_wanted():
            watch(sys.modules["_pytest.python"].Function, "runtest")
            plugin = _Plugin(config)
            config.pluginmanager.register(plugin, "vc-results")
            config.add_cleanup(plugin.end)
        return config

    module.get_config = get_observed_config


class _Plugin:
    def __init__(self, config: Any) -> None:
        self._config, self._session = config, Session("pytest")
        self._running: dict[str, str] = {}  # each test's status so far
        self._has_raised = self._is_cut_short = False

    def end(self) -> None:
        self._session.end(is_complete=not (self._is_cut_short or self._running))

    def pytest_keyboard_interrupt(self) -> None:  # also `pytest.exit`, which can exit with 0
        self._is_cut_short = True

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._report(report.nodeid, "failed")

    def pytest_deselected(self, items: Any) -> None:
        for item in items:
            self._report(getattr(item, "nodeid", ""), "skipped")

    def pytest_runtest_makereport(self, call: Any) -> None:
        """Note what really happened, since another plugin may rewrite the report."""
        self._has_raised = call.excinfo is not None

    def pytest_runtest_logreport(self, report: Any) -> None:
        has_raised, self._has_raised = self._has_raised, False
        status = self._running.get(report.nodeid, "skipped")
        is_subtest = hasattr(report, "context")
        if report.failed or (report.passed and has_raised):
            status = "failed"
        elif report.when == "call" and status != "failed" and not is_subtest:
            status = "passed" if report.passed and not hasattr(report, "wasxfail") else "skipped"
        self._running[report.nodeid] = status
        if report.when not in ("setup", "call"):  # its teardown, or the crash of its worker
            self._report(report.nodeid, self._running.pop(report.nodeid))

    def _report(self, node: str, status: str) -> None:
        file, _, name = node.partition("::")
        root = getattr(self._config, "rootpath", None) or self._config.rootdir
        self._session.report(file and f"{root}{os.sep}{file}", name, status)
