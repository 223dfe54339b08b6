/// @file
/// The one interface that every container offers, for code that does not know its type.
///
/// Where there are no keys, an entry's identity takes the key's place: a `uint32_t` index in an
/// array, a string, a deque, a bit set and a pool, a `uint32_t` id in an interner, an `fk_handle`
/// in a slot map and a priority queue. In a multimap it is the key and an ordinal. An interner's
/// values and the keys of an any map and a text map are `fk_text`, an any map's values are
/// `fk_any`, and a bit set's are `uint64_t` words. Those of a column map and a priority queue are
/// rows: the value, and then the columns, or the priority and a `uint64_t` arrival that breaks
/// ties.
///
/// Functions that read take a type and the bytes of a block, which they trust: bytes from outside
/// go through fk_block_verify() first. Functions that write take an fk_container, and give
/// FK_INVALID if it is not initialised or is read-only.
#ifndef FK_CONTAINER_H
#define FK_CONTAINER_H

#include <firkin/allocator.h>
#include <firkin/any.h>
#include <firkin/declare.h>

FK_BEGIN_C

/// The most entries that a container holds.
#define FK_MAX_CAPACITY 0x7FFFFFFF
/// The largest key and value, in bytes, and their strictest alignment.
#define FK_MAX_KEY_SIZE 0xFFFF
#define FK_MAX_VALUE_SIZE 0x40000000
#define FK_MAX_ALIGN 64
/// The most bytes of text and values that an interner, an any map or a text map holds.
#define FK_MAX_BYTE_CAPACITY 0x7FFFFFFF
/// The largest size of a bit set.
#define FK_MAX_BITS 0x80000000U
#define FK_MAX_COLUMNS 16

/// Stored in blocks.
typedef enum fk_kind {
    FK_KIND_ARRAY = 1,
    FK_KIND_STRING,
    FK_KIND_MAP,
    FK_KIND_SET,
    FK_KIND_ORDERED_MAP,
    FK_KIND_ORDERED_SET,
    FK_KIND_MULTIMAP,
    FK_KIND_COLUMN_MAP,
    FK_KIND_INTERNER,
    FK_KIND_ANY_MAP,
    FK_KIND_PERFECT_MAP,
    FK_KIND_SLOT_MAP,
    FK_KIND_POOL,
    FK_KIND_DEQUE,
    FK_KIND_PRIORITY_QUEUE,
    FK_KIND_BIT_SET,
    FK_KIND_SORTED_MAP,
    FK_KIND_SORTED_SET,
    FK_KIND_TEXT_MAP
} fk_kind;

/// How keys are hashed and compared. Stored in blocks, as the identity of the hash.
typedef enum fk_keying {
    FK_KEYING_NONE = 0,
    FK_KEYING_BYTES, ///< Integers, enums, ids and FK_KEY_BYTES.
    FK_KEYING_FLOAT,
    FK_KEYING_TEXT,
    FK_KEYING_C_STRING,
    FK_KEYING_FIELDS, ///< FK_KEY_SCHEMA.
    FK_KEYING_CUSTOM, ///< FK_HASH and FK_EQUAL, or a sorted kind's FK_COMPARE.
    FK_KEYING_SPAN    ///< Text of any length, kept in the block.
} fk_keying;

struct fk_kind_ops;
struct fk_key_ops;

/// Describes a container. It comes from a stamp's `T_type()` or from fk_type_init(), and must
/// outlive its containers. Each file has its own copy of a stamp's, so never compare addresses.
typedef struct fk_type {
    fk_kind kind;
    fk_keying keying;
    fk_field key;   ///< At the start of an entry. FK_DATA_NONE where there are no keys.
    fk_field value; ///< Its offset is that in an entry.
    uint32_t entry_size;
    uint32_t entry_align;
    uint32_t ordered_columns; ///< Bit i is set if column i is ordered, and clear if it is hashed.
    uint64_t (*hash)(const void *key); ///< These two are for FK_KEYING_CUSTOM.
    bool (*equal)(const void *a, const void *b);
    int (*compare)(const void *a, const void *b); ///< In their place, in a sorted map or set.
    // The rest is private: the code of its kind and, unless they are 32- or 64-bit integers, of its
    // keys. So a program links only what it names.
    const struct fk_kind_ops *(*ops)(void);
    const struct fk_key_ops *(*key_ops)(void);
} fk_type;

typedef struct fk_options {
    size_t capacity; ///< This many entries fit with no further allocation.
    uint64_t seed;   ///< Of the hash. Use a secret one where strangers choose the keys.
    bool fixed;      ///< Never grow or shrink: past `capacity` comes FK_FULL.
    /// In an interner, an any map or a text map, the room for text and values. 0 sizes it by
    /// `capacity`.
    size_t byte_capacity;
    size_t align; ///< In an any map, the strictest alignment of a value. 0 means 16.
} fk_options;

// Private.
typedef struct fk_header fk_header;

// Private. Where it is not `uint64_t`, a compiler knows that a store to one of those leaves it
// alone.
typedef unsigned long long fk_counter;

/// What every typed handle wraps. Apart from `type`, the members are private.
typedef struct fk_container {
    fk_header *block;
    const fk_type *type;
    fk_allocator allocator;
    fk_lease lease;
    // A view's `block` is a placeholder. It asks its host for the real one at each use.
    const struct fk_host *host;
    fk_entity entity;
    uint16_t component;
    bool read_only;
    bool marks_edits;
    // What loops have to know of; see detail/loop.h.
    uint32_t removed_index;
    fk_counter edits;
    uint8_t column_edits[FK_MAX_COLUMNS];
} fk_container;

// Private: a place in an iteration. So are its members.
typedef struct fk_cursor {
    unsigned char *entry;
    fk_header *block;
    uint64_t pending; // Of the places below `top`, those still to visit. Bit 0 is `top - 1`.
    size_t top;
    uint64_t pending_ahead; // What those two will be next.
    size_t top_ahead;
    size_t bottom;
    size_t left;
    size_t place;      // Of `entry`.
    uint64_t identity; // Its handle or, in a debug build, fk_key_identity().
    uint32_t count, capacity;
    // For following the links between entries.
    uint32_t upcoming;
    uint32_t limit;
    uint32_t ordinal;
    uint8_t column;
    uint8_t route;
} fk_cursor;

/// An iteration over any block. `key` and `value` last until the next step.
typedef struct fk_walk {
    const void *key;
    const void *value;
    uint32_t ordinal; ///< In a multimap, how many older values the key has. Otherwise 0.
    // The rest is private.
    bool is_last;
    const fk_type *type;
    fk_cursor cursor;
    union {
        uint32_t index;
        fk_handle handle;
        fk_text text;
    } key_view;
    union {
        fk_text text;
        fk_any any;
    } value_view;
} fk_walk;

/// Describes a container at run time, exactly as a stamp of the same key and value does. Pass NULL
/// for what a stamp of that kind does not name: an array's key, a set's value, both for a string.
/// A priority queue's value is its row, in which the two numbers are not quantized.
/// The schemas must outlive the type. FK_INVALID for a faulty field or a key that cannot be hashed.
FK_API fk_status fk_type_init(fk_type *type, fk_kind kind, const fk_field *key,
                              const fk_field *value);

/// The same for a column map. The first field of `row` is the value, and the others the columns.
/// `row` must pass fk_schema_check(), so a struct value needs a schema.
FK_API fk_status fk_type_init_columns(fk_type *type, const fk_field *key, const fk_schema *row,
                                      uint32_t ordered_columns);

/// The type of a set, sorted if `type` is, with the keys of `type`, which was stamped with an
/// FK_KEY.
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
FK_API FK_PURE size_t fk_block_capacity(fk_bytes block);

/// The state of the hash's seed, which is as secret as the seed that it was derived from.
FK_API FK_PURE uint64_t fk_block_seed(fk_bytes block);

/// Whether `key` is there. If so, `*at` is a walk that stands at its entry; in a multimap that is
/// the oldest, and fk_walk_next() goes on to the key's other values.
FK_API bool fk_block_find(const fk_type *type, fk_bytes block, const void *key, fk_walk *at);

/// Walks the entries in the container's own order. It never hashes. The current entry may be
/// removed meanwhile; any other change that adds or removes entries ends the walk or makes it miss
/// some.
///
///     for (fk_walk walk = fk_block_walk(type, block); fk_walk_next(&walk);) ...
FK_API fk_walk fk_block_walk(const fk_type *type, fk_bytes block);
FK_API bool fk_walk_next(fk_walk *walk);

/// These are the verbs that all stamps share; see verbs/shared.h for each.
FK_API fk_status fk_container_init(fk_container *container, const fk_type *type,
                                   fk_allocator allocator, size_t capacity);
FK_API fk_status fk_container_init_with(fk_container *container, const fk_type *type,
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
                                fk_allocator allocator, void *block, size_t size);
FK_API fk_status fk_container_check(const fk_container *container);

typedef struct fk_world fk_world;
typedef struct fk_destroyed fk_destroyed;

/// The erased forms of the verbs `on`, `edit`, `add_to` and `build_on`, for a container on an
/// entity.
FK_API fk_status fk_container_on(fk_container *view, const fk_type *type, const fk_world *world,
                                 fk_entity entity, fk_component component);
FK_API fk_status fk_container_edit(fk_container *view, const fk_type *type, fk_world *world,
                                   fk_entity entity, fk_component component);
FK_API fk_status fk_container_add_to(fk_container *view, const fk_type *type, fk_world *world,
                                     fk_entity entity, fk_component component,
                                     const fk_options *options);
FK_API fk_status fk_container_build_on(fk_container *view, const fk_type *type, fk_world *world,
                                       fk_entity entity, fk_component component,
                                       fk_allocator scratch, const void *keys, const void *values,
                                       size_t count);

/// The erased form of the verb `on_destroyed`.
FK_API fk_status fk_container_on_destroyed(fk_container *view, const fk_type *type,
                                           const fk_destroyed *destroyed, fk_component component);

/// Makes room for `byte_capacity` bytes in all. FK_INVALID for a kind that keeps no bytes.
FK_API fk_status fk_container_reserve_bytes(fk_container *container, size_t byte_capacity);

/// Initialises a perfect map; see perfect_map.h for both.
FK_API fk_status fk_container_build(fk_container *container, const fk_type *type,
                                    fk_allocator allocator, fk_allocator scratch, const void *keys,
                                    const void *values, size_t count);
FK_API fk_status fk_container_build_from(fk_container *container, const fk_type *type,
                                         fk_allocator allocator, fk_allocator scratch,
                                         const fk_container *source);

/// Adds or overwrites an entry. Neither pointer may point into the container.
/// - A set ignores `value`, and a multimap always adds.
/// - An index in a sequence, or an interner's id, may be one past the end; further is FK_INVALID.
/// - FK_EXISTS if another text has that id or another id that text, or another handle that slot.
/// - Taking a particular slot of a pool or a slot map changes the order of reuse of the others.
/// - FK_INVALID for a key that a perfect map lacks.
FK_API fk_status fk_container_put(fk_container *container, const void *key, const void *value);

/// FK_NOT_FOUND if there is no such entry. A multimap loses all the key's values.
/// FK_INVALID in a perfect map, and for any id of an interner but the last.
FK_API fk_status fk_container_remove(fk_container *container, const void *key);

/// Overwrite and remove one value of a multimap's key, in time linear in its distance from the
/// nearer end. FK_NOT_FOUND if the key has no such value, FK_INVALID for another kind.
FK_API fk_status fk_container_put_nth(fk_container *container, const void *key, size_t ordinal,
                                      const void *value);
FK_API fk_status fk_container_remove_nth(fk_container *container, const void *key, size_t ordinal);

FK_END_C

#endif
