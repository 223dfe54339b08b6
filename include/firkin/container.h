/// @file
/// The one interface that every container offers, for code that does not know its type.
///
/// An entry's identity is its key. In an array or a string that is its index, as a `uint32_t`.
/// Functions that read take a type and the bytes of a block, which they trust: bytes from outside
/// go through fk_block_verify() first. Functions that write take an fk_container, and give
/// FK_INVALID if it is not initialised or is read-only.
#ifndef FK_CONTAINER_H
#define FK_CONTAINER_H

#include <firkin/allocator.h>
#include <firkin/schema.h>

FK_BEGIN_C

/// The most entries that a container holds.
#define FK_MAX_CAPACITY 0x7FFFFFFF
/// The largest key and value, in bytes, and their strictest alignment.
#define FK_MAX_KEY_SIZE 0xFFFF
#define FK_MAX_VALUE_SIZE 0x40000000
#define FK_MAX_ALIGN 64

/// Stored in blocks.
typedef enum fk_kind { FK_KIND_ARRAY = 1, FK_KIND_STRING, FK_KIND_MAP, FK_KIND_SET } fk_kind;

/// How keys are hashed and compared. Stored in blocks, as the identity of the hash.
typedef enum fk_keying {
    FK_KEYING_NONE = 0,
    FK_KEYING_BYTES, ///< Integers, enums, ids and FK_KEY_BYTES.
    FK_KEYING_FLOAT,
    FK_KEYING_TEXT,
    FK_KEYING_C_STRING,
    FK_KEYING_FIELDS, ///< FK_KEY_SCHEMA.
    FK_KEYING_CUSTOM  ///< FK_HASH and FK_EQUAL.
} fk_keying;

/// Describes a container. It comes from a stamp's `T_type()` or from fk_type_init(), and must
/// outlive its containers. Each file has its own copy of a stamp's, so never compare addresses.
typedef struct fk_type {
    fk_kind kind;
    fk_keying keying;
    fk_field key;   ///< At the start of an entry. FK_DATA_NONE where the key is an index.
    fk_field value; ///< Its offset is that in an entry.
    uint32_t entry_size;
    uint32_t entry_align;
    uint64_t (*hash)(const void *key); ///< These two are for FK_KEYING_CUSTOM.
    bool (*equal)(const void *a, const void *b);
} fk_type;

typedef struct fk_options {
    size_t capacity; ///< This many entries fit with no further allocation.
    uint64_t seed;   ///< Of the hash. Use a secret one where strangers choose the keys.
    bool fixed;      ///< Never grow or shrink: past `capacity` comes FK_FULL.
} fk_options;

typedef struct fk_header fk_header;

/// What every typed handle wraps. Apart from `type`, the members are private.
typedef struct fk_container {
    fk_header *block;
    const fk_type *type;
    fk_allocator allocator;
    const uint32_t *scope; // Holds `scope_id` until the container's scratch scope ends.
    uint32_t scope_id;
    bool read_only;
} fk_container;

/// A place in an iteration. The members are private.
typedef struct fk_cursor {
    unsigned char *entry;
    fk_header *block;
    uint64_t pending; // Of the places below `top`, those still to visit. Bit 0 is `top - 1`.
    size_t top;
    uint64_t pending_ahead; // What those two will be next.
    size_t top_ahead;
    size_t bottom;
    size_t left;
    size_t place; // Of `entry`.
    uint32_t capacity;
} fk_cursor;

/// An iteration over any block. `key` and `value` last until the next step.
typedef struct fk_walk {
    const void *key;
    const void *value;
    // The rest is private.
    const fk_type *type;
    fk_cursor cursor;
    uint32_t index;
} fk_walk;

/// Describes a container at run time, exactly as a stamp of the same key and value does. Pass NULL
/// for what the kind lacks: an array's key, a set's value, both for a string. The schemas must
/// outlive the type. FK_INVALID for a faulty field or a key that cannot be hashed.
FK_API fk_status fk_type_init(fk_type *type, fk_kind kind, const fk_field *key,
                              const fk_field *value);

/// The type of a set with the keys of `type`, which is a map or a set.
FK_API fk_type fk_type_of_keys(const fk_type *type);

/// Whether a block of this type means the same in another process: it holds no pointers.
FK_API FK_PURE bool fk_type_is_pointer_free(const fk_type *type);

/// Checks the structure in linear time, and calls no user function. FK_MISMATCH for a block of
/// another type or version, FK_CORRUPT for a damaged one or a wrong size, FK_INVALID for a
/// misaligned one or a type that holds pointers.
FK_API fk_status fk_block_verify(const fk_type *type, fk_bytes block);

/// The O(1) part of fk_block_verify(): alignment, type and size. Pointers are allowed.
FK_API FK_PURE fk_status fk_block_verify_header(const fk_type *type, fk_bytes block);

FK_API FK_PURE size_t fk_block_count(fk_bytes block);

/// The state of the hash's seed, which is as secret as the seed that it was derived from.
FK_API FK_PURE uint64_t fk_block_seed(fk_bytes block);

/// Returns the value of `key`, or NULL. For a set it is not NULL, but has no bytes to read.
/// The pointer lasts as long as the block is unchanged.
FK_API const void *fk_block_find(const fk_type *type, fk_bytes block, const void *key);

/// Walks the entries in the container's own order. It never hashes.
///
///     for (fk_walk walk = fk_block_walk(type, block); fk_walk_next(&walk);) ...
FK_API fk_walk fk_block_walk(const fk_type *type, fk_bytes block);
FK_API bool fk_walk_next(fk_walk *walk);

/// These are the verbs that all stamps share; see detail/stamp_verbs.h for each.
FK_API fk_status fk_container_init(fk_container *container, const fk_type *type,
                                   fk_allocator allocator, const fk_options *options);
FK_API void fk_container_free(fk_container *container);
FK_API fk_status fk_container_clear(fk_container *container);
FK_API fk_status fk_container_reserve(fk_container *container, size_t capacity);
FK_API fk_status fk_container_shrink(fk_container *container);
FK_API fk_status fk_container_clone(fk_container *out, fk_allocator allocator,
                                    const fk_container *source);
FK_API FK_PURE fk_bytes fk_container_bytes(const fk_container *container);
FK_API fk_status fk_container_open(fk_container *container, const fk_type *type,
                                   fk_allocator allocator, void *block, size_t size);
FK_API fk_status fk_container_open_const(fk_container *container, const fk_type *type,
                                         fk_bytes block);
FK_API void fk_container_attach(fk_container *container, const fk_type *type,
                                fk_allocator allocator, void *block);
FK_API fk_status fk_container_check(const fk_container *container);

/// Adds or overwrites an entry. An index may be one past the end; further is FK_INVALID.
/// Neither pointer may point into the container. A set ignores `value`.
FK_API fk_status fk_container_put(fk_container *container, const void *key, const void *value);

/// FK_NOT_FOUND if there is no such entry.
FK_API fk_status fk_container_remove(fk_container *container, const void *key);

FK_END_C

#endif
