// The verbs of a map, in terms of the one step that differs between its kinds: placing a key.
#ifndef FK_DETAIL_PLACEMENT_H
#define FK_DETAIL_PLACEMENT_H

#include <firkin/detail/block.h>

/// FK_OK for a new entry whose value is not written yet, FK_EXISTS for an old one, or a failure
/// with no entry.
typedef struct fk_placement {
    unsigned char *entry;
    fk_status status;
} fk_placement;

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
