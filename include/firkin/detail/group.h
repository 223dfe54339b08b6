// An index whose keys may repeat: that of a multimap, and of a hashed column. The entries of one
// key are a ring, oldest first. The newest is the anchor, which holds the ring's slot and count.
#ifndef FK_DETAIL_GROUP_H
#define FK_DETAIL_GROUP_H

#include <firkin/detail/entries.h>

FK_BEGIN_C

typedef struct fk_group_link {
    uint32_t slot;  // FK_LINK_MEMBER, except at the anchor.
    uint32_t count; // At the anchor. No loop relies on it, as misplaced keys can make it wrong.
    uint32_t next, previous;
} fk_group_link;

/// Some entries that follow one another in a ring or a tree, by the first and the last.
typedef struct fk_stretch {
    uint32_t first; ///< FK_NO_INDEX if there are none.
    uint32_t last;
} fk_stretch;

FK_INLINE fk_group_link *fk_group_at(const fk_table *index, size_t position) {
    return (fk_group_link *)(void *)index->links + position;
}

/// Adds the entry to the group where a lookup of its key ended, or starts one there.
FK_INLINE void fk_group_add(const fk_table *index, const fk_probe *probe, bool is_there,
                            uint32_t position) {
    fk_group_link *link = fk_group_at(index, position);
    if (!is_there) {
        link->count = 1;
        link->next = link->previous = position;
        fk_index_add(index, probe, position);
        return;
    }
    uint32_t previous = fk_index_entry(probe->slot);
    fk_group_link *anchor = fk_group_at(index, previous);
    uint32_t next = anchor->next;
    link->count = anchor->count + 1;
    link->next = next;
    link->previous = previous;
    anchor->slot = FK_LINK_MEMBER;
    anchor->next = fk_group_at(index, next)->previous = position;
    fk_index_bind(index, probe->index, position);
}

FK_INLINE void fk_group_remove(const fk_table *index, uint32_t position) {
    fk_group_link link = *fk_group_at(index, position);
    uint32_t anchor;
    if (link.next == position) {
        fk_table_erase(index, link.slot);
        return;
    }
    if (link.slot != FK_LINK_MEMBER) {
        fk_index_bind(index, link.slot, link.previous);
        fk_group_at(index, link.previous)->count = link.count - 1;
    } else if (fk_index_find(index, fk_index_key(index, position), &anchor)) {
        fk_group_at(index, anchor)->count--;
    }
    fk_group_at(index, link.previous)->next = link.next;
    fk_group_at(index, link.next)->previous = link.previous;
}

FK_INLINE fk_stretch fk_group_find(const fk_table *index, const void *key) {
    fk_stretch group = {FK_NO_INDEX, FK_NO_INDEX};
    if (fk_index_find(index, key, &group.last)) group.first = fk_group_at(index, group.last)->next;
    return group;
}

FK_INLINE size_t fk_group_count(const fk_table *index, const void *key) {
    uint32_t anchor;
    return fk_index_find(index, key, &anchor) ? fk_group_at(index, anchor)->count : 0;
}

FK_INLINE void fk_cursor_follow(fk_cursor *cursor, fk_stretch stretch) {
    cursor->upcoming = stretch.first;
    cursor->limit = stretch.last;
    cursor->ordinal = UINT32_MAX; // The first step makes it 0.
}

FK_END_C

#endif
