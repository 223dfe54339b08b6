// Adds to an interner, and gives its erased interface. An id is an entry's position, plus 1.
#include "containers/entries.h"
#include "containers/spans.h"

#include <firkin/interner.h>

#define TYPE (&fk_interner_descriptor)

fk_status fk_interner_place(fk_container *interner, fk_text text, uint32_t *id) {
    *id = 0;
    if (text.size >= FK_MAX_BYTE_CAPACITY) return FK_TOO_LARGE;
    const fk_header *block = fk_block_of(interner);
    fk_entries store = fk_entries_of(TYPE, block);
    if (fk_is_own_bookkeeping(&store, text.data, text.size)) return FK_INVALID;
    uint64_t bytes = store.usage->bytes_live + (uint64_t)text.size + 1;
    fk_sources sources = {text.data, NULL};
    if (!fk_spans_fit(block, block->count + 1, bytes)) {
        *id = fk_interner_id(TYPE, block, text);
        if (*id != 0) return FK_OK;
        fk_status status = fk_spans_grow(interner, block->count + 1, bytes, &sources);
        if (status != FK_OK) return status;
        text.data = sources.text;
    }
    fk_placement placed = fk_ordered_place(TYPE, interner, &text);
    if (!placed.entry) return placed.status;
    store = fk_entries_of(TYPE, fk_block_of(interner));
    if (placed.status == FK_OK) {
        ((fk_span *)(void *)placed.entry)->size = (uint32_t)text.size;
        fk_spans_append(&store, placed.entry, sources);
        store.usage->bytes_live = (uint32_t)bytes;
    }
    *id = fk_entries_position(&store, placed.entry) + 1;
    return FK_OK;
}

static bool find(const fk_type *type, const void *key, fk_cursor *cursor) {
    if (fk_load_index(key) - 1 >= cursor->block->count) return false;
    fk_entries store = fk_entries_of(type, cursor->block);
    fk_entries_show(&store, cursor, fk_load_index(key) - 1);
    return true;
}

static void view(fk_walk *walk) {
    fk_entries store = fk_entries_of(TYPE, walk->cursor.block);
    walk->key_view.index++;
    walk->value_view.text = fk_span_text(store.index.bytes, walk->cursor.entry);
    walk->value = &walk->value_view;
}

static fk_status put(fk_container *interner, const void *key, const void *value) {
    uint32_t id = fk_load_index(key), count = fk_block_of(interner)->count;
    if (id - 1 > count) return FK_INVALID;
    fk_text text = fk_load_text(value);
    uint32_t known = fk_interner_id(TYPE, fk_block_of(interner), text);
    if (known != 0 || id <= count) return known == id ? FK_OK : FK_EXISTS;
    return fk_interner_place(interner, text, &id);
}

static fk_status remove_last(fk_container *interner, const void *key) {
    uint32_t position = fk_load_index(key) - 1, count = fk_block_of(interner)->count;
    if (position >= count) return FK_NOT_FOUND;
    if (position != count - 1) return FK_INVALID;
    fk_entries store = fk_entries_of(TYPE, fk_block_of(interner));
    fk_spans_erase(&store, position);
    store.usage->bytes_end = store.usage->bytes_live;
    return FK_OK;
}

const fk_kind_ops fk_interner_ops = {
    FK_KIND_NAMED(FK_KIND_INTERNER, "interner"),
    .family = FK_FAMILY_SEQUENCE,
    .only_type = TYPE,
    .is_append_only = true,
    FK_ENTRIES_OPS,
    .bytes_per_entry = 16,
    .tighten = fk_spans_tighten,
    .next = fk_entries_step_walk,
    .find = find,
    .view = view,
    .put = put,
    .remove = remove_last,
};
