"""A pytest plugin that fails each test during which cuda-tidy-run has a finding.

The launcher puts this folder on PYTHONPATH. `-p no:cuda_tidy` turns the plugin off.
"""

from __future__ import annotations

import ctypes
import importlib
from typing import Any, Generator

# Imported like this, it has the same type whether or not pytest is installed.
pytest: Any = importlib.import_module("pytest")


class Findings:
    """Those of this process since they were last cleared, or blamed on a test."""

    def __init__(self, checker: ctypes.CDLL) -> None:
        self._checker = checker
        checker.cuda_tidy_finding_count.restype = ctypes.c_size_t
        checker.cuda_tidy_finding_text.restype = ctypes.c_char_p
        checker.cuda_tidy_finding_text.argtypes = [ctypes.c_size_t]

    def texts(self) -> list[str]:
        return [
            self._checker.cuda_tidy_finding_text(index).decode(errors="replace")
            for index in range(self._checker.cuda_tidy_finding_count())
        ]

    def clear(self) -> list[str]:
        """Withdraws them, for a test that expects them, and returns their reports."""
        texts = self.texts()
        self._checker.cuda_tidy_clear_findings()
        return texts

    def keep(self) -> list[str]:
        """Returns their reports, and leaves them in the run's exit status."""
        texts = self.texts()
        self._checker.cuda_tidy_keep_findings()
        return texts


_process = ctypes.CDLL(None)
_findings = Findings(_process) if hasattr(_process, "cuda_tidy_finding_count") else None


@pytest.fixture  # type: ignore
def cuda_tidy() -> Findings | None:
    """The checker's findings, or None if the checker is not loaded."""
    return _findings


@pytest.hookimpl(tryfirst=True)  # type: ignore
def pytest_runtest_setup() -> None:
    # What came before, such as in an import, is no fault of this test.
    if _findings:
        _findings.keep()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore
def pytest_runtest_makereport() -> Generator[None, Any, None]:
    report = (yield).get_result()
    text = "".join(_findings.keep()) if _findings else ""
    if not text:
        return
    if report.failed:
        report.sections.append(("cuda-tidy-run", text))
        return
    report.outcome = "failed"
    report.longrepr = text
    # A failure that the test expects is one of its own assertions.
    vars(report).pop("wasxfail", None)
