// The header that every block starts with, and how inline code gets at it.
//
//   offset  size  meaning
//   0       1     kind: fk_kind
//   1       1     version of that kind's layout
//   2       1     flags: FK_FLAG_...
//   3       1     identity of the hash: fk_keying
//   4       4     count of entries
//   8       4     capacity
//   12      4     in a hash table, its slots; otherwise 0
//   16      2     size of a key
//   18      1     alignment of an entry
//   19      1     in a hash table, how many low bits of a hash it leaves unused; otherwise 0
//   20      4     size of a value
//   24      8     seed of the hash
//
// Some kinds give a field that they do not need another meaning, as the unions below show.
// The body follows at offset 32, or 64 for entries aligned to that. An entry is a key, then a value
// at the next multiple of the entry's alignment. A block's size is rounded up to a multiple of 8.
#ifndef FK_DETAIL_BLOCK_H
#define FK_DETAIL_BLOCK_H

#include <firkin/assertion.h>
#include <firkin/container.h>
#include <firkin/detail/bits.h>

enum {
    FK_FLAG_FIXED = 1,
    FK_FLAG_CROWDED = 2 // New seeds did not shorten the probes, so none is tried at this size.
};

/// No entry, where an index is stored.
#define FK_NO_INDEX UINT32_MAX

typedef struct fk_slot_counts {
    uint32_t end;     // Slots from here on are fresh.
    uint32_t retired; // Of a slot map.
} fk_slot_counts;

struct fk_header {
    uint8_t kind;
    uint8_t version;
    uint8_t flags;
    uint8_t keying;
    uint32_t count;
    uint32_t capacity;
    union {
        uint32_t slot_count;
        uint32_t slot_room; // Slot map and priority queue.
        uint32_t spilled;   // Perfect map.
    };
    uint16_t key_size; // In a text map, the low bits of the size of a value.
    uint8_t entry_align;
    uint8_t hash_shift;
    union {
        uint32_t value_size;
        uint32_t byte_capacity; // Interner, any map and text map.
    };
    union {
        uint64_t seed;
        fk_slot_counts slot_counts; // Slot map, priority queue and pool.
        uint32_t head;              // Deque.
    };
};

FK_STATIC_ASSERT(sizeof(fk_header) == 32, "the header has no hidden padding");

#define FK_LOGGED_EDITS 4

/// An edit through a view, which the block's other views have to know of; see loop.h.
typedef struct fk_logged_edit {
    const fk_container *view;
    fk_counter amount;
    uint32_t slot;
    uint32_t index; ///< Of the element that an array lost, or of the column that was set.
    uint16_t component;
} fk_logged_edit;

/// What a view needs of the world in which its block lies.
typedef struct fk_host {
    unsigned char *base;
    /// Where the block's offset from `base` is kept, or NULL if the entity has no such component.
    uint32_t *(*find)(const struct fk_host *host, fk_entity entity, uint32_t component);
    /// Marks the container whose offset is kept there as edited.
    void (*note_edit)(const struct fk_host *host, const uint32_t *offset);
    /// Moves on whenever anything in the world is added, removed or moved, but for an entry of a
    /// container or a spawn.
    fk_counter changes;
    fk_status refusal; ///< Why its allocator last returned NULL.
    uint32_t edit_count;
    fk_logged_edit edits[FK_LOGGED_EDITS]; ///< A ring of the latest.
} fk_host;

FK_INLINE size_t fk_body_offset(const fk_type *type) {
    return type->entry_align > sizeof(fk_header) ? type->entry_align : sizeof(fk_header);
}

FK_INLINE unsigned char *fk_body(const fk_type *type, const fk_header *block) {
    return (unsigned char *)block + fk_body_offset(type);
}

/// An array of 32-bit words, `offset` bytes into the block.
FK_INLINE uint32_t *fk_words_at(const fk_header *block, uint64_t offset) {
    return (uint32_t *)(void *)((unsigned char *)block + (size_t)offset);
}

FK_BEGIN_C

/// Where a view's block is now. If its component is gone, a block for which fk_is_gone() holds.
FK_API FK_PURE fk_header *fk_view_locate(const fk_container *view);

/// The value of a key or a handle, or NULL, in a view too. Not for a multimap.
FK_API FK_PURE void *fk_find_slowly(const fk_container *container, const void *key);

/// Declares `name_ops`, which a kind's source file defines, and `name_kind` for an fk_type's `ops`.
/// That is a function because the address of a DLL's data is no constant.
#define FK_DECLARE_KIND(name)                                                                      \
    FK_API extern const struct fk_kind_ops name##_ops;                                             \
    static inline FK_UNUSED const struct fk_kind_ops *name##_kind(void) {                          \
        return &name##_ops;                                                                        \
    }

FK_END_C

FK_INLINE bool fk_is_released(const fk_container *container) {
    return container->lease.outermost &&
           fk_lease_has_ended(&container->lease, container->allocator);
}

/// NULL if there is none.
FK_INLINE fk_header *fk_block_of(const fk_container *container) {
    return FK_LIKELY(!container->host) ? container->block : fk_view_locate(container);
}

/// The block, for reading. It lasts until the capacity changes.
FK_INLINE fk_header *fk_readable(const fk_container *container) {
    fk_header *block = fk_block_of(container);
    FK_ASSERT(block, "the container is not initialised, or was freed or moved");
    FK_ASSERT(!fk_is_released(container), "the container's arena was reset, rewound or freed, or "
                                          "its scratch scope has ended");
    return block;
}

/// The block or, for a view, a placeholder that is both empty and full. A verb that tries this
/// first meets a view only on its rare path, so a loop of lookups can read the header once.
FK_INLINE fk_header *fk_block_or_placeholder(const fk_container *container) {
    return container->block;
}

FK_INLINE bool fk_is_placeholder(const fk_header *block) {
    return block->kind == 0;
}

/// Whether a located block stands for a component that is gone. Of any type, it is empty and has no
/// capacity. It is a constant, so not even a write that changes nothing may reach it.
FK_INLINE bool fk_is_gone(const fk_header *block) {
    return block->kind == 0;
}

FK_INLINE fk_header *fk_writable(const fk_container *container) {
    fk_header *block = fk_readable(container);
    FK_ASSERT(!container->read_only, "the container was opened read-only");
    return block;
}

FK_INLINE fk_cursor fk_cursor_on(fk_header *block) {
    fk_cursor cursor = FK_ZEROED;
    cursor.block = block;
    cursor.count = block->count;
    cursor.capacity = block->capacity;
    cursor.upcoming = FK_NO_INDEX;
    return cursor;
}

#endif
