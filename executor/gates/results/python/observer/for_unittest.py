"""Note the results of unittest's text runner, which `unittest.main()` and Django also use."""

from __future__ import annotations

import os
import sys

from .session import Session, is_wanted, watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STATUSES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def adapt(module: Any) -> None:
    watch(sys.modules["unittest.case"].TestCase, "assert", "fail", "run", "_callTestMethod")
    run = module.TextTestRunner.run

    def observed_run(runner: Any, test: Any) -> Any:
        if not is_wanted():
            return run(runner, test)
        session, is_complete = Session("unittest"), False
        make_result, listener = runner._makeResult, _Listener(session)
        runner._makeResult = lambda: listener.attached_to(make_result())
        try:
            result = run(runner, test)
            is_complete = not getattr(result, "shouldStop", False)
            return result
        finally:
            runner._makeResult = make_result
            session.end(is_complete=is_complete)

    module.TextTestRunner.run = observed_run


class _Listener:
    """Hears all that the runner tells its result, whatever class that has."""

    def __init__(self, session: Session) -> None:
        self._session, self._start = session, os.getcwd()

    def attached_to(self, result: Any) -> Any:
        for method in (*STATUSES, "addSubTest"):
            if hasattr(result, method):
                setattr(result, method, self._noting(method, getattr(result, method)))
        return result

    def _noting(self, method: str, add: Any) -> Any:
        def note_and_add(test: Any, *details: Any, **named: Any) -> Any:
            if method in STATUSES:
                self._report(test, STATUSES[method])
            elif any(details[1:]):  # a subtest's error
                self._report(test, "failed")
            return add(test, *details, **named)

        return note_and_add

    def _report(self, test: Any, status: str) -> None:
        module, name = type(test).__module__, str(test.id())
        file = getattr(sys.modules.get(module), "__file__", None)
        if file and name.startswith(f"{module}.") and not module.startswith("unittest."):
            file = f"{self._start}{os.sep}{file}" if file[0] != os.sep else file
            name = name[len(module) + 1 :].replace(".", "::", 1)
        else:  # a doctest, or a stand-in for a module or a fixture that failed
            file, name = "", name.rpartition("._FailedTest.")[2]
        self._session.report(file, name, status)
