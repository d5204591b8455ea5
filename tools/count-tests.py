#!/usr/bin/env python3
"""count-tests.py BUILD_DIR...: totals the single cases of the last `meson test` in each folder."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def main() -> None:
    counts: Counter[str] = Counter()
    for folder in map(Path, sys.argv[1:]):
        # Meson sees a run of pytest as one case, so pytest's own report stands in for it.
        for report in [folder / "meson-logs/testlog.junit.xml", *folder.glob("pytest-*.xml")]:
            cases = ElementTree.parse(report).iter("testcase")
            counts.update(outcome(c) for c in cases if "pytest-" not in c.get("name", ""))
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")


if __name__ == "__main__":
    main()
