"""Shows Firkin's containers in GDB as their entries: `source firkin_gdb.py`.

It only reads memory, so it works on a core dump, and the library needs no debug information.
docs/formats.md has the layouts.
"""
from enum import IntEnum
from typing import Callable, Iterator, Optional, Union, cast

import gdb

Shown = Union[gdb.Value, str, int]
Kind = IntEnum("Kind", "ARRAY STRING MAP SET ORDERED_MAP ORDERED_SET MULTIMAP COLUMN_MAP INTERNER "
                       "ANY_MAP PERFECT_MAP SLOT_MAP POOL DEQUE PRIORITY_QUEUE BIT_SET SORTED_MAP "
                       "SORTED_SET TEXT_MAP")
Data = IntEnum("Data", "UNSIGNED SIGNED FLOAT BOOL CHAR TEXT HANDLE ENTITY STRUCT OPAQUE C_STRING")
HEADER_SIZE = 32
USAGE_END = 48
TREE_WIDTH = 32
NONE = 0xFFFFFFFF
LOCAL = 0x80000000
LONGEST_TEXT = 4096
LABEL_MARK = "\1firkin"


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size)) if size else b""


def number_at(address: int, size: int = 4) -> int:
    return int.from_bytes(read(address, size), "little")


def value_at(address: int, of_type: gdb.Type) -> gdb.Value:
    return gdb.Value(address).cast(of_type.pointer()).dereference()


def align_up(size: int, align: int) -> int:
    return -(-size // align) * align


def text_at(address: int, size: int) -> Shown:
    return value_at(address, gdb.lookup_type("char").array(size - 1)) if size else '""'


def fixed_text_at(address: int, room: int) -> Shown:
    return text_at(address, len(read(address, min(room, LONGEST_TEXT)).partition(b"\0")[0]))


def id_text(bits: int, is_entity: bool) -> str:
    local = LOCAL & bits if is_entity else 0
    return f"{'L' * bool(local)}{bits & NONE ^ local}v{bits >> 32}" if bits else "null"


def type_named(name: Optional[str], size: int) -> Optional[gdb.Type]:
    """A compiler leaves out the types that a file does not use."""
    try:
        found = gdb.lookup_type(name) if name else None
    except gdb.error:
        return None
    return found if found is not None and found.sizeof == size else None


def plain_at(address: int, kind: int, size: int) -> Shown:
    """Anything but a struct with a schema."""
    if kind in (Data.UNSIGNED, Data.SIGNED):
        return int.from_bytes(read(address, size), "little", signed=kind == Data.SIGNED)
    if kind == Data.BOOL:
        return "true" if number_at(address, 1) else "false"
    if kind in (Data.HANDLE, Data.ENTITY):
        return id_text(number_at(address, 8), kind == Data.ENTITY)
    if kind == Data.TEXT:
        return fixed_text_at(address, size)
    if kind == Data.FLOAT:
        return value_at(address, gdb.lookup_type("float" if size == 4 else "double"))
    if kind in (Data.CHAR, Data.C_STRING):
        char = gdb.lookup_type("char")
        return value_at(address, char if kind == Data.CHAR else char.pointer())
    return f"<{size} bytes: {read(address, min(size, 32)).hex(' ')}{' ...' * (size > 32)}>"


def field_at(address: int, field: gdb.Value, type_name: Optional[str] = None) -> Shown:
    """As the program's own type if GDB knows that, and otherwise by the field's description."""
    kind, size = int(field["kind"]), int(field["size"])
    own_type = type_named(type_name, size)
    if own_type is None and kind == Data.STRUCT:
        own_type = type_named(field["schema"]["name"].string(), size)
    is_byte = size == 1 and kind in (Data.UNSIGNED, Data.SIGNED)  # GDB would show a character.
    if own_type is not None and not is_byte:
        return value_at(address, own_type)
    if kind == Data.STRUCT:
        return struct_at(address, field["schema"])
    return plain_at(address, kind, size)


def struct_at(address: int, schema: gdb.Value, first_type_name: Optional[str] = None) -> str:
    members = []
    for index in range(int(schema["field_count"])):
        field = schema["fields"][index]
        start, length = address + int(field["offset"]), int(field["length"])
        if int(field["count_size"]):
            used = number_at(address + int(field["count_offset"]), int(field["count_size"]))
            length = min(length, used)
        if int(field["length"]):
            shown = range(min(length, 200))
            elements = [str(field_at(start + i * int(field["size"]), field)) for i in shown]
            text = "{" + ", ".join(elements + ["..."] * (length > 200)) + "}"
        else:
            text = str(field_at(start, field, None if index else first_type_name))
        members.append(f"{field['name'].string()} = {text}")
    return "{" + ", ".join(members) + "}"


def viewed_block(view: gdb.Value) -> int:
    """Follows include/firkin/detail/storage.h. 0 if the entity has lost the component."""
    host, pointer = int(view["host"]), view["host"].type.sizeof
    after_host = host + view["host"].type.target().sizeof
    base, tables, storages = (number_at(at, pointer)
                              for at in (host, after_host, after_host + pointer))
    generation, slot = divmod(int(view["entity"]["bits"]), 1 << 32)
    is_local, index = divmod(slot, LOCAL)
    storage = storages + 12 * int(view["component"])
    cells, pages = number_at(storage + 4), number_at(storage + 8)
    page_number = index // 256 * 2 + is_local
    if not pages or page_number >= number_at(base + pages + 4):
        return 0
    page = number_at(base + pages + HEADER_SIZE + 4 * page_number)
    if not page or not number_at(base + page, 32) >> index % 256 & 1:
        return 0
    table = base + number_at(tables + 4 * is_local)
    generations = table + align_up(HEADER_SIZE + 4 * number_at(table + 8), 8)
    if number_at(generations + 8 * index) != generation:
        return 0
    row = number_at(base + page + 32 + 4 * (index % 256))
    return base + number_at(base + cells + HEADER_SIZE + 4 * row)


class Block:
    """Finds the entries of a block."""

    def __init__(self, start: int, description: gdb.Value) -> None:
        self.start = start
        self.kind = Kind(number_at(start, 1))
        self.count, self.capacity, self.slots = (number_at(start + at) for at in (4, 8, 12))
        self.entry_size, align = int(description["entry_size"]), int(description["entry_align"])
        self.has_entry_store = self.kind in (Kind.ORDERED_MAP, Kind.ORDERED_SET, Kind.MULTIMAP,
                                             Kind.COLUMN_MAP, Kind.INTERNER, Kind.ANY_MAP,
                                             Kind.TEXT_MAP)
        self.is_sorted = self.kind in (Kind.SORTED_MAP, Kind.SORTED_SET)
        self.room = (self.capacity * 5 + 3) // 4 if self.has_entry_store else self.capacity
        if self.is_sorted and self.capacity >= TREE_WIDTH:
            self.room = self.capacity // (TREE_WIDTH // 2) * TREE_WIDTH
        columns = 0
        if self.kind == Kind.COLUMN_MAP:
            columns = int(description["value"]["schema"]["field_count"]) - 1
        front = USAGE_END + 4 * columns if self.has_entry_store or self.is_sorted else HEADER_SIZE
        self.body = align_up(front, align)
        self.body_end = self.body + self.room * self.entry_size

    def entry(self, place: int) -> int:
        return self.start + self.body + place * self.entry_size

    def places(self) -> Iterator[int]:
        words = self.start + align_up(self.body_end, 4)
        if self.kind in (Kind.MAP, Kind.SET):
            control = self.entry(self.slots)
            for first in range(0, self.slots, 4096):
                stretch = read(control + first, min(4096, self.slots - first))
                yield from (first + i for i, byte in enumerate(stretch) if byte)
        elif self.has_entry_store:
            link_size = 16 if self.kind == Kind.MULTIMAP else 4
            used = range(number_at(self.start + 32), number_at(self.start + 36))
            yield from (place for place in used if number_at(words + place * link_size) != NONE)
        elif self.kind == Kind.POOL:
            used = range(number_at(self.start + 24))
            yield from (place for place in used if number_at(words + 4 * place) == NONE)
        elif self.kind == Kind.DEQUE:
            head = number_at(self.start + 24)
            yield from ((head + index) % self.capacity for index in range(self.count))
        elif self.is_sorted:
            root, height = number_at(self.start + 40), number_at(self.start + 44)
            yield from self.places_under(root, min(height, 8), self.count)
        else:
            yield from range(self.count)

    def places_under(self, node: int, level: int, count: int) -> Iterator[int]:
        """Those of the `count` entries of a subtree, in their order."""
        first = node * TREE_WIDTH
        for place in range(first, first + min(count, TREE_WIDTH)):
            if level == 0:
                yield place
            elif count > 0:
                slot = self.start + align_up(self.body_end, 4) + 16 * place
                yield from self.places_under(number_at(slot + 8), level - 1, number_at(slot + 12))
                count -= number_at(slot + 12)

    def handle(self, place: int) -> int:
        generations = self.start + align_up(self.body_end, 8)
        slot = number_at(generations + 8 * self.slots + 8 * place)
        return number_at(generations + 8 * slot) << 32 | slot

    def span(self, place: int) -> tuple[int, int]:
        """The address and the size of an interner's text, or of a key."""
        table = align_up(self.slots * 5 + 15, 4)
        chunks = align_up(self.body_end + 4 * self.room + table, number_at(self.start + 18, 1))
        return self.start + chunks + number_at(self.entry(place)), number_at(self.entry(place) + 4)

    def any_value(self, place: int) -> Shown:
        entry = self.entry(place)
        size, kind, align = number_at(entry + 16), *read(entry + 20, 2)
        address = align_up(sum(self.span(place)) + 1, align)
        return text_at(address, size) if kind == Data.TEXT else plain_at(address, kind, size)


def label_type() -> gdb.Type:
    return gdb.lookup_type("char").const().volatile()


def child_of(shown: Shown) -> Union[gdb.Value, int]:
    """An IDE would show text as an array, so it goes as a label that printer_for() knows."""
    if isinstance(shown, int):
        return shown
    if isinstance(shown, gdb.Value) and shown.type.code != gdb.TYPE_CODE_ARRAY:
        return shown
    text = f"{LABEL_MARK}{shown}".encode()
    # The stubs lack this form of the constructor, which GDB has had since 8.3.
    from_bytes = cast(Callable[[bytes, gdb.Type], gdb.Value], gdb.Value)
    return from_bytes(text, label_type().array(len(text) - 1))


class ContainerPrinter:
    def __init__(self, block: Block, description: gdb.Value, stamp: Optional[str]) -> None:
        self.block, self.description = block, description
        self.key_type, self.value_type = (stamp and f"{stamp}_{x}_type" for x in ("key", "value"))

    def to_string(self) -> str:
        if self.block.kind == Kind.BIT_SET:
            return f"bit set of size {64 * self.block.count}, capacity {64 * self.block.capacity}"
        name = self.block.kind.name.lower().replace("_", " ")
        return f"{name} of {self.block.count}, capacity {self.block.capacity}"

    def display_hint(self) -> str:
        lists = (Kind.ARRAY, Kind.SET, Kind.ORDERED_SET, Kind.DEQUE, Kind.BIT_SET, Kind.SORTED_SET)
        return "array" if self.block.kind in lists else "map"

    def parts(self, place: int) -> Iterator[Shown]:
        """The key or what stands for it, and the value, whichever an entry has."""
        block, key, value = self.block, self.description["key"], self.description["value"]
        value_address = block.entry(place) + int(value["offset"])
        if block.kind == Kind.INTERNER:
            yield from (place + 1, text_at(*block.span(place)))
            return
        if block.kind == Kind.ANY_MAP:
            yield from (text_at(*block.span(place)), block.any_value(place))
            return
        if block.kind == Kind.BIT_SET:
            word = number_at(value_address, 8)
            yield from (64 * place + bit for bit in range(word.bit_length()) if word >> bit & 1)
            return
        if block.kind == Kind.TEXT_MAP:
            yield text_at(*block.span(place))
        elif block.kind in (Kind.SLOT_MAP, Kind.PRIORITY_QUEUE):
            yield id_text(block.handle(place), False)
        elif block.kind == Kind.POOL:
            yield place
        elif int(key["size"]):
            yield field_at(block.entry(place), key, self.key_type)
        if block.kind in (Kind.COLUMN_MAP, Kind.PRIORITY_QUEUE):
            yield struct_at(value_address, value["schema"], self.value_type)
        elif int(value["size"]):
            yield field_at(value_address, value, self.value_type)

    def children(self) -> Iterator[tuple[str, Union[gdb.Value, int]]]:
        parts = (part for place in self.block.places() for part in self.parts(place))
        for number, part in enumerate(parts):
            yield f"[{number}]", child_of(part)


class TextPrinter:
    def __init__(self, shown: Shown) -> None:
        self.shown = shown

    def to_string(self) -> str:
        return str(self.shown)


Printer = Union[ContainerPrinter, TextPrinter]


def container_printer(container: gdb.Value, stamp: Optional[str]) -> Printer:
    try:
        start = int(container["block"])
        if start and int(container["host"]):
            start = viewed_block(container)
            if not start:
                return TextPrinter("<a view whose component is gone>")
        if start and number_at(start, 1) == int(container["type"]["kind"]):
            block = Block(start, container["type"])
            if block.count <= block.capacity:
                if block.kind == Kind.STRING:
                    return TextPrinter(text_at(block.entry(0), min(block.count, LONGEST_TEXT)))
                return ContainerPrinter(block, container["type"], stamp)
    except (gdb.error, ValueError, ArithmeticError):
        pass  # A variable holds anything before its `init`.
    return TextPrinter("<not initialised, freed or moved>")


def members_of(of_type: gdb.Type) -> dict[Optional[str], gdb.Type]:
    """A struct's own data, without its base classes and static members. Empty for other types."""
    struct = of_type.strip_typedefs()
    fields = struct.fields() if struct.code == gdb.TYPE_CODE_STRUCT else []
    return {field.name: field.type.strip_typedefs() for field in fields
            if field.type is not None and not field.is_base_class and hasattr(field, "bitpos")}


def is_container(of_type: gdb.Type) -> bool:
    tag = of_type.strip_typedefs().unqualified().tag
    return tag == "fk_container" and {"block", "type", "host"} <= members_of(of_type).keys()


def struct_printer(value: gdb.Value) -> Optional[Printer]:
    """It goes by the members as well as the name, since it is asked about every value."""
    struct = value.type.strip_typedefs().unqualified()
    members = members_of(struct)
    if not members or value.is_optimized_out:
        return None
    if is_container(struct):
        return container_printer(value, None)
    if len(struct.fields()) != 1:
        return None
    (name, member), = members.items()
    if name == "base" and is_container(member):
        return container_printer(value["base"], struct.tag)
    if struct.tag in ("fk_handle", "fk_entity") and name == "bits":
        if member.code == gdb.TYPE_CODE_INT:
            return TextPrinter(id_text(int(value["bits"]), struct.tag == "fk_entity"))
    if struct.tag in ("fk_string32", "fk_string64", "fk_string128") and name == "c_str":
        if value.address is not None:
            return TextPrinter(fixed_text_at(int(value.address), struct.sizeof))
    return None


def printer_for(value: gdb.Value) -> Optional[Printer]:
    try:
        if value.type.code == gdb.TYPE_CODE_ARRAY and value.type.target() == label_type():
            # Asking for a label's address would make GDB copy it into the program.
            size = value.type.sizeof
            text = "" if value.is_optimized_out else value.string("utf-8", "replace", size)
            return TextPrinter(text[len(LABEL_MARK):]) if text.startswith(LABEL_MARK) else None
        if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            value = value.referenced_value()
        return struct_printer(value)
    except gdb.error:
        return None  # The value cannot be read, which GDB says in its own words.


gdb.pretty_printers.append(printer_for)
