// What each kind of container supplies. Everything else is written once, in terms of this.
#ifndef FK_CONTAINERS_KIND_H
#define FK_CONTAINERS_KIND_H

#include <firkin/detail/loop.h>

typedef struct fk_entry_span fk_entry_span;
typedef struct fk_used_bytes fk_used_bytes;

/// What identifies an entry. The states of the kinds in one family differ in the same ways.
typedef enum fk_family {
    FK_FAMILY_SEQUENCE,  ///< Its index.
    FK_FAMILY_UNORDERED, ///< Its key.
    FK_FAMILY_ORDERED,   ///< The same, and the order counts.
    FK_FAMILY_MULTIMAP,  ///< Its key and an ordinal.
    FK_FAMILY_SLOTS      ///< Its handle or its index, and the free slots count (free_slots.h).
} fk_family;

/// The first members of a kind's operations.
#define FK_KIND_NAMED(number, name) .kind = (number), .formats = {name "/field", name "/raw"}

typedef struct fk_kind_ops {
    fk_kind kind;
    const char *formats[2]; ///< By fk_mode.
    uint8_t version;        ///< Of its block.
    fk_family family;
    bool takes_key, takes_value; ///< What a stamp names.
    const fk_type *only_type;    ///< Of a kind that takes neither.
    bool is_hashed;
    bool is_sorted;            ///< It finds a key by comparing, and walks in the order of the keys.
    bool is_circular;          ///< A sequence that starts at the header's `head`, and wraps.
    bool has_bits;             ///< The entries are the words of a bit set, which never shift.
    bool is_text;              ///< The entries are the characters of one string.
    bool is_append_only;       ///< No entry changes, and only the last can be removed.
    bool has_shifting_indexes; ///< An entry has no identity but its place.
    bool has_columns;          ///< Its rows' fields after the first are columns.
    bool has_generations;      ///< Its slots give out handles, and its entries are dense.
    uint32_t default_capacity; ///< Where the options name none.
    uint32_t bytes_per_entry;  ///< The default byte capacity. 0 if the kind keeps no bytes.

    /// Whether a row may have these fields after its first, the user's value. It indexes them, so
    /// they cannot change in place. NULL if the kind's values are no rows.
    bool (*takes_row)(const fk_schema *row);

    /// Sets the capacity, and whatever follows from it, to hold at least `capacity` entries.
    /// It leaves a sound header as it is, given its own capacity.
    void (*plan)(fk_header *header, uint32_t capacity);
    /// Plans the smallest block for what `block` holds. NULL if the count decides that.
    void (*tighten)(const fk_type *type, const fk_header *block, fk_header *planned);
    uint64_t (*body_size)(const fk_type *type, const fk_header *header);
    /// Moves the body from the plan `old` to that of its header, in a block that fits both.
    /// NULL if nothing has to move.
    void (*rearrange)(const fk_type *type, fk_header *block, const fk_header *old);
    /// Also makes a zeroed body sound. NULL if the entries are fixed when the block is built.
    void (*clear)(const fk_type *type, fk_header *block);

    /// Copies what is in use, apart from the entries, to a zeroed body of the same plan, whose
    /// entries may have another layout. NULL if there is no such thing.
    void (*copy_bookkeeping)(const fk_type *type, fk_header *block, const fk_type *source_type,
                             const fk_header *source);

    /// Makes what follows from the entries and has not been copied, once they are written in
    /// place. NULL if there is no such thing.
    void (*reindex)(const fk_type *type, fk_header *block);
    /// The same for one slot, before its entry leaves or after it has come.
    void (*index_slot)(const fk_type *type, fk_header *block, uint32_t slot, bool is_in);
    /// The same for the free slots, after they were rewritten. NULL if `index_slot` is.
    void (*forget_slots)(const fk_type *type, fk_header *block);

    /// Adds the parts of the block that are in use (used_bytes.h). NULL to take all of it.
    void (*list_used)(const fk_type *type, const fk_header *block, fk_used_bytes *used);

    /// Whether every verb is safe on this body, whose header is sound. It never hashes.
    bool (*is_sound)(const fk_type *type, const fk_header *block);
    /// Whether the indexes of a sound body tell the truth. NULL if it has none, or if finding each
    /// key shows that.
    bool (*is_consistent)(const fk_type *type, const fk_header *block);

    fk_cursor (*begin)(const fk_type *type, const fk_header *block);
    bool (*next)(const fk_type *type, fk_cursor *cursor);
    /// Makes the next step safe, and clears `entry` if that is gone. Returns whether the removals
    /// leave each other entry to be visited once.
    bool (*resume)(const fk_type *type, fk_cursor *cursor, fk_loop_change change);
    /// Moves a new cursor to the entry of `key`.
    bool (*find)(const fk_type *type, const void *key, fk_cursor *cursor);
    /// Corrects a walk's key and value. NULL if they are the entry's own, or an index.
    void (*view)(fk_walk *walk);
    /// Corrects an entry span (entry_span.h). NULL if the body starts with `count` entries.
    void (*fit_span)(fk_entry_span *span);
    fk_status (*put)(fk_container *container, const void *key, const void *value);
    fk_status (*remove)(fk_container *container, const void *key); ///< NULL if `clear` is.

    /// A kind with no `clear` gets all its entries at once, as from fk_container_build().
    fk_status (*build)(fk_container *container, const fk_type *type, fk_allocator allocator,
                       fk_allocator scratch, const void *keys, const void *values, size_t count);
} fk_kind_ops;

/// The operations last forever.
static inline const fk_kind_ops *fk_ops_of(const fk_type *type) {
    return type->ops();
}

/// NULL for a number that is no kind. Whatever calls it links every kind.
const fk_kind_ops *fk_ops_of_kind(fk_kind kind);

/// The same keys and values, in a plain map.
fk_type fk_type_as_map(const fk_type *type);

/// Whether each value has a type of its own, and each block an alignment.
static inline bool fk_type_holds_any(const fk_type *type) {
    return type->value.kind == FK_DATA_ANY;
}

/// What the stamp called FK_VALUE. It lasts as long as the type.
const fk_field *fk_users_value(const fk_type *type);

/// Gives the entries another alignment, and with it their size and the value's offset.
void fk_type_lay_out(fk_type *type, size_t entry_align);

/// False for a stamp that names the schema of another struct, or if `kind` has been changed.
bool fk_type_fits_its_schemas(const fk_type *type);

/// 0 for a kind that keeps no bytes.
uint32_t fk_default_byte_capacity(const fk_type *type, size_t capacity);

/// Sets the members of a header that describe an entry.
void fk_describe_entries(fk_header *header, const fk_type *type);

/// The header of an empty container.
fk_header fk_header_for(const fk_type *type, uint8_t flags, uint32_t capacity);

uint64_t fk_block_size(const fk_type *type, const fk_header *header);

static inline fk_bytes fk_bytes_of_block(const fk_type *type, const fk_header *block) {
    return (fk_bytes){block, (size_t)fk_block_size(type, block)};
}

/// Whether two headers differ in no more than the count and the seed, on which no size depends.
static inline bool fk_plans_match(const fk_header *a, const fk_header *b) {
    const size_t rest = offsetof(fk_header, seed) - offsetof(fk_header, capacity);
    return memcmp(a, b, offsetof(fk_header, count)) == 0 &&
           memcmp((const char *)a + offsetof(fk_header, capacity),
                  (const char *)b + offsetof(fk_header, capacity), rest) == 0;
}

/// fk_block_size() for many blocks of one type, where most have the plan of the one before.
typedef struct fk_sizer {
    const fk_type *type;
    const fk_header *latest;
    size_t size;
} fk_sizer;

/// The header has to stay as it is until the next call.
static inline size_t fk_size_by(fk_sizer *sizer, const fk_header *block) {
    if (!sizer->latest || !fk_plans_match(sizer->latest, block))
        sizer->size = (size_t)fk_block_size(sizer->type, block);
    sizer->latest = block;
    return sizer->size;
}

static inline size_t fk_block_align(const fk_header *header) {
    return fk_max_size(header->entry_align, 8);
}

/// NULL if the allocator refuses.
static inline fk_header *fk_block_clone(fk_allocator allocator, fk_bytes block) {
    void *copy = fk_allocate(allocator, block.size, fk_block_align(block.data));
    return copy ? memcpy(copy, block.data, block.size) : NULL;
}

/// fk_block_verify() for a block whose header is sound.
fk_status fk_block_verify_body(const fk_type *type, const fk_header *block);

bool fk_container_is_readable(const fk_container *container);
bool fk_container_is_writable(const fk_container *container);

/// Whether it is neither fixed nor in borrowed bytes.
bool fk_container_can_resize(const fk_container *container);

/// Initialises the container with a block of that header, whose body is zeroed.
fk_status fk_container_create(fk_container *container, const fk_type *type, fk_allocator allocator,
                              const fk_header *header);

/// The same, and then it is an empty container. Not for a kind that is built.
fk_status fk_container_create_empty(fk_container *container, const fk_type *type,
                                    fk_allocator allocator, const fk_header *header);

/// An empty container of any kind. `options` may be NULL, and one that is built ignores them.
fk_status fk_container_init_empty(fk_container *container, const fk_type *type,
                                  fk_allocator allocator, const fk_options *options);

// The three steps of a change of size. A block grows before it takes its plan, and shrinks after.
void *fk_resize_block(fk_container *container, size_t old_size, size_t new_size);
void fk_move_to_block(fk_container *container, void *block, size_t size);
void fk_adopt_plan(fk_container *container, const fk_header *planned);

/// Grows to a plan in which nothing is smaller. New bytes are zeroed, so that equal histories give
/// equal blocks, except for those in the first `unwritten` bytes of the body.
fk_status fk_container_grow_to(fk_container *container, const fk_header *planned,
                               uint64_t unwritten);

/// The same, to at least `capacity`.
fk_status fk_container_grow(fk_container *container, size_t capacity, uint64_t unwritten);

/// The header of the smallest block for what `block` holds.
fk_header fk_tightest_plan(const fk_type *type, const fk_header *block);

/// Replaces the block with a copy of `state`, grown to a plan in which nothing is smaller.
fk_status fk_container_copy_in(fk_container *container, fk_bytes state, const fk_header *planned);

/// The part of a block's section that is in use, by its offsets under two plans.
typedef struct fk_section {
    uint64_t from, to, size;
} fk_section;

/// The sections are in the order of the block, and all move up or all move down.
void fk_move_sections(fk_header *block, const fk_section *sections, size_t count);

/// `plan` for a kind where nothing follows from the capacity.
void fk_plan_exactly(fk_header *header, uint32_t capacity);

/// Twice `capacity`, or `needed` if that is more, within the limits.
size_t fk_doubled(size_t capacity, size_t needed);

/// `begin`, `next` and `resume` for a body that starts with `count` entries.
fk_cursor fk_dense_begin(const fk_type *type, const fk_header *block);
bool fk_dense_next(const fk_type *type, fk_cursor *cursor);
bool fk_dense_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change);

/// Sets a walk's key, value and ordinal from its cursor. `view` is that of its kind.
static inline void fk_walk_show(fk_walk *walk, void (*view)(fk_walk *walk)) {
    const fk_type *type = walk->type;
    walk->key_view.index = (uint32_t)walk->cursor.place;
    walk->key = type->key.size ? walk->cursor.entry : (const void *)&walk->key_view;
    walk->value = walk->cursor.entry + type->value.offset;
    walk->ordinal = walk->cursor.ordinal;
    if (view) view(walk);
}

/// For `find`, given what a typed lookup returned.
static inline bool fk_cursor_at_value(const fk_type *type, fk_cursor *cursor, void *value) {
    if (value) cursor->entry = (unsigned char *)value - type->value.offset;
    return value != NULL;
}

static inline uint32_t fk_load_index(const void *key) {
    return (uint32_t)fk_load(key, sizeof(uint32_t));
}

static inline fk_status fk_removal(bool was_there) {
    return was_there ? FK_OK : FK_NOT_FOUND;
}

#endif
