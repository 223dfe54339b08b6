/// @file
/// A view of one value that knows its type: what an any map takes and gives.
#ifndef FK_ANY_H
#define FK_ANY_H

#include <firkin/memory.h>
#include <firkin/schema.h>

FK_BEGIN_C

typedef struct fk_any {
    /// A number, a bool, a char or an id; FK_DATA_TEXT for text of any length; FK_DATA_OPAQUE for a
    /// byte string; FK_DATA_STRUCT.
    fk_data_kind kind;
    uint32_t align;     ///< That of a struct, the size of a number or an id, and otherwise 1.
    uint64_t schema_id; ///< fk_schema_id() of a struct, and otherwise 0.
    const void *data;   ///< Borrowed. NULL where there is no value.
    size_t size;
} fk_any;

/// Views a number, a bool, a char or an id.
static inline fk_any fk_any_of_scalar(fk_data_kind kind, const void *data, size_t size) {
    fk_any any = {kind, (uint32_t)size, 0, data, size};
    return any;
}

static inline fk_any fk_any_of_text(fk_text text) {
    fk_any any = {FK_DATA_TEXT, 1, 0, text.data, text.size};
    return any;
}

static inline fk_any fk_any_of_bytes(fk_bytes bytes) {
    fk_any any = {FK_DATA_OPAQUE, 1, 0, bytes.data, bytes.size};
    return any;
}

FK_API fk_any fk_any_of_struct(const fk_schema *schema, const void *data);

// Private: text or a byte string, which no field describes.
static inline bool fk_any_is_string(const fk_any *any) {
    return any->kind == FK_DATA_TEXT || any->kind == FK_DATA_OPAQUE;
}

/// Texts of different lengths are of one type, and so are byte strings.
static inline bool fk_any_same_type(fk_any a, fk_any b) {
    return a.kind == b.kind && a.align == b.align && a.schema_id == b.schema_id &&
           (fk_any_is_string(&a) || a.size == b.size);
}

FK_END_C

#endif
