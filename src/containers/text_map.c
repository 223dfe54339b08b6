// The rare paths of the text map, and its erased interface.
#include "containers/entries.h"
#include "containers/spans.h"

#include <firkin/detail/text_map_core.h>

static bool find_text(const fk_type *type, fk_header *block, fk_text key, fk_cursor *cursor) {
    cursor->block = block;
    return fk_entries_find(type, &key, cursor);
}

fk_placement fk_text_map_place_slowly(fk_container *map, fk_text key) {
    const fk_type *type = map->type;
    fk_cursor found;
    if (key.size >= FK_MAX_BYTE_CAPACITY) return (fk_placement){NULL, FK_TOO_LARGE};
    if (find_text(type, fk_block_of(map), key, &found))
        return (fk_placement){found.entry, FK_EXISTS};
    fk_entries store = fk_entries_of(type, fk_block_of(map));
    if (fk_is_own_bookkeeping(&store, key.data, key.size)) return (fk_placement){NULL, FK_INVALID};

    fk_sources sources = {key.data, NULL};
    const size_t count = (size_t)store.index.block->count + 1;
    const uint64_t bytes = store.usage->bytes_live + (uint64_t)key.size + 1;
    if (!fk_spans_fit(store.index.block, count, bytes)) {
        const fk_status status = fk_spans_grow(map, count, bytes, &sources);
        if (status != FK_OK) return (fk_placement){NULL, status};
        store = fk_entries_of(type, fk_block_of(map));
    }
    fk_spans_make_way(map, (uint64_t)key.size + 1, &sources);
    key.data = sources.text;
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
