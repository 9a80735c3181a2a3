"""Copies a compile database for clang-tidy, with one command a file and no flags of GCC's own."""

import json
import sys
from pathlib import Path

# A file that is compiled for every instruction set is checked for the last, the widest.
commands = {entry["file"]: entry for entry in json.loads(Path(sys.argv[1]).read_text())}
for entry in commands.values():
    entry["command"] = (
        entry["command"].replace("-fno-tree-loop-vectorize", "").replace("-Werror", "")
    )
    # Templates that a file never uses stay unread: those of VTK and CGAL take most of the time.
    if entry["file"].endswith(".cxx"):
        entry["command"] += " -fdelayed-template-parsing"
target = Path(sys.argv[2])
target.parent.mkdir(exist_ok=True)
target.write_text(json.dumps(list(commands.values())))
