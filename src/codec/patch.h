// How one value differs from another, field by field.
#ifndef FK_CODEC_PATCH_H
#define FK_CODEC_PATCH_H

#include "codec/bytes.h"
#include "codec/format.h"

bool fk_anys_same(const fk_part *part, const fk_any *a, const fk_any *b);

static inline bool fk_values_same(const fk_part *part, const void *a, const void *b) {
    if (part->field->kind == FK_DATA_ANY) return fk_anys_same(part, a, b);
    if (part->step->kind != FK_STEP_VIEW && fk_bytes_same(a, b, part->size)) return true;
    return !part->is_verbatim && fk_elements_same(part->step, a, b);
}

/// The values are not the same.
void fk_write_patch(fk_writer *out, const fk_part *part, const void *from, const void *to);

/// If `value` is a view, points it at a copy in the reader's workspace.
void fk_keep_viewed(fk_reader *in, const fk_part *part, void *value);

/// A copy of a value, and of what it views, in the reader's workspace. NULL on failure.
void *fk_keep_value(fk_reader *in, const fk_part *part, const void *value);

/// fk_read_values(), with what they view copied too.
void *fk_read_kept_values(fk_reader *in, const fk_part *part, size_t count);

/// Returns a copy of `count` adjacent values, each with its patch applied, or NULL. An any
/// map's values come one at a time.
void *fk_read_patches(fk_reader *in, const fk_part *part, const void *from, size_t count);

#endif
