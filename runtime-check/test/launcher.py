"""Tests the launcher and the library without a GPU. Takes cuda-tidy-run and the fakes' folder."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

LAUNCHER, FAKES = sys.argv[1], Path(sys.argv[2])
PROGRAM, SUITE = FAKES / "FakeProgram", FAKES / "FakeSuite"
CUPTI = f"--cupti={FAKES}/libcupti_fake.so"


class Launcher(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def execute(self, status, *command, **variables):
        done = subprocess.run(
            command, env={**os.environ, **variables}, cwd=self.folder, timeout=120, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def check(self, status, actions, *options, **variables):
        return self.execute(
            status, LAUNCHER, CUPTI, *options, "--", PROGRAM, *actions.split(), **variables
        )

    def test_exit_status(self):
        self.assertEqual(self.check(0, "clean say"), "reached\n")
        self.check(7, "clean fail")
        self.check(-signal.SIGABRT, "clean crash")
        self.check(66, "string fail")
        self.check(3, "string", CUDA_TIDY_OPTIONS="--error-exitcode=3")
        self.check(0, "string", "--error-exitcode=0")
        self.assertIn("cannot run", self.execute(127, LAUNCHER, "--", "./missing"))

    def test_race_report(self):
        output = self.check(66, "split")
        self.assertRegex(
            output.splitlines()[0],
            r"FakeProgram\.cpp:\d+: warning: .*'Gain'.*\(predicted\).* \[cuda-symbol-race\]$",
        )
        self.assertRegex(output, r"#\d+ main .*FakeProgram\.cpp:\d+")
        self.assertIn("thread T1 was created here", output)
        self.assertIn("thread T0, the legacy default stream", output)

    def test_host_primitives_order_threads(self):
        for action in ("join", "mutex", "semaphore", "promise", "openmp"):
            with self.subTest(action):
                self.check(0, action, "--predict=all")

    def test_atomics_pass_and_cudas_own_locks_order_nothing(self):
        self.check(0, "atomics")
        self.check(66, "atomics", "--predict=all")

    def test_one_report_for_each_site(self):
        self.assertEqual(len(re.findall("warning", self.check(66, "string string invalid"))), 2)

    def test_halt_on_error(self):
        self.assertNotIn("reached", self.check(66, "string say", "--halt-on-error"))

    def test_checks_and_suppressions(self):
        self.check(0, "string", "--checks=-cuda-string-*")
        (self.folder / "my list").write_text("cuda-string-symbol: FakeProgram.cpp\n")
        self.check(0, "string", "--suppressions=my list")
        self.check(66, "invalid", "--suppressions=my list")
        self.assertIn("cannot read", self.check(2, "say", "--suppressions=missing"))

    def test_findings_survive_a_crash(self):
        self.check(66, "split crash", "--format=json", "--output=out.json")
        finding = json.loads((self.folder / "out.json").read_text())["findings"][0]
        self.assertEqual(finding["properties"], {"race": "predicted"})

    def test_child_processes_share_one_report_and_have_a_log_each(self):
        script = f"cd /; '{PROGRAM}' string; '{PROGRAM}' string; '{PROGRAM}' fork invalid; true"
        self.execute(66, LAUNCHER, CUPTI, "--format=sarif", "--output=out.sarif",
                     "--log-file=%p.log", "--", "sh", "-c", script)
        results = json.loads((self.folder / "out.sarif").read_text())["runs"][0]["results"]
        self.assertEqual([r["ruleId"] for r in results],
                         ["cuda-string-symbol", "cuda-invalid-symbol"])
        self.assertEqual(len(list(self.folder.glob("*.log"))), 3)

    def test_unchecked_runs_never_pass(self):
        self.assertIn("no CUDA call", self.execute(2, LAUNCHER, "--", "true"))
        self.execute(0, LAUNCHER, "--allow-no-cuda", "--", "true")
        self.assertIn("no usable GPU", self.check(2, "clean", "--allow-no-cuda", FAKE_NO_GPU="1"))
        self.assertIn("another subscriber", self.check(2, "clean", FAKE_PROFILER="1"))
        self.assertIn("cannot load CUPTI", self.check(2, "clean", "--cupti=missing.so"))
        self.assertIn("another tool", self.check(2, "clean", CUDA_INJECTION64_PATH="/other.so"))
        self.assertIn("cannot write", self.check(2, "clean", "--output=missing/out.txt"))

    def test_signals_reach_the_program(self):
        script = "trap 'exit 5' TERM; kill -TERM $PPID; while :; do sleep 0.1; done"
        self.execute(5, LAUNCHER, "--allow-no-cuda", "--", "sh", "-c", script)

    def test_replay_gives_the_same_report(self):
        live = self.check(66, "split", "--record=trace")
        self.assertEqual(self.execute(66, LAUNCHER, "--replay=trace"), live)

    def test_library_with_google_test(self):
        options = {"CUDA_TIDY_OPTIONS": f"'{CUPTI}' --predict=all"}
        for launcher in ([], [LAUNCHER, "--"]):
            output = self.execute(66, *launcher, SUITE, **options)
            self.assertEqual(set(re.findall(r"FAILED  \] Linked\.(\w+)", output)), {"Faulty"})
            self.assertIn("cuda-tidy-run: 1 finding\n", output)
            self.execute(0, *launcher, SUITE, "--gtest_filter=-*.Faulty", **options)
        self.execute(0, SUITE, "--gtest_list_tests")
        self.assertIn("no CUDA call", self.execute(2, SUITE, "--gtest_filter=None"))


unittest.main(argv=sys.argv[:1])
