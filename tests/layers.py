#!/usr/bin/env python3
"""Checks the includes of the sources and the public headers against docs/architecture.md.

No layer includes a later one, no folders include each other, and outside the containers no code
tests a container's kind.
"""
import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
# In order, each with its headers in include/firkin/. One in detail/ has no layer of its own: it
# counts as part of whatever includes it.
LAYERS = {
    "base": "allocator arena assertion handle hash memory scratch status text version",
    "schema": "any data_kind declare schema",
    "containers": "any_map array bit_set column_map container deque interner map multimap "
                  "ordered_map ordered_set owned perfect_map pool priority_queue set slot_map "
                  "sorted_map sorted_set string text_map",
    "codec": "codec load_report",
    "world": "batch commands history import list query world",
    "save": "save",
    "net": "client link_sim packet_sizes protocol server",
    "play": "clock interpolator play rewinder",
    "adapters": "enet transport udp websocket",
}
ORDER = list(LAYERS)
Files = dict[str, str]


def layer_of(path: str) -> str | None:
    parts = PurePosixPath(path)
    if path.startswith("src/"):
        return parts.parts[1]
    if parts.parent.name != "firkin":
        return None
    return next((name for name, own in LAYERS.items() if parts.stem in own.split()), "")


def includes_of(path: str, files: Files) -> Iterator[str]:
    for name in re.findall(r'^#include [<"](.*)[>"]', files[path], re.M):
        for folder in ("include", path.split("/")[0]):
            if f"{folder}/{name}" in files:
                yield f"{folder}/{name}"


def layers_used(path: str, files: Files, seen: set[str]) -> Iterator[tuple[str, str]]:
    for other in set(includes_of(path, files)) - seen:
        seen.add(other)
        if (layer := layer_of(other)) is not None:
            yield other, layer
        else:
            yield from layers_used(other, files, seen)


def layer_faults(files: Files) -> Iterator[str]:
    for path in files:
        if (own := layer_of(path)) is None:
            continue
        if own not in ORDER:
            yield f"{path} is in no layer"
            continue
        for other, layer in layers_used(path, files, set()):
            if layer in ORDER and ORDER.index(layer) > ORDER.index(own):
                yield f"{path} includes {other}, which is in a later layer"
        is_outside = path.startswith("src/") and own != "containers"
        if is_outside and re.search(r"(case|[=!<>]=|[<>]) FK_KIND_", files[path]):
            yield f"{path} tests a container's kind, where fk_kind_ops says what one can do"


def folder_faults(files: Files) -> Iterator[str]:
    graph: dict[str, set[str]] = {}
    for path in files:
        folder = str(PurePosixPath(path).parent)
        used = {str(PurePosixPath(other).parent) for other in includes_of(path, files)}
        if not path.startswith("include/"):
            graph.setdefault(folder, set()).update(used - {folder})
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as cycle:
        yield f"these folders include each other: {', '.join(sorted(set(cycle.args[1])))}"


def faults(files: Files) -> list[str]:
    return [*layer_faults(files), *folder_faults(files)]


def main() -> int:
    files = {path.relative_to(ROOT).as_posix(): path.read_text()
             for folder in ("include", "src", "tools") for path in (ROOT / folder).rglob("*.[ch]*")
             if path.suffix in (".c", ".h", ".hpp")}
    found = faults(files)
    # Each rule must be able to fail.
    for path, text in (("src/codec/new.c", '#include "world/world.h"'),
                       ("src/schema/new.c", "#include <firkin/detail/block.h>"),
                       ("src/physics/new.c", ""),
                       ("src/world/new.c", "if (type->kind == FK_KIND_POOL) return;"),
                       ("tools/common/new.c", '#include "replay/trace.h"')):
        if len(faults({**files, path: text})) <= len(found):
            found.append(f"the check does not notice {path}: {text}")
    print(*found, sep="\n", end="\n" if found else "")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
