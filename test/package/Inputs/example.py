"""example.py PAGE HEADING [N]: prints the Nth code block after a heading of a Markdown page."""

import re
import sys
from pathlib import Path

page, heading, *number = sys.argv[1:]
_, rest = re.split(rf"^#+ {re.escape(heading)}$", Path(page).read_text(), flags=re.M)
blocks = re.findall(r"^```\w*\n(.*?)^```$", rest, flags=re.M | re.S)
print(blocks[int(number[0]) - 1 if number else 0], end="")
