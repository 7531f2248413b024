#!/usr/bin/env python3
"""Plant a fault of each rule in a project's host code, and count those found.

The faults go before statements that launch a kernel or call the CUDA runtime,
chosen at random. Each has variables of its own, so it is a fault whatever the
code around it does. The files are changed for the run and then put back.

    plant.py src/*.cu -- cuda-tidy -p build
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

# '@' stands for the site's number.
DECLARATIONS = (
    "#include <thread>\n"
    "static __device__ int plantedA@, plantedB@, plantedC@, plantedD@;"
    "static __constant__ int plantedRace@, plantedInstance@;"
    "static __global__ void plantedRead@(int *p) { *p = plantedRace@; }"
    "static __global__ void plantedLoad@(int *p) { *p = plantedInstance@; }"
    "static __global__ void plantedUse@(int *p) { *p += 1; }\n"
)
ALLOCATE = "int *p; cudaMalloc(&p, 4);"
FAULTS = {
    "cuda-symbol-address": "cudaMemcpy(&plantedA@, v, 4, cudaMemcpyHostToDevice);",
    "cuda-string-symbol": 'cudaMemcpyToSymbol("plantedB@", v, 4);',
    "cuda-invalid-symbol": "cudaMemcpyToSymbol(&plantedC@, v, 4);",
    "cuda-symbol-copy-bounds": "cudaMemcpyToSymbol(plantedD@, v, sizeof v);",
    "cuda-symbol-race": (
        f"auto f = [](int n) {{ {ALLOCATE} cudaMemcpyToSymbol(plantedRace@, &n, 4);"
        "plantedRead@<<<1, 1>>>(p); }; std::thread a(f, 1), b(f, 2); a.join(); b.join();"
    ),
    "cuda-symbol-instance": (
        "cudaSetDevice(0); cudaMemcpyToSymbol(plantedInstance@, v, 4);"
        f"cudaSetDevice(1); {ALLOCATE} plantedLoad@<<<1, 1>>>(p);"
    ),
    "cuda-cross-context-pointer": (
        f"cudaSetDevice(7); {ALLOCATE} std::thread([=] {{ plantedUse@<<<1, 1>>>(p); }}).join();"
    ),
    "cuda-thread-shared-pointer": (
        f"{ALLOCATE} std::thread t([=] {{ cudaSetDevice(d); plantedUse@<<<1, 1>>>(p); }});"
        "cudaFree(p); t.join();"
    ),
}
FRAME = "{ int v[2] = {1, 2}, d; cudaGetDevice(&d); %s cudaSetDevice(d); }\n"

STATEMENT = r"[\w:]+\s*(?:<.*>)?\s*<<\s*<|(?:\w+\s*\(\s*|\w+ = )?(?:cuda|gpu)[A-Z]\w+\("
CONDITIONAL = re.compile(rb"\s*#\s*(if|endif)")


def sites_in(file: Path, statement: re.Pattern[bytes]) -> list[int]:
    """The lines that begin such a statement, outside macros, comments and #if."""
    text = re.sub(
        rb"/\*.*?\*/|//[^\n]*", lambda m: b"\n" * m[0].count(b"\n"), file.read_bytes(), flags=re.S
    )
    sites, previous, depth = [], b"", 0
    for number, line in enumerate(text.split(b"\n")):
        if directive := CONDITIONAL.match(line):
            depth += 1 if directive[1] == b"if" else -1
        if depth == 0 and statement.match(line) and previous.endswith((b";", b"{", b"}")):
            sites.append(number)
        previous = line.strip() or previous
    return sites


def plant(file: Path, lines: list[int], first: int) -> list[tuple[int, str]]:
    """Rewrite the file, and give the line and the rule of each fault."""
    numbers = {line: str(first + index) for index, line in enumerate(lines)}
    text = "".join(DECLARATIONS.replace("@", n) for n in numbers.values()).encode()
    planted = []
    for index, line in enumerate(file.read_bytes().removeprefix(b"\xef\xbb\xbf").split(b"\n")):
        for rule, fault in FAULTS.items() if index in numbers else ():
            text += (FRAME % fault.replace("@", numbers[index])).encode()
            planted.append((text.count(b"\n"), rule))
        text += line + b"\n"
    file.write_bytes(text)
    return planted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, usage="%(prog)s FILE... -- COMMAND")
    parser.add_argument("files", nargs="+", type=Path, help="files that are compiled as CUDA")
    parser.add_argument("--sites", type=int, default=5, help="how many places to plant at")
    parser.add_argument("--before", default=STATEMENT, help="how the statements begin, as a regex")
    parser.add_argument("--seed", type=int, default=1)
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, command = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1:]
    statement = re.compile(rf"\s+(?:{args.before})".encode())
    sites = [(file, line) for file in sorted(args.files) for line in sites_in(file, statement)]
    if not command or not sites:
        parser.error("no command after '--'" if sites else "the files have no place to plant at")
    chosen = sorted(random.Random(args.seed).sample(sites, min(args.sites, len(sites))))

    originals = {file: file.read_bytes() for file, _ in chosen}
    planted: list[tuple[Path, int, str]] = []
    try:
        for file in originals:
            lines = [line for where, line in chosen if where == file]
            planted += [(file, *fault) for fault in plant(file, lines, len(planted))]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    finally:
        for file, contents in originals.items():
            file.write_bytes(contents)

    warnings = re.findall(r"^(.*):(\d+):\d+: warning: .* \[([\w-]+)\]$", run.stdout, re.M)
    reported = {(Path(file).name, int(line), rule) for file, line, rule in warnings}
    found: Counter[str] = Counter()
    for index, (file, line, rule) in enumerate(planted):
        if (file.name, line, rule) in reported:
            found[rule] += 1
        else:
            print(f"{file}:{chosen[index // len(FAULTS)][1] + 1}: missed {rule}")
    print(*run.stderr.splitlines()[-1:])
    print(f"found {found.total()} of {len(planted)} planted faults")


if __name__ == "__main__":
    main()
