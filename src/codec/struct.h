// A struct's schema, checked and compiled.
#ifndef FK_CODEC_STRUCT_H
#define FK_CODEC_STRUCT_H

#include "codec/format.h"

/// It points into itself, so it cannot be copied.
typedef struct fk_struct_codec {
    fk_field whole;
    const fk_step *step;
    fk_step_buffer steps;
} fk_struct_codec;

/// FK_INVALID for a struct with a list, unless it is only to be inspected.
fk_status fk_struct_codec_init(fk_struct_codec *codec, const fk_schema *schema, fk_purpose purpose);

#endif
