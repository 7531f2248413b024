"""Compare the table of nvcc's options with `nvcc --help`, read from standard input."""

import re
import sys
from pathlib import Path

table = {
    long: (short, shape != "Flag")
    for long, short, shape in re.findall(
        r'OPTION\("(.+?)",\s*"(.+?)",\s*(\w+)', Path(sys.argv[1]).read_text()
    )
}
options = re.findall(r"^--(\S+) +(.*?) *\(-(\S+)\) *$", sys.stdin.read(), re.MULTILINE)
assert len(options) > 100, "cannot read the help"
wrong = [long for long, value, short in options if table.get(long) != (short, bool(value))]
sys.exit(f"missing or wrong: {wrong}" if wrong else 0)
