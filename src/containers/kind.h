// What each kind of container supplies. Everything else is written once, in terms of this.
#ifndef FK_CONTAINERS_KIND_H
#define FK_CONTAINERS_KIND_H

#include <firkin/detail/block.h>

typedef struct fk_kind_ops {
    uint8_t version;
    bool is_hashed;

    /// Sets the capacity, and whatever follows from it, to hold at least `capacity` entries.
    void (*plan)(fk_header *header, uint32_t capacity);
    uint64_t (*body_size)(const fk_type *type, const fk_header *header);
    /// Moves the body from the plan `old` to that of its header, in a block that fits both.
    /// NULL if nothing has to move.
    void (*rearrange)(const fk_type *type, fk_header *block, const fk_header *old);
    void (*clear)(const fk_type *type, fk_header *block);

    /// Whether every verb is safe on this body, whose header is sound. It never hashes.
    bool (*is_sound)(const fk_type *type, const fk_header *block);

    fk_cursor (*begin)(const fk_type *type, const fk_header *block);
    bool (*next)(const fk_type *type, fk_cursor *cursor);
    const void *(*find)(const fk_type *type, const fk_header *block, const void *key);
    fk_status (*put)(fk_container *container, const void *key, const void *value);
    bool (*remove)(fk_container *container, const void *key);
} fk_kind_ops;

extern const fk_kind_ops fk_array_ops;
extern const fk_kind_ops fk_map_ops;

/// The operations last forever.
const fk_kind_ops *fk_ops_of(const fk_type *type);

/// False for a stamp that names the schema of another struct.
bool fk_type_fits_its_schemas(const fk_type *type);

/// The header of an empty container.
fk_header fk_header_for(const fk_type *type, uint8_t flags, uint32_t capacity);

uint64_t fk_block_size(const fk_type *type, const fk_header *header);

static inline size_t fk_block_align(const fk_type *type) {
    return fk_max_size(type->entry_align, 8);
}

/// fk_block_verify() for a block whose header is sound.
fk_status fk_block_verify_body(const fk_type *type, const fk_header *block);

/// Grows to at least `capacity`. New bytes are zeroed, so that equal histories give equal blocks,
/// except for those in the first `unwritten` bytes of the body.
fk_status fk_container_grow(fk_container *container, size_t capacity, uint64_t unwritten);

#endif
