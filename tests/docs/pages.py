#!/usr/bin/env python3
"""Usage: pages.py PAGE WORDS

Reads the manual's code blocks. As a command, it prints the page's first one that has those words.
"""
import re
import sys
from pathlib import Path
from typing import NamedTuple, Optional

ROOT = Path(__file__).resolve().parent.parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


class Block(NamedTuple):
    language: str
    text: str
    line: int

    def file_name(self) -> Optional[str]:
        """A listing that the reader is to save starts with its name."""
        named = re.match(r"// (\w+\.\w+)\n", self.text)
        return named.group(1) if named else None

    def quoted_file(self) -> Optional[str]:
        """Paragraphs that are taken from an example start with its path."""
        named = re.match(r"// (examples/\S+)\n", self.text)
        return named.group(1) if named else None

    def is_program(self) -> bool:
        return self.language in ("c", "cpp") and "int main(" in self.text

    def is_excerpt(self) -> bool:
        is_placed = self.is_program() or self.file_name() or self.quoted_file()
        return self.language in ("c", "cpp") and not is_placed


def blocks_of(page: Path) -> list[Block]:
    text = page.read_text(encoding="utf-8")
    return [Block(found[1], found[2], text.count("\n", 0, found.start(2)) + 1)
            for found in FENCED.finditer(text)]


if __name__ == "__main__":
    print(next(b.text for b in blocks_of(Path(sys.argv[1])) if sys.argv[2] in b.text), end="")
