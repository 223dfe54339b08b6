#!/usr/bin/env python3
"""Usage: amalgamate.py >firkin.c

Joins the library's sources and private headers into one file. Where two sources have a private name
in common, each gets its file's name as a prefix.
"""
import re
import sys
from collections import Counter
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "src"
# These come last, so that the system's macros meet no other code.
SYSTEM_CALLERS = ("allocator.c", "pages.c", "file_posix.c", "file_windows.c")
PREAMBLE = """\
// Firkin in one file, made from its sources by scripts/amalgamate.py. Compile it as C11, with the
// directory that holds firkin/ on the include path. See LICENSE.
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wshadow"
#endif
"""
# They rely on clang-format's layout: only what is at file scope starts a line.
DEFINITIONS = (
    r"^(?:static|FK_INLINE)\b(?:[^;={(]|FK_\w+\([^()]*\))*?\b(?!FK_)(\w+)(?:\(|\[| =|;)",
    r"^typedef [^;{(]*\b(\w+);",
    r"^typedef [^;{(]*\(\*(\w+)\)",
    r"^} (\w+)[;[]",
    r"^(?:typedef )?(?:struct|union|enum) (\w+) {",
)
COMMENT_OR_TEXT = r"""//.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#include.*"""


def private_names(code: str) -> set[str]:
    code = re.sub(r"//.*", "", code)
    names = {name for pattern in DEFINITIONS for name in re.findall(pattern, code, re.M)}
    for constants in re.findall(r"^(?:typedef )?enum (?:\w+ )?{(.*?)}", code, re.M | re.S):
        names.update(re.findall(r"(?:^|,)\s*(\w+)", constants))
    return names


def with_prefix(code: str, names: set[str], prefix: str) -> str:
    """Leaves alone the members that are so named."""
    def replace(token: re.Match[str]) -> str:
        return f"{prefix}_{token.group()}" if token.group() in names else token.group()

    return re.sub(rf"{COMMENT_OR_TEXT}|(?:\.|->)\w+|\w+", replace, code)


def with_private_headers(code: str, seen: set[str]) -> str:
    def replace(include: re.Match[str]) -> str:
        header = include.group(1)
        if header in seen:
            return ""
        seen.add(header)
        return with_private_headers((SOURCES / header).read_text(), seen)

    return re.sub(r'^#include "(.*)"\n', replace, code, flags=re.M)


def core_files(pattern: str) -> list[Path]:
    return sorted(path for path in SOURCES.rglob(pattern)
                  if not name_of(path).startswith("adapters/"))


def name_of(path: Path) -> str:
    return path.relative_to(SOURCES).as_posix()


def main() -> None:
    paths = core_files("*.c")
    paths.sort(key=lambda path: path.name in SYSTEM_CALLERS)
    names = {path: private_names(path.read_text()) for path in paths}
    uses = Counter(name for own in names.values() for name in own)
    # All headers come first: a source may include one under a condition.
    includes = "".join(f'#include "{name_of(header)}"\n' for header in core_files("*.h"))
    seen: set[str] = set()
    sys.stdout.write(PREAMBLE + with_private_headers(includes, seen))
    for path in paths:
        shared = {name for name in names[path] if uses[name] > 1}
        code = with_prefix(path.read_text(), shared, f"{path.parent.name}_{path.stem}")
        sys.stdout.write(f"\n// ---- src/{name_of(path)}\n")
        sys.stdout.write(with_private_headers(code, seen))
        for macro in sorted(set(re.findall(r"^#define ([A-Z]\w*)", code, re.M))):
            sys.stdout.write(f"#undef {macro}\n")


if __name__ == "__main__":
    main()
