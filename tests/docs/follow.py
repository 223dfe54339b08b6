#!/usr/bin/env python3
"""Usage: follow.py BUILD_DIRECTORY

Does what a reader of each page would, in an empty folder: saves the listings, types the commands
of the console blocks, and builds the other programs, which say what they print in comments.
What a page quotes from an example must be there.
"""
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pages import PAGES, ROOT, Block, blocks_of

COMPILERS = {"c": "cc -std=c11 -xc", "cpp": "c++ -std=c++17 -xc++"}
# These lines depend on the machine.
VARIABLE = re.compile(r"^(simd:|server time per tick|Made the certificate).*", re.M)


def expect(folder: Path, command: str, wanted: str) -> None:
    result = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            env={**os.environ, "LC_ALL": "C"})
    agrees = VARIABLE.sub(r"\1", result.stdout) == VARIABLE.sub(r"\1", wanted)
    if not agrees or result.returncode != (1 if " diff " in command else 0):
        raise ValueError(f"`{command}` ends with {result.returncode}, after:\n{result.stdout}")


def follow(folder: Path, block: Block) -> None:
    if name := block.file_name():
        (folder / name).write_text(block.text)
        if block.is_program():
            expect(folder, f"cc -std=c11 -Wall -Wextra -fsyntax-only -Ifirkin/include {name}", "")
    elif name := block.quoted_file():
        for paragraph in block.text.split("\n", 1)[1].split("\n\n"):
            if paragraph not in (ROOT / name).read_text():
                raise ValueError(f"{name} lacks this:\n{paragraph}")
    elif block.is_program():
        (folder / "program").write_text(block.text)
        libraries = "firkin/compat/table.c" if "table.h" in block.text else "build/libfirkin.a"
        expect(folder, f"{COMPILERS[block.language]} -Wall -Wextra -Ifirkin/include "
               f"-Ifirkin/compat program -xnone {libraries} && ./a.out",
               "".join(re.findall(r"// prints: (.*\n)", block.text)))
    elif block.language == "console":
        for step in re.split(r"^\$ ", block.text, flags=re.M)[1:]:
            command, wanted = step.split("\n", 1)
            if command.startswith("cat "):
                (folder / command[4:]).write_text(wanted)
            else:
                expect(folder, command, wanted)


def main(build: Path) -> int:
    failures = 0
    for page in PAGES:
        with TemporaryDirectory() as temporary:
            folder = Path(temporary)
            (folder / "firkin").mkdir()
            for part in ("include", "compat", "examples", "tools"):
                (folder / "firkin" / part).symlink_to(ROOT / part)
            for link in ("build", "firkin/build"):
                (folder / link).symlink_to(build)
            for block in blocks_of(page):
                try:
                    follow(folder, block)
                except ValueError as error:
                    print(f"{page}:{block.line}: {error}")
                    failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
