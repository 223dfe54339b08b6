// The any map.
#include "schema/values.h"
#include "containers/entries.h"
#include "containers/spans.h"

#include <firkin/any_map.h>

#define TYPE (&fk_any_map_descriptor)

bool fk_any_is_valid(fk_any value) {
    if (!value.data && value.size != 0) return false;
    if (value.kind == FK_DATA_STRUCT)
        return value.size != 0 && fk_is_power_of_two(value.align) && value.size % value.align == 0;
    if (value.schema_id != 0) return false;
    if (fk_any_is_string(&value)) return value.align == 1;
    fk_field scalar = {.kind = value.kind, .size = value.align};
    return value.size == value.align && fk_field_is_scalar(&scalar) &&
           (fk_takes_any_bytes(&scalar) || fk_field_is_readable(&scalar, value.data, NULL));
}

fk_any_found fk_any_map_look_up(const fk_header *block, fk_text key) {
    fk_entries store = fk_entries_of(TYPE, block);
    uint32_t position;
    if (!fk_index_find(&store.index, &key, &position)) return (fk_any_found){NULL, NULL};
    return (fk_any_found){(void *)fk_entries_at(&store, position), store.index.bytes};
}

// A value that is no larger than the old one takes its place.
static void overwrite(const fk_entries *store, fk_any_entry *old, fk_any_entry entry,
                      const void *data) {
    fk_write_ended((unsigned char *)fk_any_in(store->index.bytes, old).data, data, entry.size);
    store->usage->bytes_live -= old->size - entry.size;
    entry.key = old->key;
    *old = entry;
}

void fk_any_map_erase(fk_header *block, size_t position) {
    fk_entries store = fk_entries_of(TYPE, block);
    fk_spans_erase(&store, position);
}

// Gives the key a new entry and chunk, after all others. Both fit once the old ones are gone.
static fk_status append(fk_container *map, fk_any_entry entry, fk_sources sources) {
    fk_entries store = fk_entries_of(TYPE, fk_block_of(map));
    uint64_t weight = fk_chunk_weight(TYPE, &entry);
    fk_note_reorder(map);
    fk_spans_make_way(map, weight, &sources);
    fk_text key = {sources.text, entry.key.size};
    fk_placement placed;
    while ((placed = fk_ordered_place(TYPE, map, &key)).status == FK_EXISTS)
        fk_spans_erase(&store, fk_entries_position(&store, placed.entry));
    if (!placed.entry) return placed.status;
    memcpy(placed.entry, &entry, sizeof entry);
    fk_spans_append(&store, placed.entry, sources);
    store.usage->bytes_live += (uint32_t)weight;
    return FK_OK;
}

fk_status fk_any_map_store(fk_container *map, fk_text key, fk_any value) {
    if (!fk_any_is_valid(value)) return FK_INVALID;
    if (key.size > FK_MAX_BYTE_CAPACITY || value.size > FK_MAX_BYTE_CAPACITY ||
        value.align > fk_block_of(map)->entry_align)
        return FK_TOO_LARGE;
    fk_any_entry entry = {.key.size = (uint32_t)key.size,
                          .schema_id = value.schema_id,
                          .size = (uint32_t)value.size,
                          .kind = (uint8_t)value.kind,
                          .align = (uint8_t)value.align};
    for (fk_sources sources = {key.data, value.data};; key.data = sources.text) {
        const fk_header *block = fk_block_of(map);
        fk_entries store = fk_entries_of(TYPE, block);
        if (fk_is_own_bookkeeping(&store, key.data, key.size) ||
            fk_is_own_bookkeeping(&store, sources.value, value.size))
            return FK_INVALID;
        fk_any_entry *old = fk_any_map_look_up(block, key).entry;
        if (old && old->align == entry.align && old->size >= entry.size) {
            overwrite(&store, old, entry, sources.value);
            return FK_OK;
        }
        size_t count = block->count + !old;
        uint64_t bytes = store.usage->bytes_live + fk_chunk_weight(TYPE, &entry) -
                         (old ? fk_chunk_weight(TYPE, old) : 0);
        if (fk_spans_fit(block, count, bytes)) return append(map, entry, sources);
        fk_status status = fk_spans_grow(map, count, bytes, &sources);
        if (status != FK_OK) return status;
    }
}

fk_status fk_any_copy_struct(const fk_schema *schema, const void *value, void *out) {
    fk_field whole = fk_field_of_schema(schema);
    if (!fk_field_is_readable(&whole, value, NULL)) return FK_CORRUPT;
    memmove(out, value, schema->size);
    return FK_OK;
}

bool fk_any_map_discard(fk_header *block, fk_text key) {
    fk_entries store = fk_entries_of(TYPE, block);
    const fk_any_entry *entry = fk_any_map_look_up(block, key).entry;
    if (entry) fk_spans_erase(&store, fk_entries_position(&store, entry));
    return entry != NULL;
}

static void view(fk_walk *walk) {
    const unsigned char *bytes = fk_entries_of(TYPE, walk->cursor.block).index.bytes;
    walk->key_view.text = fk_span_text(bytes, walk->cursor.entry);
    walk->value_view.any = fk_any_in(bytes, walk->cursor.entry);
    walk->key = &walk->key_view;
    walk->value = &walk->value_view;
}

static fk_status put(fk_container *map, const void *key, const void *value) {
    fk_text text = fk_load_text(key);
    if (text.size != 0 && memchr(text.data, 0, text.size)) return FK_INVALID;
    return fk_any_map_store(map, text, *(const fk_any *)value);
}

static fk_status remove_key(fk_container *map, const void *key) {
    return fk_removal(fk_any_map_discard(fk_block_of(map), fk_load_text(key)));
}

const fk_kind_ops fk_any_map_ops = {
    FK_KIND_NAMED(FK_KIND_ANY_MAP, "any_map"),
    .family = FK_FAMILY_UNORDERED,
    .only_type = TYPE,
    FK_ENTRIES_OPS,
    .bytes_per_entry = 32,
    .tighten = fk_spans_tighten,
    .next = fk_entries_step_walk,
    .find = fk_entries_find,
    .view = view,
    .put = put,
    .remove = remove_key,
};
