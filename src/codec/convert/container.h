// Converts a container from one type to another. Problems read as in value.h.
#ifndef FK_CODEC_CONVERT_CONTAINER_H
#define FK_CODEC_CONVERT_CONTAINER_H

#include "codec/convert/value.h"

#include <firkin/container.h>

/// One side of a conversion.
typedef struct fk_named_type {
    const char *name;
    const fk_type *type;
    const fk_schema *const *schemas; ///< The structs that an any map may hold.
    size_t schema_count;
} fk_named_type;

/// A struct that an any map may hold.
typedef struct fk_any_conversion {
    fk_field from, to; ///< `to` has no schema if the struct is no longer listed.
    uint64_t from_id, to_id;
    fk_conversion conversion;
    bool is_dropped; ///< It is not listed, and the planner was told.
} fk_any_conversion;

typedef struct fk_converter {
    const fk_type *from, *to;
    const struct fk_kind_ops *ops; ///< Those of `to`.
    fk_conversion key, value;
    fk_any_conversion *structs;
    size_t struct_count;
    bool keeps_places; ///< Entries stay where they are, and with them their order.
    bool is_identity;
    bool is_verbatim; ///< And every byte of an entry is in use.
} fk_converter;

fk_status fk_converter_init(fk_converter *converter, fk_named_type from, fk_named_type to,
                            const fk_planner *planner);

/// Tells the planner the structs in the block that `name` does not list, and then drops them.
void fk_drop_unlisted(fk_converter *converter, fk_bytes source, const char *name,
                      const fk_planner *planner);

/// Where places are kept: fills the zeroed body of `block`, whose header is set, with what is in
/// use in `source`. An array's and a slot map's plan need only hold that.
fk_status fk_convert_in_place(const fk_converter *converter, const fk_header *source,
                              fk_header *block, fk_problem *problem);

/// Initialises `out`.
fk_status fk_convert(const fk_converter *converter, fk_bytes source, fk_container *out,
                     fk_allocator allocator, fk_allocator scratch, fk_problem *problem);

/// Completes the problem of a call above or in value.h, which words none for a lack of room.
fk_status fk_fail_to_convert(fk_problem *problem, fk_status status, const char *name);

/// Whether the block's keys are where a type's own FK_HASH, which may have changed, puts them.
bool fk_hash_is_current(const fk_type *type, fk_bytes block);

/// Gives a type with FK_KEYING_CUSTOM, whose functions a save cannot hold, ones that find nothing.
void fk_forget_hash(fk_type *type);
bool fk_lacks_hash(const fk_type *type);

#endif
