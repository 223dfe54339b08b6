// The verbs of a map, in terms of the one step that differs between its kinds: placing a key.
#ifndef FK_DETAIL_PLACEMENT_H
#define FK_DETAIL_PLACEMENT_H

#include <firkin/detail/block.h>
#include <firkin/text.h>

/// FK_OK for a new entry whose value is not written yet, FK_EXISTS for an old one, or a failure
/// with no entry.
typedef struct fk_placement {
    unsigned char *entry;
    fk_status status;
} fk_placement;

/// Makes a fixed string of `text`, or fails as fk_text_store() does, and gives that to `slowly`.
FK_INLINE fk_placement fk_place_text_slowly(const fk_type *type, fk_container *map, fk_text text,
                                            uint64_t hash,
                                            fk_placement (*slowly)(fk_container *, const void *,
                                                                   uint64_t)) {
    fk_string128 key;
    const fk_placement refused = {NULL, fk_text_store(key.c_str, type->key.size, text)};
    return refused.status == FK_OK ? slowly(map, &key, hash) : refused;
}

FK_INLINE fk_status fk_placed_put(const fk_type *type, fk_placement placed, const void *value) {
    if (!placed.entry) return placed.status;
    if (type->value.size) memcpy(placed.entry + type->value.offset, value, type->value.size);
    return FK_OK;
}

FK_INLINE fk_status fk_placed_add(const fk_type *type, fk_placement placed, const void *value) {
    if (placed.status == FK_OK) memcpy(placed.entry + type->value.offset, value, type->value.size);
    return placed.status;
}

FK_INLINE void *fk_placed_value(const fk_type *type, fk_placement placed, bool *added) {
    if (added) *added = placed.status == FK_OK;
    if (!placed.entry) return NULL;
    if (placed.status == FK_OK) memset(placed.entry + type->value.offset, 0, type->value.size);
    return placed.entry + type->value.offset;
}

#endif
