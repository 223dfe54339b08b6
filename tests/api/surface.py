#!/usr/bin/env python3
"""Usage: surface.py [write]

Compares the public names, as clang sees them, with surface.txt. `write` rewrites that list, and is
for additions: a line that goes away is a break for some program.
"""
import json
import re
import subprocess
import sys
from itertools import takewhile
from pathlib import Path
from typing import Any, Iterator

Node = dict[str, Any]
HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
HEADERS = ROOT / "include/firkin"


def clang(*arguments: str) -> str:
    command = ["clang", "-std=c11", "-DFK_PORTABLE", f"-I{ROOT}/include", *arguments]
    command += ["-include", "firkin/enet.h", "-include", f"{ROOT}/compat/table.h"]
    return subprocess.check_output([*command, str(HERE / "everything.c")], text=True)


def is_public(path: str) -> bool:
    """A stamp's types are made in detail/, and nothing that users call is."""
    is_stamp = path.startswith(f"{HEADERS}/detail/stamp_")
    return is_stamp or Path(path).parent in (HEADERS, HEADERS / "verbs", ROOT / "compat", HERE)


class Places:
    """Fills in the locations, of which clang gives only what differs from the one before."""

    def __init__(self) -> None:
        self.file = ""
        self.line = 0

    def complete(self, node: Node) -> Node:
        if "offset" in node and "tokLen" in node:
            self.file = node.setdefault("file", self.file)
            self.line = node.setdefault("line", self.line)
        return node


def place_of(node: Node) -> tuple[str, int]:
    start = node["range"]["begin"]
    place = start.get("expansionLoc", start)
    return place.get("file", ""), place.get("line", 0)


def comment_above(path: str, line: int) -> str:
    above = reversed(Path(path).read_text().splitlines()[: line - 1])
    return "\n".join(takewhile(lambda text: text.startswith("//"), above))


def is_marked_private(path: str, line: int) -> bool:
    return "// Private" in comment_above(path, line)


def members(record: Node) -> Iterator[str]:
    """In order, since programs initialise them by position. A comment ends the public ones."""
    path, start = place_of(record)
    lines = Path(path).read_text().splitlines()
    about = comment_above(path, start)
    fields = [field for field in record.get("inner", []) if field["kind"] == "FieldDecl"]
    for number, field in enumerate(fields):
        field_path, line = place_of(field)
        is_excepted = f"Apart from `{field.get('name')}`" in about
        if "private" in about and not is_excepted:
            continue
        if field_path == path and "private" in "".join(lines[start:line]):
            return
        if "name" in field:
            yield f"member {record['name']}.{field['name']} {number}: {field['type']['qualType']}"


def enumerators(enum: Node) -> Iterator[str]:
    value = -1
    for constant in enum["inner"]:
        if constant["kind"] != "EnumConstantDecl":
            continue
        given = re.search(r'"value": "(-?\d+)"', json.dumps(constant.get("inner", "")))
        value = int(given.group(1)) if given else value + 1
        yield f"enum {constant['name']} = {value}"


def declarations() -> Iterator[str]:
    dump = clang("-fsyntax-only", "-Xclang", "-ast-dump=json")
    for node in json.loads(dump, object_hook=Places().complete)["inner"]:
        path, line = place_of(node)
        name = node.get("name", "")
        if node.get("isImplicit") or not is_public(path):
            continue
        if is_marked_private(path, line):
            continue
        if node["kind"] == "FunctionDecl":
            yield f"function {name}: {node['type']['qualType']}"
        elif node["kind"] == "TypedefDecl":
            yield f"type {name}: {node['type']['qualType']}"
        elif node["kind"] == "RecordDecl" and name:
            yield from members(node)
        elif node["kind"] == "EnumDecl" and name:
            yield from enumerators(node)


def macros() -> Iterator[str]:
    path = ""
    found: dict[str, str] = {}
    for line in clang("-E", "-dD").splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            path = marker.group(1)
        elif removal := re.match(r"#undef (\w+)", line):
            found.pop(removal.group(1), None)
        elif macro := re.match(r"#define (\w+)(\(.*?\))? ?(.*)", line):
            name, parameters, body = macro.groups()
            is_limit = re.match(r"FK_(MAX|MIN|DEFAULT)_", name)
            if (is_public(path) or is_limit) and not name.endswith("_H"):
                value = "" if name.startswith("FK_VERSION_") else f" = {body}"
                found[name] = f"macro {name}{parameters or value}"
    yield from found.values()


def stamp_parameters() -> Iterator[str]:
    """What a stamp both asks about and undefines."""
    headers = "".join(path.read_text() for path in (ROOT / "include").rglob("*.h"))
    asked = set(re.findall(r"(?:defined\(|#ifdef )(FK_\w+)", headers))
    for name in asked.intersection(re.findall(r"#undef (FK_(?!STAMP_)\w+)", headers)):
        yield f"parameter {name}"


def owner_members() -> Iterator[str]:
    command = ["clang", "-xc++", "-std=c++17", f"-I{ROOT}/include", "-fsyntax-only"]
    command += ["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=fk_owned"]
    dump = subprocess.check_output([*command, f"{ROOT}/include/firkin/owned.hpp"], text=True)
    parts = json.loads(dump)["inner"]
    for node in next(part for part in parts if part["kind"] == "CXXRecordDecl")["inner"]:
        if node.get("access") == "private":
            return
        if "type" in node and not node.get("explicitlyDeleted"):
            yield f"method fk_owned.{node['name']}: {node['type']['qualType']}"


def verbs_missing_from_headers(names: set[str]) -> Iterator[str]:
    """A container's header lists each verb that it gets from verbs/."""
    shared = set(re.findall(r"FK_T\((\w+)\)\(", "".join(
        path.read_text() for path in HEADERS.glob("verbs/*.h"))))
    for header in HEADERS.glob("*.h"):
        text = header.read_text()
        for verb in shared if "<firkin/verbs/shared.h>" in text else ():
            stamped = (f"function {header.stem.upper()}_{verb}:",
                       f"function fk_{header.stem}_{verb}:")
            if any(name.startswith(stamped) for name in names) and not re.search(
                    rf"(\bT_|FK_T\(|fk_{header.stem}_){verb}\b", text):
                yield f"{header.name} does not show the verb {verb}"


def headers_left_out() -> Iterator[str]:
    included = clang("-M").split()
    for header in HEADERS.glob("*.h"):
        if str(header) not in included:
            yield f"everything.c does not include {header.name}, so its names are not checked"


def main() -> int:
    listing = HERE / "surface.txt"
    present = {*declarations(), *macros(), *stamp_parameters(), *owner_members()}
    if sys.argv[1:] == ["write"]:
        listing.write_text("".join(f"{line}\n" for line in sorted(present)))
    listed = set(listing.read_text().splitlines())
    for line in sorted(listed - present):
        print(f"Gone or changed, which breaks programs: {line}")
    for line in sorted(present - listed):
        print(f"Not listed; `tests/api/surface.py write` adds it: {line}")
    missing = sorted([*verbs_missing_from_headers(present), *headers_left_out()])
    for line in missing:
        print(line)
    return int(listed != present or bool(missing))


if __name__ == "__main__":
    sys.exit(main())
