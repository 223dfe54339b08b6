// The rare paths of the text map, and its erased interface.
#include "containers/entries.h"
#include "containers/spans.h"

#include <firkin/detail/text_map_core.h>

static bool find_text(const fk_type *type, fk_header *block, fk_text key, fk_cursor *cursor) {
    cursor->block = block;
    return fk_entries_find(type, &key, cursor);
}

// Where a key lies in one of the map's own values, whose entry moves when the holes are closed.
typedef struct value_source {
    size_t position, rank, offset;
} value_source;

static bool find_source(const fk_entries *store, fk_text key, value_source *source) {
    const size_t from_first = (size_t)((uintptr_t)key.data - (uintptr_t)store->index.keys);
    *source = (value_source){from_first / store->index.key_stride, 0,
                             from_first % store->index.key_stride};
    if (source->position >= store->usage->end ||
        !fk_entries_is_live(store, (uint32_t)source->position) ||
        source->offset + key.size > store->index.key_stride)
        return false;
    for (size_t at = store->usage->first; at < source->position; at++)
        source->rank += !fk_entries_is_hole(store, at);
    return true;
}

// Afterwards, adding the key moves nothing. It may move the key, if that lies in the map.
static fk_status make_way(fk_container *map, fk_text *key) {
    const fk_type *type = map->type;
    fk_entries store = fk_entries_of(type, fk_block_of(map));
    if (fk_entries_have_room(&store) && fk_text_map_fits(&store, key->size)) return FK_OK;
    value_source source = {0};
    const bool is_in_value = fk_is_own_bookkeeping(&store, key->data, key->size);
    if (is_in_value && !find_source(&store, *key, &source)) return FK_INVALID;

    fk_sources sources = {key->data, NULL};
    const size_t count = store.index.block->count;
    const uint64_t bytes = store.usage->bytes_live + (uint64_t)key->size + 1;
    if (!fk_spans_fit(store.index.block, count + 1, bytes)) {
        const fk_status status = fk_spans_grow(map, count + 1, bytes, &sources);
        if (status != FK_OK) return status;
        store = fk_entries_of(type, fk_block_of(map));
    }
    fk_spans_make_way(map, (uint64_t)key->size + 1, &sources);
    if (!fk_entries_have_room(&store)) {
        fk_note_reorder(map);
        fk_entries_compact(type, store.index.block);
    }
    const size_t position = store.usage->end == count ? source.rank : source.position;
    key->data =
        is_in_value ? (const char *)fk_entries_at(&store, position) + source.offset : sources.text;
    return FK_OK;
}

fk_placement fk_text_map_place_slowly(fk_container *map, fk_text key) {
    fk_cursor found;
    if (key.size >= FK_MAX_BYTE_CAPACITY) return (fk_placement){NULL, FK_TOO_LARGE};
    if (find_text(map->type, fk_block_of(map), key, &found))
        return (fk_placement){found.entry, FK_EXISTS};
    const fk_status status = make_way(map, &key);
    if (status != FK_OK) return (fk_placement){NULL, status};
    const fk_entries store = fk_entries_of(map->type, fk_block_of(map));
    if (fk_text_map_indexes_hold(&store, key)) return (fk_placement){NULL, FK_INVALID};
    const fk_placement placed = fk_ordered_place_slowly(map, &key, FK_NO_HASH);
    if (placed.status == FK_OK) fk_text_map_write_key(&store, placed.entry, key);
    return placed;
}

fk_status fk_text_map_reserve_for(fk_container *map, const void *keys, size_t count) {
    fk_header *block = fk_block_of(map);
    const fk_text *texts = keys;
    size_t entries = block->count;
    uint64_t bytes = fk_entries_of(map->type, block).usage->bytes_live, all_bytes = bytes;
    if (count > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    for (size_t i = 0; i < count; i++) {
        if (texts[i].size >= FK_MAX_BYTE_CAPACITY) return FK_TOO_LARGE;
        all_bytes += texts[i].size + 1;
    }
    if (fk_spans_fit(block, entries + count, all_bytes)) return FK_OK;
    fk_cursor found;
    for (size_t i = 0; i < count; i++) {
        if (find_text(map->type, block, texts[i], &found)) continue;
        entries++;
        bytes += texts[i].size + 1;
    }
    return fk_spans_fit(block, entries, bytes) ? FK_OK : fk_spans_grow(map, entries, bytes, NULL);
}

static void view(fk_walk *walk) {
    walk->key_view.text = fk_text_map_key_at(walk->type, &walk->cursor);
    walk->key = &walk->key_view;
}

static fk_status put(fk_container *map, const void *key, const void *value) {
    return fk_placed_put(map->type, fk_text_map_place_slowly(map, fk_load_text(key)), value);
}

static fk_status remove_key(fk_container *map, const void *key) {
    fk_cursor found;
    if (!find_text(map->type, fk_block_of(map), fk_load_text(key), &found)) return FK_NOT_FOUND;
    fk_text_map_remove_at(map->type, &found);
    return FK_OK;
}

const fk_kind_ops fk_text_map_ops = {
    FK_KIND_NAMED(FK_KIND_TEXT_MAP, "text_map"),
    .family = FK_FAMILY_UNORDERED,
    .takes_value = true,
    FK_ENTRIES_OPS,
    .bytes_per_entry = 16,
    .tighten = fk_spans_tighten,
    .next = fk_entries_step_walk,
    .find = fk_entries_find,
    .view = view,
    .put = put,
    .remove = remove_key,
};
