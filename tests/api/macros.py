#!/usr/bin/env python3
"""No word in the public headers is a macro of Qt, windows.h, X11 or Unreal.

Compiling after those would prove less: an empty macro, such as `near`, can change what code means
without an error, and a macro's body is not compiled until it is used.
"""
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
# These two are too large to install for a few names. One that takes arguments ends in "(".
QT = {"slots", "signals", "emit", "foreach(", "forever"}
UNREAL = {"check(", "checkf(", "verify(", "verifyf(", "ensure(", "TEXT(", "PI", "INDEX_NONE"}
STANDARD = "assert.h float.h limits.h stdarg.h stdbool.h stddef.h stdint.h stdio.h string.h".split()


def macros_of(compiler: str, headers: list[str]) -> set[str]:
    def defined(included: list[str]) -> set[str]:
        source = "".join(f"#include <{header}>\n" for header in included)
        listing = subprocess.check_output([compiler, "-dM", "-E", "-"], input=source, text=True)
        return set(re.findall(r"^#define ([A-Za-z]\w*\(?)", listing, re.M))

    return defined(STANDARD + headers) - defined(STANDARD)


def words_of(header: Path) -> set[str]:
    code = re.sub(r'//.*|"(?:\\.|[^"\\\n])*"|#include.*', "", header.read_text())
    calls = {f"{word}(" for word in re.findall(r"\b(\w+)\s*\(", code)}
    return calls | set(re.findall(r"\w+", code))


def main() -> int:
    windows = macros_of("x86_64-w64-mingw32-gcc", ["winsock2.h", "windows.h"])
    x11 = macros_of("cc", ["X11/Xlib.h", "X11/Xutil.h", "X11/Xatom.h", "X11/keysym.h"])
    assert {"near", "min(", "interface"} <= windows and {"None", "Status"} <= x11
    foreign = {"Qt": QT, "Unreal": UNREAL, "windows.h": windows, "X11": x11}
    headers = [*ROOT.glob("include/firkin/**/*.h*"), ROOT / "compat/table.h"]
    clashes = [
        f"{header.relative_to(ROOT)}: {word.rstrip('(')} is a macro of {library}"
        for header in sorted(headers)
        for library, macros in foreign.items()
        for word in sorted(words_of(header) & macros)
    ]
    print("\n".join(clashes) or f"No foreign macro is a word of the {len(headers)} headers.")
    return bool(clashes)


if __name__ == "__main__":
    sys.exit(main())
