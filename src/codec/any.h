// The values of an any map, which carry their type with them.
#ifndef FK_CODEC_ANY_H
#define FK_CODEC_ANY_H

#include "codec/bytes.h"
#include "codec/format.h"

/// Describes a value's data. A struct that the options do not list has no schema.
fk_field fk_any_field(const fk_part *part, const fk_any *any);

/// It points into itself, so it cannot be copied.
typedef struct fk_any_step {
    fk_field field;
    fk_lone_step lone;
} fk_any_step;

/// Compiles that field in the part's form. NULL for a struct that is not listed.
const fk_step *fk_step_of_any(const fk_part *part, const fk_any *any, fk_any_step *out);

static inline fk_text fk_any_string(const fk_any *any) {
    return (fk_text){any->data, any->size};
}

void fk_write_any(fk_writer *out, const fk_part *part, const fk_any *any);

/// The data lies in the reader's bytes or its workspace.
fk_any fk_read_any(fk_reader *in, const fk_part *part);

#endif
