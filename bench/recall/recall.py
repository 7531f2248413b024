#!/usr/bin/env python3
"""Replay thread and device faults in public projects, and count those that cuda-tidy finds.

Each row of a table names a repository, a commit, and either the commit that fixed a bug or an
edit that makes one. No project is built. docs/recall.md describes the tables.

    recall.py ~/repos --only=kangaroo --tool=build/bin/cuda-tidy
"""

import argparse
import contextlib
import csv
import dataclasses
import fcntl
import glob
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SOURCE = re.compile(r"\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx|inc|inl|ipp|tpp|def)$")
STEP = re.compile(r"(?:(?P<file>[^\s:]+): )?(?P<first>\d+)(?:,(?P<last>\d+))?(?P<action>[dims].*)")
LIBRARY, LIKELY = "--library", "--confidence=likely"


class Error(Exception):
    """A fault in the input or the set-up, as opposed to a miss."""


@dataclasses.dataclass(frozen=True)
class Step:
    """One command of an edit. None adds or removes a line, so line numbers hold throughout."""

    file: str
    first: int
    last: int
    action: str
    operands: tuple[str, ...]

    def apply(self, tree: Path) -> None:
        path, where = tree / self.file, f"{self.file}:{self.first}"
        if not path.resolve().is_relative_to(tree) or not path.is_file():
            raise Error(f"the edit's file {self.file} is not among the extracted sources")
        before = path.read_bytes().decode(errors="surrogateescape").split("\n")
        target = int(self.operands[0]) if self.action == "m" else self.last
        if not (1 <= self.first <= self.last <= len(before) and 1 <= target <= len(before)):
            raise Error(f"the edit at {where} names a line that the file does not have")
        lines, span = before.copy(), slice(self.first - 1, self.last)
        if self.action == "s":
            old, new = self.operands
            lines[span] = [line.replace(old, new) for line in before[span]]
        elif self.action == "i":
            lines[span] = [f"{self.operands[0]} {line}" for line in before[span]]
        else:
            lines[span] = [""] * len(before[span])
        if self.action == "m":
            moved = [line.split("//")[0].strip() for line in before[span]]
            lines[target - 1] = " ".join([*moved, lines[target - 1]])
        if lines == before:
            raise Error(f"the edit at {where} changes nothing")
        path.write_bytes("\n".join(lines).encode(errors="surrogateescape"))


def parse_edit(script: str) -> list[Step]:
    steps: list[Step] = []
    for text in script.split(" ;; ") if script != "-" else []:
        match = STEP.fullmatch(text)
        if not match or not (match["file"] or steps):
            raise Error(f"'{text}' is no edit; one looks like 'FILE: 12d'")
        action, rest = match["action"][0], match["action"][1:]
        parts = rest[1:].split(rest[0]) if rest else []
        operands: tuple[str, ...]
        if action == "d" and not rest:
            operands = ()
        elif (action == "i" and rest.startswith(" ")) or (action == "m" and rest.isdecimal()):
            operands = (rest.strip(),)
        elif action == "s" and len(parts) == 3 and parts[0] and not parts[2]:
            operands = (parts[0], parts[1])
        else:
            raise Error(f"'{text}' is no edit; the commands are d, i TEXT, mLINE and s/OLD/NEW/")
        first, last = int(match["first"]), int(match["last"] or match["first"])
        steps.append(Step(match["file"] or steps[-1].file, first, last, action, operands))
    return steps


@dataclasses.dataclass(frozen=True)
class Row:
    name: str
    repo: str
    commit: str
    fixed: str
    edit: str
    paths: str
    folder: str
    arguments: str
    rule: str
    place: str
    packages: str
    why: str

    @property
    def is_bug(self) -> bool:
        return self.fixed != "-"

    def validate(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", self.repo):
            raise Error(f"the repository '{self.repo}' is not of the form OWNER/NAME")
        if self.is_bug == bool(parse_edit(self.edit)):
            raise Error("a row needs either a fixed commit or an edit")
        for commit in (self.commit, self.fixed) if self.is_bug else (self.commit,):
            if not re.fullmatch(r"[0-9a-f]{7,64}", commit):
                raise Error(f"'{commit}' is not the hash of a commit")
        for column, pattern in ("rule", self.rule), ("place", self.place):
            try:
                re.compile(pattern)
            except re.error as error:
                raise Error(f"the {column} is no regular expression: {error}") from None
        try:
            shlex.split(self.arguments)
        except ValueError as error:
            raise Error(f"the arguments cannot be split: {error}") from None

    def expects(self, finding: dict[str, Any]) -> bool:
        return bool(re.fullmatch(self.rule, finding["rule"])) and any(
            re.search(self.place, describe(part)) for part in (finding, *finding["notes"])
        )


def describe(part: dict[str, Any]) -> str:
    """A finding or a note, as the text that a row's place is looked for in."""
    at = part.get("location") or {}
    return f"{at.get('file')}:{at.get('line')}: {at.get('function', '')}: {part['message']}"


def read_table(path: Path) -> list[Row]:
    columns = [field.name for field in dataclasses.fields(Row)]
    with path.open(newline="", encoding="utf-8", errors="replace") as file:
        records = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    if records[:1] != [columns]:
        raise Error(f"{path}:1: the columns must be {', '.join(columns)}")
    rows: dict[str, Row] = {}
    for number, cells in enumerate(records[1:], start=2):
        if not cells:
            continue
        try:
            if len(cells) != len(columns) or not all(cells):
                raise Error(f"a row needs {len(columns)} cells between tabs, with '-' for none")
            row = Row(*cells)
            row.validate()
            if rows.setdefault(row.name, row) is not row:
                raise Error(f"an earlier row is named '{row.name}' too")
        except Error as error:
            raise Error(f"{path}:{number}: {error}") from None
    return list(rows.values())


def find_repository(repos: Path, repo: str) -> Path | None:
    owner, name = repo.split("/")
    for folder in (f"{owner}+{name}/repo", f"{owner}+{name}", repo, name, f"{name}.git"):
        for git_dir in (repos / folder / ".git", repos / folder):
            if (git_dir / "HEAD").is_file():
                return git_dir
    return None


def git(git_dir: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    run = subprocess.run(
        ["git", f"--git-dir={git_dir}", *arguments], input=stdin, capture_output=True
    )
    if run.returncode:
        raise Error(f"{git_dir}: {run.stderr.decode(errors='replace').strip()}")
    return run.stdout


def extract(git_dir: Path, commit: str, paths: list[str], tree: Path) -> None:
    """Make the sources under `paths` those of the commit, which also undoes an earlier edit.

    This reads the blobs in one batch. `git archive` would obey export-ignore, and fail on a
    large file that a partial clone lacks.
    """
    blobs: dict[Path, bytes] = {}
    for entry in git(git_dir, "ls-tree", "-rz", commit, "--", *paths).split(b"\0")[:-1]:
        header, name = entry.split(b"\t", 1)
        path = Path(os.fsdecode(name))
        if header.startswith(b"100") and SOURCE.search(path.name) and ".." not in path.parts:
            blobs[tree / path] = header.split()[2]
    if not blobs:
        raise Error(f"{commit} has no sources under {' '.join(paths)}")
    batch = git(git_dir, "cat-file", "--batch", stdin=b"\n".join([*blobs.values(), b""]))
    offset = 0
    for path in blobs:
        start = batch.index(b"\n", offset) + 1
        size = batch[offset:start].split()[-1]
        if size == b"missing":
            offset = start
            continue
        offset = start + int(size) + 1
        contents = batch[start:offset - 1]
        if not path.is_file() or path.read_bytes() != contents:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)


def expand(word: str, folder: Path) -> list[str]:
    """Replace $STAND_INS, and expand {a,b} and * in the names of files as a shell would."""
    if word.startswith(("-", "$STAND_INS")):
        return [word.replace("$STAND_INS", str(HERE / "stand-ins"))]
    if braces := re.search(r"\{([^{}]*)\}", word):
        head, tail = word[:braces.start()], word[braces.end():]
        words = [head + part + tail for part in braces[1].split(",")]
        return [name for each in words for name in expand(each, folder)]
    return sorted(glob.glob(word, root_dir=folder)) or [word]


@dataclasses.dataclass
class Run:
    expected: int
    others: int
    summary: str


class Benchmark:
    def __init__(self, tool: str, repos: dict[str, Path], work: Path, jobs: int | None) -> None:
        self.repos, self.work = repos, work
        self.tool = [tool, f"--cache-dir={work / 'cache'}", *([f"-j{jobs}"] if jobs else [])]
        usage = subprocess.run([tool, "--help"], capture_output=True).stdout
        self.knows_likely = b"--confidence" in usage

    def attempts(self, row: Row) -> list[list[str]]:
        """The options to try, in turn. An edited program has its own threads, so no --library."""
        certain: list[list[str]] = [[], [LIBRARY]] if row.is_bug else [[]]
        return certain + [[*options, LIKELY] for options in certain if self.knows_likely]

    @contextlib.contextmanager
    def sources(self, row: Row, faulty: bool) -> Iterator[Path]:
        """The folder to run in. Rows of one commit share a tree, and so the tool's cache."""
        commit = row.fixed if row.is_bug and not faulty else row.commit
        tree = self.work / f"{row.repo.replace('/', '+')}-{commit}"
        with open(f"{tree}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # An edit by a row with other paths must not outlast it.
            edited = Path(f"{tree}.edited")
            stale = edited.read_text().split() if edited.exists() else []
            extract(self.repos[row.repo], commit, row.paths.split() + stale, tree)
            edited.write_text("")
            for step in parse_edit(row.edit) if faulty else []:
                step.apply(tree)
                edited.write_text(f"{edited.read_text()} {step.file}")
            if not (tree / row.folder).is_dir():
                raise Error(f"the folder {row.folder} is not among the extracted sources")
            yield tree / row.folder

    def command(self, row: Row, folder: Path, options: list[str]) -> list[str]:
        words = [each for word in shlex.split(row.arguments) for each in expand(word, folder)]
        return [*self.tool, *options, *words]

    def check(self, row: Row, faulty: bool, options: list[str]) -> Run:
        with self.sources(row, faulty) as folder:
            command = self.command(row, folder, ["--format=json", *options])
            run = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, errors="replace"
            )
        summary = (run.stderr.strip().splitlines() or ["no message"])[-1]
        try:
            findings = json.loads(run.stdout)["findings"]
            expected = sum(row.expects(finding) for finding in findings)
        except (ValueError, LookupError, TypeError):
            raise Error(f"the tool gave no report (status {run.returncode}): {summary}") from None
        return Run(expected, len(findings) - expected, summary.removeprefix("cuda-tidy: "))

    def judge(self, row: Row) -> tuple[str | None, str]:
        """How the fault was found, if it was, and a line that says so."""
        misses = []
        for options in self.attempts(row):
            run = self.check(row, True, options)
            if not run.expected:
                misses.append(run)
                continue
            how = f"with {' '.join(options)}" if options else "by default"
            if self.check(row, False, options).expected:
                return None, f"missed (reported {how}, but also without the fault)"
            return how, f"found {how} ({run.expected} expected, {run.others} other)"
        return None, f"missed ({misses[0].summary})"

    def print_command(self, row: Row) -> None:
        with self.sources(row, faulty=True) as folder:
            print(f"# {row.name}: {row.why}")
            print(f"cd {shlex.quote(str(folder))} && {shlex.join(self.command(row, folder, []))}")


def absent_packages(rows: list[Row]) -> list[str]:
    """Without dpkg nothing is known, and a lacking header shows as a partly analysed file."""
    if not shutil.which("dpkg-query"):
        return []
    names = sorted({name for row in rows for name in row.packages.split()} - {"-"})
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", "--"]
    return [
        name
        for name in names
        if b"installed" not in subprocess.run([*query, name], capture_output=True).stdout.split()
    ]


def measure(benchmark: Benchmark, rows: list[Row], named: bool) -> int:
    found: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    errors = 0
    for number, row in enumerate(rows, start=1):
        start = time.monotonic()
        try:
            how, text = benchmark.judge(row)
        except Error as error:
            how, text = None, f"error: {error}"
            errors += 1
        if how:
            found[row.is_bug][how] += 1
        label = row.name if named else f"row {number}"
        print(f"{label}: {text}, {time.monotonic() - start:.0f} s", flush=True)
    for is_bug, ways in found.items():
        total = sum(row.is_bug == is_bug for row in rows)
        detail = "".join(f", {count} {how}" for how, count in sorted(ways.items()))
        print(f"{'bugs' if is_bug else 'edits'}: {ways.total()} of {total} found{detail}")
    if errors:
        raise Error(f"{errors} of {len(rows)} rows could not be run")
    return 0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("repos", type=Path, help="holds each repository as NAME, OWNER/NAME or OWNER+NAME/repo")
    add("--set", choices=("tuning", "held-out"), default="tuning", help="default: tuning")
    add("--table", type=Path, help="a table of your own, in place of a set")
    add("--only", default="", metavar="TEXT", help="only the rows whose names hold this")
    add("--names", action="store_true", help="name the held-out rows, which are numbered otherwise")
    add("--work", type=Path, help="keeps the sources and the cache (default: a temporary folder)")
    add("--tool", default=str(HERE.parents[1] / "build/bin/cuda-tidy"), help="default: %(default)s")
    add("-j", type=int, dest="jobs", metavar="N", help="passed to cuda-tidy")
    add("--print-command", action="store_true", help="prepare one row, and print its command")
    args = parser.parse_args()
    if args.print_command and not args.work:
        parser.error("--print-command needs --work, to leave the sources in")
    return args


def run(args: argparse.Namespace) -> int:
    table = args.table or HERE / f"{args.set}.tsv"
    rows = [row for row in read_table(table) if args.only in row.name]
    rows = [row for row in rows if row.name == args.only] or rows
    if not rows:
        raise Error(f"{table} has no row whose name holds '{args.only}'")
    if args.print_command and len(rows) > 1:
        raise Error(f"--print-command takes one row, not {len(rows)}; choose it with --only")
    if not (tool := shutil.which(args.tool)):
        raise Error(f"{args.tool} is no program; build cuda-tidy, or name it with --tool")
    if not args.repos.is_dir():
        raise Error(f"{args.repos} is no folder")
    repos = {
        row.repo: git_dir for row in rows if (git_dir := find_repository(args.repos, row.repo))
    }
    if absent := sorted({row.repo for row in rows} - repos.keys()):
        raise Error(f"clone these from GitHub into {args.repos}: {' '.join(absent)}")
    if absent := absent_packages(rows):
        raise Error(f"install these packages: {' '.join(absent)}")

    with tempfile.TemporaryDirectory() as temporary:
        work = (args.work or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        benchmark = Benchmark(os.path.abspath(tool), repos, work, args.jobs)
        if args.print_command:
            benchmark.print_command(rows[0])
            return 0
        return measure(benchmark, rows, named=args.names or args.set != "held-out")


def main() -> int:
    try:
        return run(parse_arguments())
    except (Error, OSError) as error:
        print(f"recall.py: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
