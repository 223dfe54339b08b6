#include "containers/spans.h"

#include "containers/entries.h"

#define LEAST_BYTE_CAPACITY 64

static bool has_values(const fk_type *type) {
    return type->kind == FK_KIND_ANY_MAP;
}

static bool has_gaps(const fk_type *type) {
    return type->kind != FK_KIND_INTERNER;
}

uint64_t fk_spans_room(const fk_type *type, const fk_header *plan) {
    if (type->keying != FK_KEYING_SPAN) return 0;
    return (uint64_t)plan->byte_capacity * (has_gaps(type) ? 2 : 1);
}

uint64_t fk_chunk_weight(const fk_type *type, const void *entry) {
    uint64_t weight = (uint64_t)((const fk_span *)entry)->size + 1;
    if (!has_values(type)) return weight;
    const fk_any_entry *any = entry;
    return weight + any->align + any->size;
}

static uint64_t chunk_end(const fk_type *type, const void *entry) {
    if (!has_values(type)) return ((const fk_span *)entry)->offset + fk_chunk_weight(type, entry);
    return fk_any_value_offset(entry) + ((const fk_any_entry *)entry)->size + 1;
}

// If `*source` lies in the `size` bytes that were at the address `from`, it follows them to `to`.
static void follow(const void **source, uintptr_t from, size_t size, const unsigned char *to) {
    size_t offset = (size_t)((uintptr_t)*source - from);
    if (offset < size) *source = to + offset;
}

static void follow_both(fk_sources *sources, uintptr_t from, size_t size, const unsigned char *to) {
    if (!sources) return;
    follow(&sources->text, from, size, to);
    follow(&sources->value, from, size, to);
}

fk_status fk_spans_grow(fk_container *container, size_t count, uint64_t bytes,
                        fk_sources *sources) {
    fk_header planned = *fk_block_of(container);
    if (count > FK_MAX_CAPACITY || bytes > FK_MAX_BYTE_CAPACITY) return FK_TOO_LARGE;
    if (count > planned.capacity)
        fk_table_plan(&planned,
                      (uint32_t)fk_max_size(count, fk_table_next_capacity(planned.capacity)));
    if (bytes > planned.byte_capacity) {
        size_t ample = fk_max_size((size_t)planned.byte_capacity / 2 * 3, LEAST_BYTE_CAPACITY);
        planned.byte_capacity =
            (uint32_t)fk_max_size((size_t)bytes, fk_min_size(ample, FK_MAX_BYTE_CAPACITY));
    }
    uintptr_t from = (uintptr_t)fk_entries_of(container->type, fk_block_of(container)).index.bytes;
    fk_status status = fk_container_grow_to(container, &planned, 0);
    fk_entries store = fk_entries_of(container->type, fk_block_of(container));
    follow_both(sources, from, store.usage->bytes_end, store.index.bytes);
    return status;
}

void fk_spans_erase(const fk_entries *store, size_t position) {
    uint64_t weight = fk_chunk_weight(store->index.type, fk_entries_at(store, position));
    FK_ASSERT(weight <= store->usage->bytes_live, "each entry counts against the bytes in use");
    store->usage->bytes_live -= (uint32_t)weight;
    fk_ordered_erase(store, position);
}

void fk_spans_append(const fk_entries *store, void *entry, fk_sources sources) {
    const fk_type *type = store->index.type;
    unsigned char *bytes = (unsigned char *)store->index.bytes;
    fk_span *span = entry;
    span->offset = store->usage->bytes_end;
    fk_write_ended(bytes + span->offset, sources.text, span->size);
    if (has_values(type))
        fk_write_ended(bytes + (size_t)fk_any_value_offset(entry), sources.value,
                       ((const fk_any_entry *)entry)->size);
    store->usage->bytes_end = (uint32_t)chunk_end(type, entry);
}

void fk_spans_pack(const fk_entries *store, fk_sources *sources) {
    const unsigned char *bytes = store->index.bytes;
    store->usage->bytes_end = 0;
    for (uint32_t at = store->usage->first; fk_entries_reach(store, &at); at++) {
        void *entry = fk_entries_at(store, at);
        fk_sources old = {fk_span_text(bytes, entry).data, NULL};
        if (has_values(store->index.type)) old.value = fk_any_in(bytes, entry).data;
        fk_spans_append(store, entry, old);

        fk_text text = fk_span_text(bytes, entry);
        follow_both(sources, (uintptr_t)old.text, text.size + 1, (const unsigned char *)text.data);
        if (!old.value) continue;
        fk_any value = fk_any_in(bytes, entry);
        follow_both(sources, (uintptr_t)old.value, value.size + 1, value.data);
    }
}

void fk_spans_make_way(fk_container *container, uint64_t weight, fk_sources *sources) {
    const fk_type *type = container->type;
    fk_header *block = fk_block_of(container);
    const fk_entries store = fk_entries_of(type, block);
    if (store.usage->bytes_end + weight <= fk_spans_room(type, block)) return;
    fk_note_reorder(container);
    fk_entries_compact(type, block); // Or each packing would pass the same holes.
    fk_spans_pack(&store, sources);
}

void fk_spans_copy(const fk_entries *to, const fk_entries *from) {
    const fk_type *type = from->index.type;
    unsigned char *bytes = (unsigned char *)to->index.bytes;
    for (uint32_t at = from->usage->first; fk_entries_reach(from, &at); at++) {
        const fk_span *span = (const void *)fk_entries_at(from, at);
        memcpy(fk_entries_at(to, at), span, has_values(type) ? type->entry_size : sizeof *span);
        memcpy(bytes + span->offset, from->index.bytes + span->offset, span->size);
        const fk_any_entry *entry = has_values(type) ? (const void *)span : NULL;
        if (!entry || entry->kind == FK_DATA_STRUCT) continue;
        size_t value = (size_t)fk_any_value_offset(entry);
        memcpy(bytes + value, from->index.bytes + value, entry->size);
    }
}

void fk_spans_tighten(const fk_type *type, const fk_header *block, fk_header *planned) {
    planned->byte_capacity = fk_entries_of(type, block).usage->bytes_live;
}

// The chunk starts at `start` or later, and is whole.
static bool chunk_is_sound(const fk_entries *store, const void *entry, uint64_t start) {
    const fk_type *type = store->index.type;
    const unsigned char *bytes = store->index.bytes;
    const fk_span *span = entry;
    const fk_any_entry *any = has_values(type) ? entry : NULL;
    if (any && (!fk_is_power_of_two(any->align) || any->align > store->index.block->entry_align ||
                any->kind > FK_DATA_OPAQUE || any->reserved != 0))
        return false;
    uint64_t end = chunk_end(type, entry);
    return span->offset >= start && end <= store->usage->bytes_end &&
           bytes[span->offset + span->size] == 0 && bytes[end - 1] == 0 &&
           (!any || (!memchr(bytes + span->offset, 0, span->size) &&
                     fk_any_is_valid(fk_any_in(bytes, any))));
}

bool fk_spans_are_sound(const fk_entries *store) {
    const fk_type *type = store->index.type;
    const fk_header *block = store->index.block;
    const fk_entries_usage *usage = store->usage;
    if (type->keying != FK_KEYING_SPAN) return usage->bytes_end == 0 && usage->bytes_live == 0;
    if (block->byte_capacity > FK_MAX_BYTE_CAPACITY || usage->bytes_live > block->byte_capacity ||
        usage->bytes_end > fk_spans_room(type, block))
        return false;
    // An interner has no holes and no gaps.
    if (!has_gaps(type) && (usage->end != block->count || usage->bytes_end != usage->bytes_live))
        return false;
    uint64_t end = 0, weight = 0;
    for (uint32_t at = usage->first; fk_entries_reach(store, &at); at++) {
        const void *entry = fk_entries_at(store, at);
        if (!chunk_is_sound(store, entry, end)) return false;
        end = chunk_end(type, entry);
        weight += fk_chunk_weight(type, entry);
    }
    return weight == usage->bytes_live;
}
