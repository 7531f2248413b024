"""Print how many tests passed, failed and were skipped in JUnit reports."""

import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    skipped = case.find("skipped")
    if skipped is None:
        return "skipped" if case.get("status") == "disabled" else "passed"
    # CTest reports a test that it could not start as one that did not run.
    unwanted = case.get("status") == "notrun" and not skipped.get(
        "message", ""
    ).startswith("SKIP_")
    return "failed" if unwanted else "skipped"


def main(reports: list[str]) -> int:
    counts = Counter(
        outcome(case)
        for report in reports
        for case in ElementTree.parse(report).iter("testcase")
    )
    print(", ".join(f"{counts[k]} {k}" for k in ("passed", "failed", "skipped")))
    return 0 if counts["passed"] and not counts["failed"] else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
