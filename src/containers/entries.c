// Keeps an entry store in shape: closes its holes, resizes it and rebuilds its indexes.
#include "containers/entries.h"

#include "containers/column.h"
#include "containers/entry_span.h"
#include "containers/spans.h"
#include "containers/used_bytes.h"

static const fk_type span_keys = {.keying = FK_KEYING_SPAN, .key.size = sizeof(fk_span)};

// The index is a copy, and `keys` a constant in the common cases.
FK_INLINE size_t reindex_as(const fk_entries *store, fk_table index, const fk_type *keys) {
    const uint32_t end = store->usage->end, *holes = store->index.links;
    const size_t hole_stride = store->index.link_words;
    index.type = keys;
    index.slot_size = sizeof(uint32_t);
    size_t longest = 0, last_home = 0, last_slot = 0;
    for (uint32_t at = store->usage->first; at < end; at++) {
        if (holes[at * hole_stride] == FK_LINK_HOLE || *fk_index_link(&index, at) == FK_LINK_MEMBER)
            continue;
        fk_text text = {NULL, 0};
        uint64_t hash =
            fk_table_hash(&index, fk_table_as_given(&index, fk_index_key(&index, at), &text));
        size_t home = fk_table_home(&index, hash), slot, distance;
        fk_lanes empty = fk_window_zeros(fk_window_load(index.control + home));
        if (FK_LIKELY(empty)) {
            distance = fk_first_lane(empty);
            slot = home + distance;
        } else {
            // Equal keys, as in a block with zeroed pages, would otherwise take quadratic time.
            slot = fk_table_first_below(&index, home == last_home ? last_slot : home,
                                        FK_CONTROL_UNSETTLED);
            distance = fk_table_distance(&index, hash, slot);
            longest = fk_max_size(longest, distance);
            last_home = home;
            last_slot = slot;
        }
        index.control[slot] = fk_control_at_distance(&index, hash, distance);
        fk_index_bind(&index, slot, at);
    }
    return longest;
}

// Returns the longest probe, if that left its window.
static size_t reindex(const fk_entries *store, const fk_table *index) {
    fk_table_clear(index);
    if (fk_table_has_keys(index, &fk_keys_32)) return reindex_as(store, *index, &fk_keys_32);
    if (fk_table_has_keys(index, &fk_keys_64)) return reindex_as(store, *index, &fk_keys_64);
    if (fk_table_has_spans(index)) return reindex_as(store, *index, &span_keys);
    return reindex_as(store, *index, index->type);
}

// Returns whether an index is clustered, if it `audits`.
static bool reindex_all(const fk_entries *store, bool audits) {
    size_t longest = reindex(store, &store->index);
    bool is_clustered = audits && fk_table_is_clustered(&store->index, longest);
    for (size_t i = 0; i < fk_column_count(store->index.type); i++) {
        fk_column column;
        fk_column_locate(&column, store, i);
        if (column.is_ordered) continue;
        longest = reindex(store, &column.index);
        is_clustered |= audits && fk_table_is_clustered(&column.index, longest);
    }
    return is_clustered;
}

void fk_entries_reindex(const fk_entries *store) {
    (void)reindex_all(store, false);
}

static bool reindex_and_audit(const void *store) {
    return reindex_all(store, true);
}

void fk_entries_reseed(const fk_entries *store, uint64_t salt) {
    fk_reseed(store->index.block, salt, reindex_and_audit, store);
}

// Moves an entry's link, and tells whatever refers to it.
FK_INLINE void move_link(const fk_table *index, uint32_t from, uint32_t to) {
    uint32_t slot = *fk_index_link(index, from);
    if (index->link_words == FK_WIDE_LINK_WORDS) {
        // Word by word: a neighbour's move may just have written one, and a wider read would stall.
        const fk_group_link *old = fk_group_at(index, from);
        uint32_t next = old->next == from ? to : old->next;
        uint32_t previous = old->previous == from ? to : old->previous;
        *fk_group_at(index, to) = (fk_group_link){slot, old->count, next, previous};
        fk_group_at(index, previous)->next = to;
        fk_group_at(index, next)->previous = to;
    }
    if (slot != FK_LINK_MEMBER) fk_index_bind(index, slot, to);
}

static void compact_column(const fk_entries *store, size_t number) {
    fk_column column;
    fk_column_locate(&column, store, number);
    if (column.is_ordered) {
        fk_ordered_column_compact(store, number);
        return;
    }
    for (uint32_t from = store->usage->first, to = 0; fk_entries_reach(store, &from); from++)
        move_link(&column.index, from, to++);
}

// The store is a copy, and the size a constant in the common cases.
FK_INLINE void compact_entries(fk_entries store, size_t entry_size) {
    const uint32_t end = store.usage->end;
    store.index.key_stride = entry_size;
    store.index.slot_size = sizeof(uint32_t);
    // Holes lie at random, so they are found 64 at a time, with no branch to mispredict.
    for (uint32_t first = store.usage->first, to = 0; first < end; first += 64) {
        uint64_t live = 0;
        for (size_t at = fk_min_size(end, (size_t)first + 64); at-- > first;)
            live = 2 * live + !fk_entries_is_hole(&store, at);
        for (; live; live &= live - 1) {
            uint32_t from = first + fk_lowest_bit(live);
            memmove(fk_entries_at(&store, to), fk_entries_at(&store, from), entry_size);
            move_link(&store.index, from, to++);
        }
    }
}

static void compact(const fk_entries *store) {
    const fk_type *type = store->index.type;
    uint32_t count = store->index.block->count;
    if (store->usage->end == count) return;
    FK_ASSERT(store->usage->end - store->usage->first >= count,
              "the entries lie in the used range");
    for (size_t i = 0; i < fk_column_count(type); i++) compact_column(store, i);
    switch (type->entry_size) {
    case 8: compact_entries(*store, 8); break;
    case 16: compact_entries(*store, 16); break;
    default: compact_entries(*store, type->entry_size);
    }
    store->usage->first = 0;
    store->usage->end = count;
}

void fk_entries_compact(const fk_type *type, fk_header *block) {
    fk_entries store = fk_entries_of(type, block);
    compact(&store);
}

FK_INLINE bool find_key(const fk_table *index, const void *key, uint64_t *hash, fk_probe *probe) {
    if (fk_table_has_spans(index)) return fk_table_find_as(*index, &span_keys, key, hash, probe);
    return fk_table_find_erased(index, key, hash, probe);
}

fk_status fk_entries_seek(fk_container *container, const void *key, uint64_t hash,
                          fk_entries *store, fk_probe *probe) {
    const fk_type *type = container->type;
    for (bool may_reseed = true;;) {
        const fk_header *block = fk_block_of(container);
        *store = fk_entries_of(type, block);

        bool is_there = find_key(&store->index, key, &hash, probe);
        if (is_there && type->kind != FK_KIND_MULTIMAP) return FK_EXISTS;
        if (block->count == block->capacity) {
            fk_status status = fk_table_grow(container);
            if (status != FK_OK) return status;
        } else if (!fk_entries_have_room(store)) {
            compact(store);
            fk_note_reorder(container);
        } else if (may_reseed && !is_there &&
                   fk_table_needs_a_seed(&store->index, probe->distance, hash)) {
            fk_entries_reseed(store, hash);
            may_reseed = false;
            hash = FK_NO_HASH;
        } else {
            return is_there ? FK_EXISTS : FK_OK;
        }
    }
}

uint64_t fk_entries_body_size(const fk_type *type, const fk_header *header) {
    if (!fk_table_is_possible(header)) return INT64_MAX;
    return fk_entries_lay_out(type, header).bytes + fk_spans_room(type, header) -
           fk_body_offset(type);
}

void fk_entries_rearrange(const fk_type *type, fk_header *block, const fk_header *old) {
    fk_entries before = fk_entries_as_planned(type, block, old), store = fk_entries_of(type, block);
    if (fk_spans_room(type, block) < fk_spans_room(type, old)) fk_spans_pack(&before, NULL);
    if (block->capacity == old->capacity) return;
    fk_columns_upgrade(&before);
    compact(&before);

    const fk_entries_layout *from = &before.layout, *to = &store.layout;
    const uint64_t count = block->count, wide = sizeof(fk_group_link);
    fk_section sections[(FK_ORDERED_COLUMN_SECTIONS + 1) * FK_MAX_COLUMNS + 2];
    size_t used = 0;
    sections[used++] = (fk_section){from->key_links, to->key_links,
                                    count * fk_key_link_words(type) * sizeof(uint32_t)};
    for (size_t i = 0; count && i < fk_column_count(type); i++) {
        if (fk_column_is_ordered(type, i)) {
            fk_ordered_column_list_sections(sections + used, &before, &store, i);
            used += FK_ORDERED_COLUMN_SECTIONS;
        } else {
            sections[used++] = (fk_section){from->column_links + i * from->room * wide,
                                            to->column_links + i * to->room * wide, count * wide};
        }
    }
    for (size_t i = 0, size = sizeof(fk_chain_link); i < fk_count_bits(type->ordered_columns); i++)
        sections[used++] = (fk_section){from->chains + i * from->room * size,
                                        to->chains + i * to->room * size, count * size};
    sections[used++] = (fk_section){from->bytes, to->bytes, store.usage->bytes_end};
    fk_move_sections(block, sections, used);
    if (count == 0 && fk_column_count(type)) fk_columns_rebuild(&store);
    if (fk_resize_needs_a_seed(&store.index, &before.index))
        fk_entries_reseed(&store, count);
    else
        fk_entries_reindex(&store);
}

void fk_entries_clear(const fk_type *type, fk_header *block) {
    fk_entries store = fk_entries_of(type, block);
    *store.usage = (fk_entries_usage){0};
    block->count = 0;
    if (fk_column_count(type)) fk_columns_rebuild(&store);
    fk_entries_reindex(&store);
}

static void copy_slots(const fk_table *to, const fk_table *from) {
    memcpy(to->control, from->control, from->slot_count + FK_CONTROL_TAIL);
    for (size_t slot = 0; slot < from->slot_count; slot++)
        if (from->control[slot] != FK_CONTROL_EMPTY)
            memcpy(fk_table_slot(to, slot), fk_table_slot(from, slot), sizeof(uint32_t));
}

void fk_entries_copy_bookkeeping(const fk_type *type, fk_header *block, const fk_type *source_type,
                                 const fk_header *source) {
    fk_entries to = fk_entries_of(type, block), from = fk_entries_of(source_type, source);
    const uint32_t first = from.usage->first;
    *to.usage = *from.usage;
    copy_slots(&to.index, &from.index);
    for (uint32_t at = first; at < from.usage->end; at++)
        memcpy(fk_index_link(&to.index, at), fk_index_link(&from.index, at),
               (fk_entries_is_hole(&from, at) ? 1 : from.index.link_words) * sizeof(uint32_t));

    for (size_t i = 0; i < fk_column_count(type); i++) {
        fk_column column, original;
        fk_column_locate(&column, &to, i);
        fk_column_locate(&original, &from, i);
        if (column.is_ordered) {
            fk_ordered_column_copy(&to, &from, i);
            continue;
        }
        copy_slots(&column.index, &original.index);
        for (uint32_t at = first; fk_entries_reach(&from, &at); at++)
            *fk_group_at(&column.index, at) = *fk_group_at(&original.index, at);
    }
    if (type->keying == FK_KEYING_SPAN) fk_spans_copy(&to, &from);
}

// Of a section with an item of that size for each position.
static void add_positions(fk_used_bytes *used, const fk_entries *store, uint64_t start,
                          size_t size) {
    fk_add_used(used, start + (uint64_t)store->usage->first * size,
                start + (uint64_t)store->usage->end * size);
}

void fk_entries_list_used(const fk_type *type, const fk_header *block, fk_used_bytes *used) {
    const fk_entries store = fk_entries_of(type, block);
    const fk_entries_layout *at = &store.layout;
    fk_add_used(used, 0, at->entries);
    fk_add_used(used, at->bytes, at->bytes + store.usage->bytes_end);
    add_positions(used, &store, at->entries, type->entry_size);
    add_positions(used, &store, at->key_links, fk_key_link_words(type) * sizeof(uint32_t));
    if (used->use == FK_USED_BY_STATE) return;
    fk_add_used(used, at->tables, at->tables + at->table_size);
    if (used->use == FK_USED_BY_LOOKUPS) return;
    for (size_t i = 0, size = sizeof(fk_group_link); i < fk_column_count(type); i++) {
        const uint64_t start = at->column_links + i * at->room * size;
        if (fk_column_is_ordered(type, i))
            fk_add_used(used, start, start + at->room * size);
        else
            add_positions(used, &store, start, size);
    }
    for (size_t i = 0, size = sizeof(fk_chain_link); i < fk_count_bits(type->ordered_columns); i++)
        add_positions(used, &store, at->chains + i * at->room * size, size);
    fk_add_used(used, at->tables + at->table_size, at->bytes);
}

fk_cursor fk_entries_begin_walk(const fk_type *type, const fk_header *block) {
    return fk_entries_begin(type, block);
}

bool fk_entries_step_walk(const fk_type *type, fk_cursor *cursor) {
    return fk_entries_next(type, cursor);
}

bool fk_entries_resume_walk(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_entries_resume(type, cursor, change);
}

bool fk_entries_find(const fk_type *type, const void *key, fk_cursor *cursor) {
    fk_entries store = fk_entries_of(type, cursor->block);
    fk_probe probe;
    uint64_t hash = FK_NO_HASH;
    if (!find_key(&store.index, key, &hash, &probe)) return false;
    fk_entries_show(&store, cursor, fk_index_entry(probe.slot));
    return true;
}

void fk_entries_fit_span(fk_entry_span *span) {
    fk_entries store = fk_entries_of(span->type, span->block);
    span->entries = fk_entries_at(&store, 0);
    span->first = store.usage->first;
    span->end = store.usage->end;
    if (span->end - span->first == span->block->count) return;
    span->marks = store.index.links;
    span->mark_stride = store.index.link_words;
}
