#!/usr/bin/env python3
"""Time CUDA loops natively, under an empty CUPTI subscriber, the checker and compute-sanitizer."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def output_of(*command: object) -> str:
    """Fails if the command does, so a finding ends the benchmark."""
    return subprocess.run(
        [str(word) for word in command], check=True, text=True, stdout=subprocess.PIPE
    ).stdout


def measure(command: list[object], rounds: int) -> tuple[float, str, int]:
    """Microseconds for each round, the result, and the growth of memory in KiB."""
    lines = output_of(*command, rounds).splitlines()
    seconds, result, growth = next(x for x in lines if not x.startswith("=")).split()
    return float(seconds) * 1e6 / rounds, result, int(growth)


def compare(
    program: list[object], rounds: int, tools: list[list[object]], runs: int
) -> list[float]:
    """The median time under each tool. They take turns, so that drift hits all alike."""
    samples = [[measure(tool + program, rounds) for tool in tools] for _ in range(runs)]
    if len({result for sample in samples for _, result, _ in sample}) != 1:
        sys.exit(f"the results differ: {samples}")
    return [statistics.median(time for time, _, _ in column) for column in zip(*samples)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--runs", type=int, default=5, help="runs for each median")
    parser.add_argument("--skip", nargs="*", default=[], choices=["torch", "sanitizer", "memory"])
    args = parser.parse_args()
    print(output_of("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"),
          f"{os.cpu_count()} cores\n", sep="")

    with tempfile.TemporaryDirectory() as folder:
        loops, empty = f"{folder}/loops", f"{folder}/empty.so"
        output_of("nvcc", "-O2", "-g", "-arch=native", HERE / "Loops.cu", "-o", loops)
        output_of("nvcc", "-O2", "-shared", "-Xcompiler=-fPIC", HERE / "EmptySubscriber.cpp",
                  "-lcupti", "-o", empty)
        checker: list[object] = [args.build / "bin/cuda-tidy-run", "--"]
        tools: list[list[object]] = [[], ["env", f"CUDA_INJECTION64_PATH={empty}"], checker]
        workloads: list[tuple[str, list[object], int]] = [
            ("Tiny launches", [loops, "launch", 1], 100_000),
            ("Tiny launches, 8 threads", [loops, "launch", 8], 100_000),
            ("Upload and launch", [loops, "upload", 1], 40_000),
            ("Upload and launch, 8 threads", [loops, "upload", 8], 40_000),
            ("Launch, download and wait", [loops, "fetch", 1], 20_000),
            ("Own mutexes, 8 threads", [loops, "lock", 8], 80_000_000),
            ("Large memory-bound kernel", [loops, "stream", 1], 500),
        ]
        if "torch" not in args.skip:
            workloads.append(("PyTorch training step", [sys.executable, HERE / "train.py"], 500))

        print("| Loop | Native | Empty subscriber | cuda-tidy-run | compute-sanitizer |")
        print("|---|---|---|---|---|")
        for name, program, rounds in workloads:
            native, *others = compare(program, rounds, tools, args.runs)
            if "sanitizer" not in args.skip:
                others.append(measure(["compute-sanitizer", *program], rounds // 10)[0])
            ratios = " | ".join(f"{time / native:.2f}×" for time in others)
            print(f"| {name} | {native:.4g} µs | {ratios} |", flush=True)
        if "memory" not in args.skip:
            growth = measure([*checker, loops, "churn", 1], 1_000_000)[2]
            print(f"\nResident memory grew by {growth} KiB over ten million calls.")


if __name__ == "__main__":
    main()
