// The interner, the any map and the text map: ordered maps (ordered_core.h) whose entries start
// with the span of a text among the block's bytes. Each has one chunk there, in the order of the
// entries.
//
//   size         meaning
//   span size    the text
//   1            a NUL
//   value size   in an any map, the value, at the next multiple of its alignment
//   1            in an any map, a NUL
//
// The two maps have room for twice their byte capacity. So a new value fits beside the one that it
// replaces, and packing the chunks when the room runs out costs amortised O(1) per byte.
#ifndef FK_DETAIL_SPAN_CORE_H
#define FK_DETAIL_SPAN_CORE_H

#include <firkin/detail/ordered_core.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_interner)
FK_DECLARE_KIND(fk_any_map)

typedef struct fk_any_entry {
    fk_span key;
    uint64_t schema_id;
    uint32_t size;
    uint8_t kind;
    uint8_t align;
    uint16_t reserved; // 0.
} fk_any_entry;

FK_STATIC_ASSERT(sizeof(fk_any_entry) == 24, "the entry has no hidden padding");

/// An entry, which is NULL if the key is not there, and the bytes that its spans refer to.
typedef struct fk_any_found {
    fk_any_entry *entry;
    const unsigned char *bytes;
} fk_any_found;

FK_API fk_status fk_interner_place(fk_container *interner, fk_text text, uint32_t *id);

FK_API fk_status fk_any_map_store(fk_container *map, fk_text key, fk_any value);
FK_API FK_PURE fk_any_found fk_any_map_look_up(const fk_header *block, fk_text key);
FK_API bool fk_any_map_discard(fk_header *block, fk_text key);
FK_API void fk_any_map_erase(fk_header *block, size_t position);

/// Copies a struct of that schema to `out`, unless C could not read it.
FK_API fk_status fk_any_copy_struct(const fk_schema *schema, const void *value, void *out);

/// Copies bytes, which may overlap their new place, and puts a NUL after them.
FK_INLINE void fk_write_ended(unsigned char *to, const void *from, size_t size) {
    if (size) memmove(to, from, size);
    to[size] = 0;
}

/// Whether `source` lies in the block but not among the chunks, where it could not be followed.
FK_INLINE bool fk_is_own_bookkeeping(const fk_entries *store, const void *source, size_t size) {
    return size != 0 && (uintptr_t)source - (uintptr_t)store->index.block < store->layout.bytes;
}

FK_INLINE uint32_t fk_interner_id(const fk_type *type, const fk_header *block, fk_text text) {
    fk_entries store = fk_entries_of(type, block);
    uint32_t position;
    return fk_index_find(&store.index, &text, &position) ? position + 1 : 0;
}

FK_INLINE uint64_t fk_any_value_offset(const fk_any_entry *entry) {
    return fk_align_up((uint64_t)entry->key.offset + entry->key.size + 1, entry->align);
}

FK_INLINE fk_any fk_any_in(const unsigned char *bytes, const void *stored) {
    const fk_any_entry *entry = (const fk_any_entry *)stored;
    fk_any any = {(fk_data_kind)entry->kind, entry->align, entry->schema_id,
                  bytes + (size_t)fk_any_value_offset(entry), entry->size};
    return any;
}

FK_END_C

#endif
