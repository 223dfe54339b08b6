// Verifies an entry store. Every reference has one that points back, so no memory is needed to see
// that nothing is reached twice.
#include "containers/column.h"
#include "containers/entries.h"
#include "containers/spans.h"

static bool usage_is_sound(const fk_entries *store) {
    const fk_entries_usage *usage = store->usage;
    size_t count = store->index.block->count, found = 0;
    if (count == 0) return usage->first == 0 && usage->end == 0;
    if (usage->end > store->layout.room || !fk_entries_is_live(store, usage->first) ||
        !fk_entries_is_live(store, usage->end - 1))
        return false;
    for (uint32_t at = usage->first; fk_entries_reach(store, &at); at++) found++;
    return found == count;
}

// The size of the ring at `anchor`, or 0 if it is broken.
static size_t ring_size(const fk_entries *store, const fk_table *index, uint32_t anchor) {
    size_t size = 1;
    for (uint32_t at = anchor;; size++) {
        uint32_t next = fk_group_at(index, at)->next;
        if (!fk_entries_is_live(store, next) || fk_group_at(index, next)->previous != at) return 0;
        if (next == anchor) return size == fk_group_at(index, anchor)->count ? size : 0;
        if (fk_group_at(index, next)->slot != FK_LINK_MEMBER) return 0;
        at = next;
    }
}

static bool index_is_sound(const fk_entries *store, const fk_table *index) {
    size_t used = 0, reached = 0;
    for (size_t slot = 0; slot < index->slot_count; slot++) {
        if (index->control[slot] == FK_CONTROL_EMPTY) continue;
        uint32_t at = fk_index_entry(fk_table_slot(index, slot));
        if (!fk_entries_is_live(store, at) || *fk_index_link(index, at) != slot) return false;
        size_t size = index->link_words == 1 ? 1 : ring_size(store, index, at);
        if (size == 0) return false;
        reached += size;
        used++;
    }
    return reached == index->block->count && fk_table_is_sound(index, used);
}

bool fk_entries_are_sound(const fk_type *type, const fk_header *block) {
    fk_entries store = fk_entries_of(type, block);
    if (!usage_is_sound(&store) || !index_is_sound(&store, &store.index)) return false;
    for (size_t i = 0; i < fk_column_count(type); i++) {
        fk_column column;
        fk_column_locate(&column, &store, i);
        if (!(column.is_ordered ? fk_ordered_column_is_sound(&store, i)
                                : index_is_sound(&store, &column.index)))
            return false;
    }
    return fk_spans_are_sound(&store);
}

// The entry that a lookup of the key at `position` gives, or FK_NO_INDEX.
static uint32_t look_up(const fk_table *index, uint32_t position) {
    fk_text text = {NULL, 0};
    const void *key = fk_table_as_given(index, fk_index_key(index, position), &text);
    uint32_t found;
    return fk_index_find(index, key, &found) ? found : FK_NO_INDEX;
}

static bool index_is_consistent(const fk_entries *store, const fk_table *index) {
    for (uint32_t at = store->usage->first; fk_entries_reach(store, &at); at++) {
        // A member agrees with the next one, and so in the end with its anchor.
        bool is_member = *fk_index_link(index, at) == FK_LINK_MEMBER;
        if (look_up(index, at) != (is_member ? look_up(index, fk_group_at(index, at)->next) : at))
            return false;
    }
    return true;
}

bool fk_entries_are_consistent(const fk_type *type, const fk_header *block) {
    fk_entries store = fk_entries_of(type, block);
    for (size_t i = 0; i < fk_column_count(type); i++) {
        fk_column column;
        fk_column_locate(&column, &store, i);
        if (!column.is_ordered && !index_is_consistent(&store, &column.index)) return false;
    }
    return index_is_consistent(&store, &store.index);
}
