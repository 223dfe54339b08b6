// Stamps the verbs that every container has. Included once per stamp, after stamp_type.h.

/// The descriptor, for the erased interface and the codec. It lasts forever.
FK_VERB const fk_type *FK_T(type)(void) {
    return FK_TYPE;
}

/// The erased container. It lasts as long as the handle stays where it is.
FK_VERB fk_container *FK_T(base)(FK_NAME *self) {
    return &self->base;
}

/// Frees the block, and zeroes the handle. Safe on a zeroed or freed one, and after its arena
/// has released the block. A view's component stays.
FK_VERB void FK_T(free)(FK_NAME *self) {
    fk_container_free(&self->base);
}

// A bit set's verbs count bits, where its block counts words.
#ifdef FK_STAMP_COUNTS_BITS
#define FK_STAMP_COUNT(block) fk_bits_count(block, 0, SIZE_MAX)
#define FK_STAMP_IS_EMPTY(block) fk_bits_are_clear(block)
#define FK_STAMP_CAPACITY(block) fk_bits_capacity(block)
#define FK_STAMP_ENTRIES(capacity) fk_bits_words_to_hold(capacity)
#else
#define FK_STAMP_COUNT(block) (block)->count
#define FK_STAMP_IS_EMPTY(block) ((block)->count == 0)
#define FK_STAMP_CAPACITY(block) (block)->capacity
#define FK_STAMP_ENTRIES(capacity) capacity
#endif

FK_VERB size_t FK_T(count)(const FK_NAME *self) {
    return FK_STAMP_COUNT(fk_readable(&self->base));
}

FK_VERB bool FK_T(is_empty)(const FK_NAME *self) {
    return FK_STAMP_IS_EMPTY(fk_readable(&self->base));
}

FK_VERB size_t FK_T(capacity)(const FK_NAME *self) {
    return FK_STAMP_CAPACITY(fk_readable(&self->base));
}

/// Initialises `out` with a copy of the block, byte for byte.
FK_VERB fk_status FK_T(clone)(FK_NAME *out, fk_allocator allocator, const FK_NAME *source) {
    (void)fk_readable(&source->base);
    return fk_container_clone(&out->base, allocator, &source->base);
}

/// Returns the container, and leaves `source` zeroed.
FK_VERB FK_NAME FK_T(move)(FK_NAME *source) {
    FK_NAME moved = *source;
    memset(source, 0, sizeof *source);
    return moved;
}

/// The whole state. The pointer lasts until the capacity changes.
FK_VERB fk_bytes FK_T(bytes)(const FK_NAME *self) {
    (void)fk_readable(&self->base);
    return fk_container_bytes(&self->base);
}

/// Verifies a block as fk_block_verify() does, then uses it in place. The block is `allocator`'s
/// to resize and free from then on; for borrowed bytes pass fk_no_allocator().
FK_VERB fk_status FK_T(open)(FK_NAME *self, fk_allocator allocator, void *block, size_t size) {
    return fk_container_open(&self->base, FK_TYPE, allocator, block, size);
}

/// As `open`, for bytes that must not be written. Only verbs that read may follow.
FK_VERB fk_status FK_T(open_const)(FK_NAME *self, fk_bytes block) {
    return fk_container_open_const(&self->base, FK_TYPE, block);
}

/// As `open`, for trusted bytes, in O(1).
FK_VERB void FK_T(attach)(FK_NAME *self, fk_allocator allocator, void *block, size_t size) {
    FK_UNUSED fk_bytes bytes = {block, size};
    FK_ASSERT(fk_block_verify_header(FK_TYPE, bytes) == FK_OK,
              "the block is misaligned, or not of this type and size");
    fk_container_attach(&self->base, FK_TYPE, allocator, block, size);
}

/// Verifies the structure, and that every key is found where it is. FK_CORRUPT if not.
FK_VERB fk_status FK_T(check)(const FK_NAME *self) {
    (void)fk_readable(&self->base);
    return fk_container_check(&self->base);
}

/// Makes `view` a handle to the entity's component, which need not be freed. While the component is
/// gone, the view is an empty container that cannot grow. FK_NOT_FOUND if the entity has none now,
/// FK_MISMATCH if that is of another type. The view of a tracked component is read-only.
FK_VERB fk_status FK_T(on)(FK_NAME *view, const fk_world *world, fk_entity entity,
                           fk_component component) {
    return fk_container_on(&view->base, FK_TYPE, world, entity, component);
}

/// As `on`, for writing a tracked component. Each use of the view marks the container as edited.
FK_VERB fk_status FK_T(edit)(FK_NAME *view, fk_world *world, fk_entity entity,
                             fk_component component) {
    return fk_container_edit(&view->base, FK_TYPE, world, entity, component);
}

/// A read-only view of the container that a destroyed entity had, which lasts as long as
/// `destroyed`; see fk_client_destroyed(). FK_NOT_FOUND if it had none, and FK_MISMATCH if that is
/// of another type.
FK_VERB fk_status FK_T(on_destroyed)(FK_NAME *view, const fk_destroyed *destroyed,
                                     fk_component component) {
    return fk_container_on_destroyed(&view->base, FK_TYPE, destroyed, component);
}

#ifndef FK_STAMP_IS_FROZEN

/// Gives the entity an empty container, and views it as `edit` does. `options` may be NULL.
/// It fails as fk_world_add() does.
FK_VERB fk_status FK_T(add_to)(FK_NAME *view, fk_world *world, fk_entity entity,
                               fk_component component, const fk_options *options) {
#ifdef FK_STAMP_COUNTS_BITS
    const fk_options in_words = fk_bits_options(options);
    options = &in_words;
#endif
    return fk_container_add_to(&view->base, FK_TYPE, world, entity, component, options);
}

/// `capacity` entries fit with no further allocation. FK_INVALID if a schema is of another struct
/// than the key or value.
FK_VERB fk_status FK_T(init)(FK_NAME *self, fk_allocator allocator, size_t capacity) {
    return fk_container_init(&self->base, FK_TYPE, allocator, FK_STAMP_ENTRIES(capacity));
}

/// As `init`, with options, which may be NULL.
FK_VERB fk_status FK_T(init_with)(FK_NAME *self, fk_allocator allocator,
                                  const fk_options *options) {
#ifdef FK_STAMP_COUNTS_BITS
    const fk_options in_words = fk_bits_options(options);
    options = &in_words;
#endif
    return fk_container_init_with(&self->base, FK_TYPE, allocator, options);
}

/// Removes every entry, and keeps the capacity.
FK_VERB void FK_T(clear)(FK_NAME *self) {
    (void)fk_writable(&self->base);
    (void)fk_container_clear(&self->base);
}

/// Makes room for `capacity` entries in all. It never shrinks.
FK_VERB fk_status FK_T(reserve)(FK_NAME *self, size_t capacity) {
    (void)fk_writable(&self->base);
    return fk_container_reserve(&self->base, FK_STAMP_ENTRIES(capacity));
}

/// Gives back the memory that the entries do not need. A fixed container keeps it.
FK_VERB fk_status FK_T(shrink)(FK_NAME *self) {
    (void)fk_writable(&self->base);
    return fk_container_shrink(&self->base);
}

#endif

#undef FK_STAMP_COUNT
#undef FK_STAMP_IS_EMPTY
#undef FK_STAMP_CAPACITY
#undef FK_STAMP_ENTRIES
