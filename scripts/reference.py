#!/usr/bin/env python3
"""Usage: reference.py DIRECTORY

Builds the Doxygen reference in DIRECTORY/html. Doxygen cannot follow a stamp, so it is given
headers that the preprocessor has stamped, cut down to the names in the list of the public surface.
"""
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ROOT / "include/firkin"
SURFACE = (ROOT / "tests/api/surface.txt").read_text()
PUBLIC = set(re.findall(r"^(?:function|type|macro) (\w+)", SURFACE, re.M))
MEMBERS = set(re.findall(r"^member (\w+)\.(\w+)", SURFACE, re.M))
TOKEN = re.compile(
    r'//.*|/\*(?s:.*?)\*/|^#.*|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'|\w+|(?s:.)', re.M)
NOISE = re.compile(r"__attribute__\(\((?:[^()]|\([^()]*\))*\)\) ?|static inline ")


def preprocessed() -> dict[str, str]:
    """The text that each public header brings in, apart from that of other public headers."""
    output = subprocess.check_output(
        ["cc", "-std=c11", "-E", "-C", "-dD", "-DNDEBUG", "-DFK_PORTABLE", f"-I{ROOT}/include",
         str(ROOT / "tests/api/everything.c")], text=True)
    texts: dict[str, str] = defaultdict(str)
    stack = [str(HEADERS / "world.h")]  # The file itself adds only the verbs of a component.
    for line in output.splitlines(keepends=True):
        if marker := re.match(r'# \d+ "(.*)"( [12])?', line):
            if marker[2] == " 1":
                stack.append(marker[1])
            elif marker[2] == " 2":
                stack.pop()
            if not marker[2]:
                continue
            line = "\n"
        if stack[-1].startswith(str(HEADERS)):
            owner = next(path for path in map(Path, reversed(stack)) if path.parent == HEADERS)
            texts[owner.name] += line
    return texts


def declarations(text: str) -> Iterator[tuple[str, str]]:
    """Each with its documentation, and without the body of a function."""
    comment = code = ""
    depth = 0
    for token in TOKEN.findall(text):
        if not code and (token.isspace() or token.startswith(("//", "/*", "#"))):
            if token.startswith("///") and not token.startswith("///<"):
                comment += token + "\n"
            elif token.startswith("#"):
                yield comment, token
                comment = ""
            continue
        code += token
        depth += {"{": 1, "}": -1}.get(token, 0)
        is_function = token == "}" and code.startswith("static inline")
        if depth == 0 and (token == ";" or is_function):
            yield comment, code.split("{")[0].rstrip() + ";" if is_function else code
            comment = code = ""


def name_of(code: str) -> str:
    found = (re.match(r"#define (\w+)", code) or re.match(r"typedef[^{]*?\(\*(\w+)\)", code)
             or re.match(r"(?s)typedef.*?(\w+);$", code) or re.search(r"(\w+) *\(", code))
    return found[1] if found else ""


def without_private_members(code: str) -> str:
    struct = re.match(r"(?s)typedef struct (\w+) \{(.*)\}", code)
    if not struct:
        return code
    members = re.findall(r"(?:\s*//.*)*[^;]*;(?: *///<.*)?", struct[2])
    public = [member for member in members
              if any((struct[1], word) in MEMBERS
                     for word in re.findall(r"(\w+) ?[;,[)]", re.sub("//.*", "", member)))]
    return f"typedef struct {struct[1]} {{{''.join(public)}\n}} {struct[1]};"


def public_part(header: str, text: str) -> str:
    about = re.match(r"(///.*\n)+", (HEADERS / header).read_text())
    parts = [about[0] if about else "/// @file\n"]
    for comment, code in declarations(text):
        code = re.sub(r"\b_Bool\b\s*", "bool ", NOISE.sub("", code))
        code = re.sub(r"\b[A-Z_]+_(key|value)_type\b(?!;)", lambda name: name[1].upper(), code)
        if name_of(code.strip()) in PUBLIC:
            parts.append(comment + without_private_members(code.strip()) + "\n")
    return "\n".join(parts)


def main(directory: Path) -> None:
    for made in ("firkin", "html"):
        shutil.rmtree(directory / made, ignore_errors=True)
    stamped = directory / "firkin"
    stamped.mkdir(parents=True)
    for header, text in preprocessed().items():
        (stamped / header).write_text(public_part(header, text))
    for plain in (HEADERS / "enet.h", HEADERS / "owned.hpp", ROOT / "compat/table.h",
                  ROOT / "scripts/reference.dox"):
        shutil.copy(plain, stamped)
    subprocess.run(["doxygen", str(ROOT / "scripts/Doxyfile")], cwd=directory, check=True)

    described = re.findall(r"<name>(\w+)</name>", (directory / "names.tag").read_text())
    if missing := PUBLIC.difference(described):
        sys.exit(f"The reference lacks {', '.join(sorted(missing))}")
    print(f"Open {directory}/html/index.html")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
