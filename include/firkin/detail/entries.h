// The entry store: entries in the order of their arrival, and indexes over them. The ordered map,
// the multimap, the column map, the interner and the any map are all this.
//
//   size                   meaning
//   16                     the usage, right after the header
//   4 per column           0; in version 1, the root of an ordered column
//   room * entry size      the entries, at their alignment
//   room * 4               each entry's slot in the key index; 16 in a multimap (group.h)
//   room * 16 per column   each entry's links if it is hashed (group.h), or else a tree (tree.h)
//   room * 8 per tree      each entry's neighbours in that ordered column
//   a table (table.h)      the key index, then one for each hashed column, each aligned to 4
//   byte room              the bytes that spans refer to, at the header's alignment
//
// A removal leaves a hole. The room is a quarter more than the capacity, so closing the holes when
// the last position is taken costs amortised O(1).
#ifndef FK_DETAIL_ENTRIES_H
#define FK_DETAIL_ENTRIES_H

#include <firkin/detail/table.h>

FK_BEGIN_C

/// What a link holds in place of a slot: no entry is here, or another entry has the group's slot.
#define FK_LINK_HOLE UINT32_MAX
#define FK_LINK_MEMBER (UINT32_MAX - 1)

/// The size of a link in a group, and in an ordered column's chain.
#define FK_WIDE_LINK_WORDS 4
#define FK_CHAIN_LINK_WORDS 2

typedef struct fk_entries_usage {
    uint32_t first, end; // The entries lie in this range, which neither starts nor ends in a hole.
    uint32_t bytes_end;  // No span reaches past this.
    uint32_t bytes_live; // What the entries count against the byte capacity.
} fk_entries_usage;

/// Offsets from the start of the block.
typedef struct fk_entries_layout {
    uint64_t room;
    uint64_t roots, entries, key_links, column_links, chains, tables, table_size, bytes;
} fk_entries_layout;

/// An entry store, located in its block. It lasts until the capacity changes.
typedef struct fk_entries {
    fk_table index; ///< Of the keys. It also knows the type, the block and the entries.
    fk_entries_usage *usage;
    fk_entries_layout layout;
    uint32_t capacity;
} fk_entries;

/// Closes the holes. Entries keep their order.
FK_API void fk_entries_compact(const fk_type *type, fk_header *block);

FK_INLINE size_t fk_column_count(const fk_type *type) {
    return type->kind == FK_KIND_COLUMN_MAP ? type->value.schema->field_count - 1 : 0;
}

/// How many of the first `count` columns are hashed.
FK_INLINE size_t fk_hashed_columns(const fk_type *type, size_t count) {
    return count ? fk_count_bits(fk_low_bits(~type->ordered_columns, (unsigned)count)) : 0;
}

FK_INLINE size_t fk_key_link_words(const fk_type *type) {
    return type->kind == FK_KIND_MULTIMAP ? FK_WIDE_LINK_WORDS : 1;
}

FK_INLINE fk_entries_layout fk_entries_lay_out(const fk_type *type, const fk_header *plan) {
    const uint64_t columns = fk_column_count(type), word = sizeof(uint32_t);
    const uint64_t hashed = fk_hashed_columns(type, (size_t)columns);
    fk_entries_layout at;
    at.room = ((uint64_t)plan->capacity * 5 + 3) / 4;
    at.roots = sizeof(fk_header) + sizeof(fk_entries_usage);
    at.entries = fk_align_up(at.roots + columns * word, type->entry_align);
    at.key_links = at.entries + at.room * type->entry_size;
    if (type->entry_align < word) at.key_links = fk_align_up(at.key_links, word);
    at.column_links = at.key_links + at.room * fk_key_link_words(type) * word;
    at.chains = at.column_links + columns * at.room * FK_WIDE_LINK_WORDS * word;
    at.tables = at.chains + (columns - hashed) * at.room * FK_CHAIN_LINK_WORDS * word;
    at.table_size = fk_align_up(fk_table_size(plan, (size_t)word), word);
    at.bytes = at.tables + (1 + hashed) * at.table_size;
    if (type->keying == FK_KEYING_SPAN) at.bytes = fk_align_up(at.bytes, plan->entry_align);
    return at;
}

/// For a block that is still laid out as `plan` says.
FK_INLINE fk_entries fk_entries_as_planned(const fk_type *type, const fk_header *block,
                                           const fk_header *plan) {
    unsigned char *base = (unsigned char *)block;
    fk_entries store;
    store.layout = fk_entries_lay_out(type, plan);
    store.capacity = plan->capacity;
    store.usage = (fk_entries_usage *)(void *)(base + sizeof(fk_header));
    store.index =
        fk_table_at(type, block, plan, base + (size_t)store.layout.tables, sizeof(uint32_t));
    store.index.link_words = fk_key_link_words(type);
    store.index.links = fk_words_at(block, store.layout.key_links);
    store.index.keys = base + (size_t)store.layout.entries;
    store.index.key_stride = type->entry_size;
    store.index.bytes = base + (size_t)store.layout.bytes;
    return store;
}

FK_INLINE fk_entries fk_entries_of(const fk_type *type, const fk_header *block) {
    return fk_entries_as_planned(type, block, block);
}

FK_INLINE unsigned char *fk_entries_at(const fk_entries *store, size_t position) {
    unsigned char *entry = (unsigned char *)fk_index_key(&store->index, position);
    FK_ASSUME(entry != NULL);
    return entry;
}

FK_INLINE uint32_t fk_entries_position(const fk_entries *store, const void *entry) {
    return (uint32_t)((size_t)((const unsigned char *)entry - store->index.keys) /
                      store->index.key_stride);
}

FK_INLINE bool fk_entries_is_hole(const fk_entries *store, size_t position) {
    return *fk_index_link(&store->index, position) == FK_LINK_HOLE;
}

/// Whether the index has `key`, and if so the position of the entry that its slot names.
FK_INLINE bool fk_index_find(const fk_table *index, const void *key, uint32_t *position) {
    fk_probe probe;
    if (!fk_table_find(index, key, fk_table_hash(index, key), &probe)) return false;
    *position = fk_index_entry(probe.slot);
    return true;
}

/// Gives an entry the empty slot where a lookup ended.
FK_INLINE void fk_index_add(const fk_table *index, const fk_probe *free_slot, size_t position) {
    fk_index_bind(index, free_slot->index, position);
    index->control[free_slot->index] = (uint8_t)free_slot->control;
}

FK_INLINE bool fk_entries_have_room(const fk_entries *store) {
    const fk_header *block = store->index.block;
    return block->count < block->capacity && store->usage->end < store->layout.room;
}

/// Takes the next position. The caller writes the entry and links it.
FK_INLINE uint32_t fk_entries_append(const fk_entries *store) {
    store->index.block->count++;
    return store->usage->end++;
}

/// Leaves a hole for an entry that is in no index any more.
FK_INLINE void fk_entries_vacate(const fk_entries *store, size_t position) {
    fk_entries_usage *usage = store->usage;
    *fk_index_link(&store->index, position) = FK_LINK_HOLE;
    if (--store->index.block->count == 0) {
        usage->first = usage->end = 0;
    } else if (position == usage->first) {
        while (fk_entries_is_hole(store, position)) position++;
        usage->first = (uint32_t)position;
    } else if (position + 1 == usage->end) {
        while (fk_entries_is_hole(store, position)) position--;
        usage->end = (uint32_t)position + 1;
    }
}

FK_INLINE void fk_entries_show(const fk_entries *store, fk_cursor *cursor, size_t position) {
    FK_ASSERT(!fk_entries_is_hole(store, position),
              "another view removed this entry while iterating");
    cursor->place = position;
    cursor->entry = fk_entries_at(store, position);
}

// `bottom` is the next position and `left` the end. Below `top` there is no hole to look for.
FK_INLINE fk_cursor fk_entries_begin(const fk_type *type, const fk_header *block) {
    const fk_entries_usage *usage = fk_entries_of(type, block).usage;
    fk_cursor cursor = fk_cursor_on((fk_header *)block);
    cursor.bottom = usage->first;
    cursor.left = usage->end;
    cursor.top = usage->end - usage->first == block->count ? usage->end : 0;
    return cursor;
}

FK_INLINE bool fk_entries_next(const fk_type *type, fk_cursor *cursor) {
    fk_entries store = fk_entries_of(type, cursor->block);
    if (FK_UNLIKELY(cursor->bottom >= cursor->top)) {
        while (cursor->bottom < cursor->left && fk_entries_is_hole(&store, cursor->bottom))
            cursor->bottom++;
        if (cursor->bottom == cursor->left) return false;
    }
    fk_entries_show(&store, cursor, cursor->bottom++);
    return true;
}

/// Whether `removed` holes, which still link to each other, are the ring of the one at `position`.
FK_API FK_PURE bool fk_multimap_lost_group(const fk_type *type, const fk_header *block,
                                           size_t position, uint32_t removed);

// The links from the upcoming entry on hold only if nothing went but the current entry or its key.
FK_INLINE bool fk_entries_resume_links(const fk_entries *store, fk_cursor *cursor,
                                       fk_loop_change change) {
    const fk_type *type = store->index.type;
    if (!change.removed) return change.has_only_removals;
    if (!cursor->entry || !fk_entries_is_hole(store, cursor->place)) return false;
    cursor->entry = NULL;
    cursor->ordinal--;
    if (change.removed == 1) return true;
    cursor->upcoming = FK_NO_INDEX;
    return type->kind == FK_KIND_MULTIMAP &&
           fk_multimap_lost_group(type, cursor->block, cursor->place, change.removed);
}

FK_INLINE bool fk_entries_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    const fk_entries store = fk_entries_of(type, cursor->block);
    if (cursor->block->count == 0) {
        fk_cursor_end(cursor);
        return true;
    }
    if (cursor->route || type->kind == FK_KIND_MULTIMAP) {
        if (fk_entries_resume_links(&store, cursor, change)) return true;
        fk_cursor_end(cursor);
        return false;
    }
    cursor->top = 0;
    cursor->left = fk_min_size(cursor->left, store.usage->end);
    cursor->bottom = fk_min_size(fk_max_size(cursor->bottom, store.usage->first), cursor->left);
    if (cursor->entry && fk_entries_is_hole(&store, cursor->place)) cursor->entry = NULL;
    return true;
}

FK_END_C

#endif
