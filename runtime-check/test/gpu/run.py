#!/usr/bin/env python3
"""Run the checker on a real GPU. Exits 77 if there is none."""

import argparse
import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

INPUTS = Path(__file__).resolve().parent / "Inputs"
SOURCES = ["Main.cu", "Values.cu", "Races.cu", "Pointers.cu", "Measured.cu", "Streams.cu",
           "Resources.cu", "Polling.cu"]
RULE = re.compile(r"warning: .*\[(cuda-[a-z-]+)\]$", re.MULTILINE)
BUILDS = {
    "plain": ["-arch=native"],
    "separate": ["-arch=native", "-O2", "-rdc=true", "-cudart=shared"],
    "debug": ["-arch=native", "-G"],
    "compiled-at-run-time": ["-arch=compute_75", "-O2"],
}
# The limit that docs/runtime-model.md states: a sleep in optimised code.
MISSED = {("separate", "sleepInPlaceOfWait"), ("compiled-at-run-time", "sleepInPlaceOfWait")}
# With -G, the tests of a kernel's arguments are not decided.
SKIPPED = {("debug", "tableForEachStream")}


def has_gpu() -> bool:
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


def uses_pageable_memory() -> bool:
    answer, pageable_memory_access = ctypes.c_int(), 88
    driver = ctypes.CDLL("libcuda.so.1")
    driver.cuDeviceGetAttribute(ctypes.byref(answer), pageable_memory_access, 0)
    return answer.value != 0


def run(*command, **variables) -> tuple[int, str]:
    done = subprocess.run(
        [str(word) for word in command], env={**os.environ, **variables}, timeout=180,
        text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, cwd=INPUTS,
    )
    return done.returncode, done.stdout


class Suite:
    def __init__(self, build: Path, folder: Path, traces: Path | None):
        self.launcher = build / "bin/cuda-tidy-run"
        self.libraries = build / "lib"
        self.folder = folder
        self.traces = traces

    def compile(self, name, *flags):
        status, output = run("nvcc", "-std=c++17", "-w", "-g", "-o", self.folder / name, *flags)
        assert status == 0, output
        return self.folder / name

    def compile_scenarios(self, name, flags):
        return self.compile(name, "-Xcompiler=-fopenmp", "-lcuda", *flags, *SOURCES)

    def check(self, *words, options=(), **variables):
        return run(self.launcher, *options, "--", self.folder / "plain", *words, **variables)

    def scenario(self, build, name, form, expected):
        trace = self.folder / f"{name}.{form}.jsonl"
        record = [f"--record={trace}"] if self.traces and build == "plain" else []
        status, output = run(self.launcher, *record, "--", self.folder / build, name, form)
        rule, _, mark = expected.partition(",")
        if (build, name) in MISSED and form == "faulty":
            assert set(RULE.findall(output)) <= {rule}, output
            return
        assert set(RULE.findall(output)) == ({rule} if rule else set()), output
        assert status == (66 if rule else 0), output
        assert f"({mark})" in output or not mark, output
        assert not rule or re.search(r"\.cuh?:\d+: (warning|note)", output), output
        if record:
            text = trace.read_text().replace(f"{INPUTS}/", "").replace(f"{self.folder}/", "")
            (self.traces / f"{name}.{expected or 'clean'}.jsonl").write_text(text)

    def test_results_and_error_state_are_unchanged(self):
        for form in ("faulty", "fixed"):
            native = run(self.folder / "plain", "overrun", form)
            log = f"--log-file={self.folder}/%p.log"
            status, output = self.check("overrun", form, options=[log, "--error-exitcode=0"])
            assert (status, output.replace("cuda-tidy-run: 1 finding\n", "")) == native, output

    def test_findings_survive_a_crash(self):
        report = self.folder / "crash.json"
        status, output = self.check(
            "overrun", "faulty", "crash", options=["--format=json", f"--output={report}"]
        )
        assert status == 66 and len(json.loads(report.read_text())["findings"]) == 1, output

    def test_per_thread_model(self):
        _, output = self.check("freeBeforeUse", "fixed", options=["--context-model=per-thread"])
        assert RULE.findall(output) == ["cuda-cross-context-pointer"], output

    def test_wrong_architecture(self):
        # Machine code runs only on its own major version.
        major = run("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")[1][0]
        other = 75 if major == "8" else 80
        flag = f"-gencode=arch=compute_{other},code=sm_{other}"
        program = self.compile_scenarios("foreign", [flag])
        status, output = run(self.launcher, "--", program, "overrun", "fixed")
        assert status == 1 and "architecture" in output and not RULE.findall(output), output

    def test_extern_needs_separate_compilation(self):
        for flag, rules in (("-rdc=false", ["cuda-symbol-instance"]), ("-rdc=true", [])):
            program = self.compile("extern", flag, "-lcuda", "Main.cu", "Values.cu", "Extern.cu")
            _, output = run(self.launcher, "--", program, "writeExtern", "faulty")
            assert RULE.findall(output) == rules, output

    def test_stripped_program(self):
        program = shutil.copy(self.folder / "plain", self.folder / "stripped")
        run("strip", program)
        status, output = run(self.launcher, "--", program, "uploadOnAnotherStream", "faulty")
        assert status == 66 and "is stripped" in output and "'Gain'" in output, output

    def test_findings_of_unfinished_kernels_survive_an_abort(self):
        status, output = self.check("pointerInDeviceMemory", "faulty", "crash")
        assert status == 66 and RULE.findall(output) == ["cuda-thread-shared-pointer"], output

    def test_estimates_without_measuring(self):
        for name, status in (("rowForEachThread", 66), ("parallelBranches", 66),
                             ("hostFunctionThatNobodyAwaits", 66), ("pointerInDeviceMemory", 0)):
            result = self.check(name, "faulty", options=["--measure=off"])
            assert result[0] == status, result

    def virtual_devices(self, runtime):
        program = self.compile(f"devices-{runtime}", "Devices.cu", "-arch=native", "-lcuda",
                               f"-cudart={runtime}")
        for form, option, rules in (
            ("peers", "--measure=auto", []), ("peers", "--measure=off", []),
            ("strangers", "--virtual-peer-access=off", []),
            ("symbol", "--measure=auto", ["cuda-symbol-instance"]),
            ("pointer", "--measure=auto", ["cuda-cross-context-pointer"]),
            ("stream", "--measure=auto", ["cuda-cross-context-handle"]),
        ):
            status, output = run(self.launcher, "--virtual-devices=2", option, "--", program, form)
            assert (status, RULE.findall(output)) == (66 if rules else 0, rules), (form, output)

    def test_virtual_devices_with_the_static_runtime(self):
        self.virtual_devices("static")

    def test_virtual_devices_with_the_shared_runtime(self):
        self.virtual_devices("shared")

    def test_cufft_beside_other_threads(self):
        program = self.compile("plans", "Plans.cu", "-arch=native", "-lcuda", "-lcufft")
        status, output = run(self.launcher, "--", program)
        assert status == 0 and "all right" in output, output

    def test_no_gpu(self):
        status, output = self.check("kernelReadsAnotherSymbol", "fixed", CUDA_VISIBLE_DEVICES="")
        assert status == 2 and "no usable GPU" in output, output

    def test_no_cupti(self):
        status, output = self.check("overrun", "fixed", options=["--cupti=/missing.so"])
        assert status == 2 and "cannot load CUPTI" in output, output

    def test_another_subscriber(self):
        other = self.compile("other.so", "-shared", "-Xcompiler=-fPIC", "Subscriber.cpp", "-lcupti")
        status, output = self.check("overrun", "fixed", LD_PRELOAD=str(other))
        assert status == 2 and "another subscriber" in output, output

    def test_linked_with_google_test(self):
        program = self.compile(
            "linked", "Linked.cu", "-arch=native", "-I../../../include", f"-L{self.libraries}",
            "-lcudatidy_rt", f"-Xlinker=-rpath,{self.libraries}", "-lgtest_main", "-lgtest",
        )
        status, output = run(program)
        assert status == 66 and "[  FAILED  ] Linked.Faulty" in output, output
        assert "[       OK ] Linked.Expected" in output, output
        assert run(program, "--gtest_filter=*Expected")[0] == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--traces", type=Path, help="record the scenarios into this folder")
    parser.add_argument("--only", default="", help="run the tests whose name matches this")
    args = parser.parse_args()
    if not has_gpu():
        print("skipped: no GPU")
        return 77

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        suite = Suite(args.build.resolve(), Path(folder), args.traces and args.traces.resolve())
        list(pool.map(suite.compile_scenarios, BUILDS, BUILDS.values()))
        tests = {name: (getattr(suite, name),) for name in dir(suite) if name.startswith("test_")}
        for line in run(suite.folder / "plain")[1].splitlines():
            name, _, expected = line.partition(" ")
            if name.startswith("pageable") and uses_pageable_memory():
                expected = ""
            for build in (build for build in BUILDS if (build, name) not in SKIPPED):
                tests[f"{build}/{name}/fixed"] = (suite.scenario, build, name, "fixed", "")
                if expected:
                    tests[f"{build}/{name}/faulty"] = (
                        suite.scenario, build, name, "faulty", expected
                    )
        results = {n: pool.submit(*t) for n, t in tests.items() if re.search(args.only, n)}
        failures = 0
        for name, result in results.items():
            error = result.exception()
            failures += error is not None
            print(f"FAIL {name}: {error}" if error else f"PASS {name}", flush=True)
    print(f"{len(results) - failures} of {len(results)} GPU tests passed")
    return 1 if failures or not results else 0


if __name__ == "__main__":
    sys.exit(main())
