#!/usr/bin/env python3
"""Time cuda-tidy against stock clang-tidy on the files of any build folder.

clang-tidy cannot read nvcc's commands, so it gets the database that cuda-tidy
exports: the same files, host side, with the same flags and as many jobs.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CHEAP_CHECK = "-*,misc-unused-alias-decls"
EDIT_ROUNDS = 5


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0
    peak_mib: float = 0  # Of the largest single process.

    def add(self, other: "Cost") -> None:
        self.wall += other.wall
        self.cpu += other.cpu
        self.peak_mib = max(self.peak_mib, other.peak_mib)


def run(command: list[str]) -> Cost:
    start = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode < 0:
        sys.exit(f"crashed: {shlex.join(command)}")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def run_each(command: list[str], files: list[str], jobs: int) -> Cost:
    total = Cost()
    start = time.monotonic()
    with ThreadPoolExecutor(jobs) as pool:
        for cost in pool.map(lambda file: run([*command, file]), files):
            total.add(cost)
    total.wall = time.monotonic() - start
    return total


def report(name: str, cost: Cost, peer: Cost) -> None:
    print(
        f"{name:32}{cost.wall:8.2f}{cost.wall / peer.wall:8.3f}"
        f"{cost.cpu:8.2f}{cost.cpu / peer.cpu:8.3f}{cost.peak_mib:10.0f}",
        flush=True,
    )


def median(costs: Iterable[Cost]) -> Cost:
    ranked = sorted(costs, key=lambda cost: cost.wall)
    return ranked[len(ranked) // 2]


def time_edit(tool: list[str], file: Path, text: str, line: int | None = None) -> Cost:
    """Put the text before a line, or at the end, for one run. The file's times are kept."""
    before, contents = file.stat(), file.read_bytes()
    lines = contents.splitlines(keepends=True)
    lines.insert(len(lines) if line is None else line - 1, f"\n{text}\n".encode())
    try:
        file.write_bytes(b"".join(lines))
        return run(tool)
    finally:
        file.write_bytes(contents)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def compare_edits(
    tool: list[str], alone: list[str], file: Path, line: int | None, peer: Cost
) -> None:
    """These runs are short, so they take turns. No edit is one that the cache has seen."""
    numbers = range(1, EDIT_ROUNDS + 1)
    function = "int edited_for_the_benchmark(void) {{ return {}; }}".format
    rounds = [
        (
            time_edit(tool, file, function(number)),
            time_edit(tool, file, function(f"cudaFree(0) + {number}")),
            run(alone),
        )
        for number in numbers
    ]
    plain, with_cuda, stock = map(median, zip(*rounds))
    report("cuda-tidy, a new function", plain, peer)
    report("the same with a CUDA call", with_cuda, peer)
    if line:
        inside = (time_edit(tool, file, "cudaFree(0);" * number, line) for number in numbers)
        report("a CUDA call in an old function", median(inside), peer)
    report("clang-tidy, that file alone", stock, peer)


def measure(args: argparse.Namespace, scratch: Path) -> None:
    program = [str(args.build / "bin/cuda-tidy"), f"-j{args.j}", "--config={}"]
    given = ["-p", args.project, *args.paths]
    subprocess.run([*program, *given, "--no-cache", f"--export-compile-commands={scratch}"])
    entries = json.loads((scratch / "compile_commands.json").read_text())
    # clang-tidy would parse a file again for each target that shares its flags.
    distinct = {(entry["file"], *entry["arguments"]): entry for entry in entries}
    (scratch / "compile_commands.json").write_text(json.dumps(list(distinct.values())))
    files = sorted({entry["file"] for entry in entries})

    print(f"{len(files)} files, {args.j} jobs")
    print(f"{'':32}{'wall s':>8}{'ratio':>8}{'CPU s':>8}{'ratio':>8}{'peak MiB':>10}")
    stock = [args.clang_tidy, "-p", str(scratch), "--config={}"]
    peer = run_each([*stock, f"--checks={CHEAP_CHECK}"], files, args.j)
    report("clang-tidy, one cheap check", peer, peer)
    if args.plugin:
        load = f"--load={args.build / 'lib/libCudaTidyPlugin.so'}"
        both = run_each([*stock, load, f"--checks={CHEAP_CHECK},cuda-*"], files, args.j)
        report("the same with the plugin", both, peer)

    tool = [*program, *given, f"--cache-dir={scratch / 'cache'}"]
    report("cuda-tidy, cold", run(tool), peer)
    report("cuda-tidy, nothing changed", run(tool), peer)
    if args.edit:
        alone = [*stock, f"--checks={CHEAP_CHECK}", str(args.edit)]
        compare_edits(tool, alone, args.edit, args.line, peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", help="the build folder, with compile_commands.json")
    parser.add_argument("paths", nargs="*", help="only these files and folders of it")
    parser.add_argument("--build", type=Path, default=Path("build"), help="cuda-tidy's own")
    parser.add_argument("--clang-tidy", default=shutil.which("clang-tidy-22") or "clang-tidy")
    parser.add_argument("--plugin", action="store_true", help="also time the plugin")
    parser.add_argument("--edit", type=Path, help="a CUDA file to change for one run, and restore")
    parser.add_argument("--line", type=int, help="a line of that file inside a host function")
    parser.add_argument("-j", type=int, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(args, Path(scratch))


if __name__ == "__main__":
    main()
