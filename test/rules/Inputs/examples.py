"""Checks small programs, each by itself: examples.py TOOL FOLDER [DOUBTS.def]

A program is a .cu file or a subfolder of FOLDER. It may give cuda-tidy's options in a line
`// OPTIONS: ...`. No use on its line that ends with `// HERE` may be safe.

With a catalogue of doubts, each doubt needs a program of its name, in which that line is
undecided with that doubt.
"""

import re
import sys
from pathlib import Path

from verdicts import analyse


def check(tool, program, doubt):
    source = program / "main.cu" if program.is_dir() else program
    text = source.read_text()
    options = " ".join(re.findall(r"^// OPTIONS: (.*)", text, re.M)).split()
    flags = ["-std=c++17", f"-I{program.parent}", f"-I{Path(__file__).parent}"]
    if "#pragma omp" in text:
        flags += ["-Xcompiler", "-fopenmp"]
    _, verdicts = analyse(
        [tool, *options, program, "--", *flags], source.name, doubt == "analysis-failed"
    )
    lines = [n for n, line in enumerate(text.splitlines(), 1) if line.endswith("// HERE")]
    if not lines:
        yield f"{source}: no line is marked"
    for line in lines:
        found = verdicts[line]
        if not found or "safe" in found or (doubt and found != {doubt}):
            yield f"{source}:{line}: found {', '.join(sorted(found)) or 'no use'}"


def main():
    tool, folder, *catalogue = sys.argv[1:]
    programs = {path.stem: path for path in Path(folder).iterdir() if path.suffix in ("", ".cu")}
    failures = [] if programs else [f"{folder} holds no program"]
    for path in catalogue:
        doubts = re.findall(r'^DOUBT\(\s*\w+,\s*"([^"]+)"', Path(path).read_text(), re.M)
        failures += [f"{doubt} has no example" for doubt in doubts if doubt not in programs]
    for name, program in sorted(programs.items()):
        failures += check(tool, program, name if catalogue else None)
    return "\n".join(failures) or 0


if __name__ == "__main__":
    sys.exit(main())
