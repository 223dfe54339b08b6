#!/usr/bin/env python3
"""Each link and source path in the manual leads somewhere, and the README leads to each page."""
import re
import sys
from pathlib import Path
from typing import Iterator

from pages import FENCED, PAGES, ROOT

SOURCE_PATH = re.compile(r"`((?:src|include|detail|verbs|tests|tools|bench|fuzz)/[\w./-]*)")


def prose_of(page: Path) -> str:
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def faults() -> Iterator[str]:
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                yield f"{page}: there is no {path}#{anchor}"
        for path in SOURCE_PATH.findall(prose_of(page)):
            if not (ROOT / path).exists() and not (ROOT / "include/firkin" / path).exists():
                yield f"{page}: there is no {path}"
    for page in PAGES[1:]:
        if f"](docs/{page.name}) |" not in prose_of(PAGES[0]):
            yield f"{page} is not in the README's table"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
