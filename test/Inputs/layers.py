"""Checks the conventions on the source tree at ROOT: layers.py ROOT"""

import re
import sys
from pathlib import Path

# What a folder may include, besides itself and the system's headers. An entry is a
# folder or a single header.
READ_ONLY_VIEWS = "Engine/Bounds.h Engine/CudaCall.h Engine/Observer.h"
MAY_INCLUDE = {
    "lib/Report": "nlohmann",
    "lib/CudaModel": "",
    "lib/Nvcc": "llvm clang",
    "lib/Facts": "llvm Report",
    "lib/Models": "llvm",
    "lib/Lower": "llvm clang CudaModel Facts Models",
    "lib/Link": "llvm CudaModel Facts",
    "lib/Domain": "llvm Facts Link/Place.h",
    "lib/Summary": "llvm CudaModel Facts Link",
    "lib/Trace": "llvm Report CudaModel Facts Link Domain",
    "lib/Engine": "llvm boost CudaModel Facts Link Domain Summary Trace",
    "checks": f"llvm Report CudaModel Facts Link Domain Summary Trace {READ_ONLY_VIEWS}",
    "lib/Analysis": "llvm Report Facts Link Domain Summary Trace Engine checks",
    "lib/Driver": "llvm clang clang-tidy Report Nvcc Facts Models Lower Link/Parallel.h Analysis",
    "tool/cuda-tidy": "llvm Report Facts Driver",
    "tool/clang-tidy-plugin": "llvm clang clang-tidy Report Facts Models Lower Analysis",
    "tool/cuda-tidy-clangd": "llvm clang clang-tidy Report Nvcc",
    "runtime-check": "nlohmann Report CudaModel",
}
THIRD_PARTY = {"llvm", "clang", "clang-tidy", "boost", "nlohmann"}
# The parts of the engine that the heap may know, directly or not: none of them is about
# threads or CUDA.
UNDER_THE_HEAP = {"Heap.h", "Object.h", "Budget.h", "Bounds.h", "RunConfig.h", "RunState.h"}
KNOW_NO_RULE = ["Engine", "Trace", "Domain", "Summary", "Link", "Analysis"]


def sources(folder):
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".h", ".cpp", ".def") and "shims" not in path.parts:
            yield path


def includes(path):
    return re.findall(r'^\s*#\s*include\s*["<]([^">]+)', path.read_text(), re.M)


def owner(root, path, header):
    """The folder that a header belongs to, or None if it is the file's own or the system's."""
    first = header.split("/")[0]
    if first in THIRD_PARTY or first == ".." or (root / "lib" / first).is_dir():
        return first
    if (root / "checks" / header).exists() and not (path.parent / header).exists():
        return "checks"
    return None


def check_includes(root):
    for top in ("lib", "checks", "tool", "runtime-check"):
        for path in sources(root / top):
            name = path.relative_to(root)
            folder = next((each for each in MAY_INCLUDE if name.is_relative_to(each)), None)
            if folder is None:
                yield f"{name} is in a folder that the table lacks"
                continue
            allowed = {None, Path(folder).name, *MAY_INCLUDE[folder].split()}
            for header in includes(path):
                if header not in allowed and owner(root, path, header) not in allowed:
                    yield f"{name} may not include {header}"


def check_heap(root):
    seen, work = set(), ["Engine/Heap.cpp"]
    while work:
        for header in includes(root / "lib" / work.pop()):
            if header.startswith("Engine/") and header not in seen:
                seen.add(header)
                work.append(header)
                if Path(header).name not in UNDER_THE_HEAP:
                    yield f"lib/Engine/Heap.cpp comes to include {header}"


def check_rules(root):
    catalogue = (root / "lib/Report/Rules.def").read_text()
    rules = dict(re.findall(r'^RULE\((\w+),\s*"([^"]+)"', catalogue, re.M))
    mention = re.compile("|".join([r"\bRule::\w+", *rules.values()]))
    for folder in KNOW_NO_RULE:
        for path in sources(root / "lib" / folder):
            for found in mention.findall(path.read_text()):
                yield f"{path.relative_to(root)} names the rule {found}"

    for enumerator, name in rules.items():
        for file in (f"checks/{enumerator}Check.cpp", f"docs/rules/{name}.md"):
            if not (root / file).exists():
                yield f"{name} has no {file}"
        tests = f"test/rules/{name.removeprefix('cuda-')}*.*"
        if not any(f"[{name}]" in path.read_text() for path in root.glob(tests)):
            yield f"{name} has no {tests} that expects it"
    for path in root.glob("checks/*Check.cpp"):
        if path.stem.removesuffix("Check") not in rules:
            yield f"{path.relative_to(root)} has no row in Rules.def"


def main():
    root = Path(sys.argv[1])
    return "\n".join([*check_includes(root), *check_heap(root), *check_rules(root)]) or 0


if __name__ == "__main__":
    sys.exit(main())
