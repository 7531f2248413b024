"""Checks the verdicts on a test's uses against the marks in its comments.

A line with a launch, copy or free ends with the verdicts on its uses. An undecided use
is named by its doubt. A line whose uses are all faulty needs no mark.

    reader<<<1, 1>>>(out); // USES: safe
    UPLOAD; LAUNCH; // USES: safe, unknown-stream

Each scenario of the test runs from a main of its own, with unknown arguments. A scenario
is the `run` of a namespace, or a global function that the test names only once.
cuda-tidy's findings are printed, for FileCheck. With UPDATE_MARKS=1 in the environment,
the marks are rewritten and not checked.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

MARK = re.compile(r" // USES: (.*)$")
VERDICT = re.compile(r"^(.*):(\d+):\d+: (?:(safe|faulty)|undecided \[(.*)\])\n", re.M)
CALLER = """
#include <cstdlib>
#include <type_traits>
// The call is direct: a function whose address is taken may be any pointer's target.
template <auto &scenario, class... Types> void callWithInput(void (*)(Types...)) {
  scenario(*reinterpret_cast<std::remove_reference_t<Types> *>(random())...);
}
"""


def analyse(command, name, incomplete=False):
    """Returns the findings, and the set of verdicts on each line of the named file."""
    result = subprocess.run(
        [command[0], "--dump-uses", *command[1:]], capture_output=True, text=True
    )
    if result.returncode not in ([2] if incomplete else [0, 1]):
        sys.exit(result.stdout + result.stderr)
    verdicts = defaultdict(set)
    for file, line, verdict, doubt in VERDICT.findall(result.stdout):
        if Path(file).name == name:
            verdicts[int(line)].add(verdict or doubt)
    return VERDICT.sub("", result.stdout), verdicts


def mismatches(path, verdicts):
    for number, line in enumerate(path.read_text().splitlines(), 1):
        mark = MARK.search(line)
        found = verdicts[number]
        if found != set(mark[1].split(", ")) if mark else found - {"faulty"}:
            yield (
                f"{path}:{number}: marked {mark[1] if mark else 'nothing'}, "
                f"but found {', '.join(sorted(found)) or 'no use'}"
            )


def update(path, verdicts):
    lines = [MARK.sub("", line) for line in path.read_text().splitlines()]
    for number, found in verdicts.items():
        if found - {"faulty"}:
            lines[number - 1] += f" // USES: {', '.join(sorted(found))}"
    path.write_text("\n".join(lines) + "\n")


def scenarios(text):
    namespace = re.compile(r"^namespace (\w+) \{$(.*?)(?=^namespace |\Z)", re.M | re.S)
    for name, body in namespace.findall(text):
        if re.search(r"^(void run\(|TWO_THREADS)", body, re.M):
            yield f"{name}::run"
    outside = re.sub(r"^namespace \w+ \{$.*?^\}(?=\n\n|\n\Z)", "", text, flags=re.M | re.S)
    code = re.sub(r"//.*", "", text)
    for name in re.findall(r"^void (\w+)\(", outside, re.M):
        if len(re.findall(rf"\b{name}\b", code)) == 1:
            yield name


def write_programs(test, folder):
    """The mains are files of their own, so that the test is parsed only once."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    text = test.read_text()
    names = list(scenarios(text))
    if not names:
        sys.exit(f"{test} has no scenario")
    text += CALLER
    for index, name in enumerate(names):
        text += f"void scenario{index}() {{ callWithInput<{name}>(decltype(&{name})()); }}\n"
        (folder / f"{name.removesuffix('::run')}.cpp").write_text(
            f"void scenario{index}();\nint main() {{ scenario{index}(); }}\n"
        )
    (folder / test.name).write_text(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("test", type=Path)
    parser.add_argument("folder", type=Path, help="where the programs are written")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="nvcc's flags")
    given = parser.parse_args()
    write_programs(given.test, given.folder)
    findings, verdicts = analyse(
        [given.tool, given.folder, "--", f"-I{given.test.parent}", *given.flags], given.test.name
    )
    print(findings)
    if os.environ.get("UPDATE_MARKS"):
        update(given.test, verdicts)
    return "\n".join(mismatches(given.test, verdicts)) or 0


if __name__ == "__main__":
    sys.exit(main())
