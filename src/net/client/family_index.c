#include "net/client/family_index.h"

static fk_family_entry *entry_of(fk_family_index *index, uint32_t slot) {
    fk_family_entry *entry = fk_family_index_get_or_add(index, slot, NULL);
    FK_ASSERT(entry, "room is made before an entry is added");
    return entry;
}

static void forget_if_alone(fk_family_index *index, uint32_t slot) {
    const fk_family_entry *entry = fk_family_index_find(index, slot);
    if (entry && !entry->parent && !entry->first_child) (void)fk_family_index_remove(index, slot);
}

static void leave(fk_family_index *index, uint32_t slot) {
    fk_family_entry *own = fk_family_index_find(index, slot);
    if (!own || !own->parent) return;
    const fk_family_entry old = *own;
    *own = (fk_family_entry){.first_child = old.first_child};
    if (old.next) entry_of(index, old.next)->previous = old.previous;
    if (old.previous)
        entry_of(index, old.previous)->next = old.next;
    else
        entry_of(index, old.parent)->first_child = old.next;
    forget_if_alone(index, slot);
    forget_if_alone(index, old.parent);
}

void fk_family_index_set(fk_family_index *index, uint32_t slot, uint32_t parent, uint64_t order) {
    leave(index, slot);
    if (!parent) return;
    fk_family_entry *above = entry_of(index, parent);
    const uint32_t next = above->first_child;
    above->first_child = slot;
    if (next) entry_of(index, next)->previous = slot;
    fk_family_entry *own = entry_of(index, slot);
    *own = (fk_family_entry){order, parent, own->first_child, next, 0};
}
