#!/usr/bin/env python3
"""Usage: excerpts.py DIRECTORY

Cuts out the code that is no whole program, for the test that is named after its page to include.
The page's nth excerpt becomes PAGE/n.h, of its declarations, and PAGE/n.inc, of its statements.
"""
import re
import sys
from pathlib import Path

from pages import PAGES, Block, blocks_of

DECLARATION = re.compile(r"(//.*\n)*(#|static |FK_|fk_status \w+\()")


def parts_of(page: Path, block: Block) -> dict[str, str]:
    parts: dict[str, str] = {}
    line = block.line
    for paragraph in re.split(r"(?<=\n\n)(?=\S)", block.text):
        suffix = "h" if DECLARATION.match(paragraph) else "inc"
        parts[suffix] = parts.get(suffix, "") + f'#line {line} "{page}"\n{paragraph}'
        line += paragraph.count("\n")
    return parts


def main(directory: Path) -> None:
    for page in PAGES:
        test = Path(__file__).with_name(f"{page.stem}.c")
        for number, block in enumerate(filter(Block.is_excerpt, blocks_of(page)), 1):
            for suffix, text in parts_of(page, block).items():
                name = f"{page.stem}/{number}.{suffix}"
                if not test.exists() or f'#include "{name}"' not in test.read_text():
                    sys.exit(f"{page}:{block.line}: {test} must include {name}")
                part = directory / name
                part.parent.mkdir(parents=True, exist_ok=True)
                if not part.exists() or part.read_text(encoding="utf-8") != text:
                    part.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
