/// @file
/// C has no reflection, so a schema lists a struct's fields once:
///
///     static const fk_field item_fields[] = {
///         FK_FIELD_U16(item, charges),
///         FK_FIELD_QUANTIZED(item, wear, 0, 1, 8),
///         FK_FIELD_BOUNDED(item, runes, rune_count, UINT(5)),
///     };
///     FK_SCHEMA(item, item_fields);    // defines item_schema
///
/// A macro that does not fit its member's type fails to compile. Schemas are plain data: to build
/// one at run time, fill in the structs and call fk_schema_check().
#ifndef FK_SCHEMA_H
#define FK_SCHEMA_H

#include <firkin/detail/classify.h>
#include <firkin/detail/field_macros.h>

FK_BEGIN_C

/// The most fields that one struct can list.
#define FK_MAX_FIELDS 4096
/// The most levels of structs, the outermost included.
#define FK_MAX_SCHEMA_DEPTH 8
#define FK_MAX_QUANTIZED_BITS 32

/// The name of the first field of a stamped column map's row, which no column can have.
#define FK_ROW_VALUE_NAME "(value)"

typedef struct fk_schema fk_schema;

/// Describes a member of a struct, or a container's key or value. In an array, everything before
/// `length` but the offset is about one element. What does not apply is zero.
typedef struct fk_field { // NOLINT(clang-analyzer-optin.performance.Padding): new members go last.
    const char *name;
    fk_data_kind kind;
    uint32_t offset; ///< In its struct.
    uint32_t size;   ///< In memory, in bytes.
    /// How many bits an integer uses, or a float is quantized to. 0 means all.
    uint32_t bits;
    const fk_schema *schema; ///< For FK_DATA_STRUCT.
    double min, max;         ///< The range of a quantized float.
    uint32_t choices;        ///< An enum is FK_DATA_UNSIGNED, with values below this.
    uint32_t length;         ///< How many elements an array has room for.
    /// In a bounded array, the integer in the same struct that counts the elements in use.
    uint32_t count_offset;
    uint8_t count_size;
    bool is_unsent;    ///< Payloads and deltas leave it out.
    const char *alias; ///< The names that it has in older saves, with commas between.
    /// A quantized float sends a value past its range as the nearer end, and NaN as it does 0.
    bool is_clamped;
} fk_field;

struct fk_schema {
    const char *name;
    uint32_t size;
    uint32_t align; ///< 0 means that of the most aligned field.
    const fk_field *fields;
    uint32_t field_count;
    const void *defaults; ///< A struct of this type: the values of the fields that a save lacks.
    /// Private: which bytes are members, from FK_SCHEMA. It counts only while the sizes agree.
    const void *member_map;
    uint32_t member_map_size;
    /// The members that it does not list may be lost. The schemas in a save say so.
    bool allows_gaps;
};

/// What is wrong with a schema. The texts last as long as the schema.
typedef struct fk_schema_problem {
    const char *schema;
    const char *field; ///< NULL if no one field is at fault.
    const char *reason;
} fk_schema_problem;

/// FK_INVALID for a mistake, FK_TOO_LARGE past a limit. `problem` may be NULL.
FK_API fk_status fk_schema_check(const fk_schema *schema, fk_schema_problem *problem);

/// Bytes of a struct that hold a member which its schema does not list, and perhaps padding too.
typedef struct fk_schema_gap {
    const fk_schema *schema; ///< The one that was asked about, or one nested in it.
    uint32_t offset, size;
} fk_schema_gap;

/// Finds forgotten fields in a schema that passes fk_schema_check(). Returns how many gaps cannot
/// be padding, and writes the first `capacity` of them. Whatever would save, send or compare a
/// struct with a gap gives FK_INVALID.
FK_API size_t fk_schema_gaps(const fk_schema *schema, fk_schema_gap *gaps, size_t capacity);

/// A hash of the struct's name and size, and of each field's name, type and place.
FK_API FK_PURE uint64_t fk_schema_id(const fk_schema *schema);

/// Describes a whole struct as one field, to be a key or a value at run time.
FK_API fk_field fk_field_of_schema(const fk_schema *schema);

/// Whether two values are the same, field by field and bit for bit. Padding, the bytes after a
/// fixed string's NUL and a bounded array's unused elements do not count.
FK_API FK_PURE bool fk_field_same(const fk_field *field, const void *a, const void *b);

/// Returns -1, 0 or 1. Numbers go by value, with -0 equal to +0 and NaNs last; text by content;
/// structs field by field; anything else by its bytes.
FK_API FK_PURE int fk_field_compare(const fk_field *field, const void *a, const void *b);

/// Sets each quantized field of the struct at `value` that is sent to what a receiver would get.
/// FK_TOO_LARGE for a value that is outside its range and not clamped; otherwise it fails as
/// fk_schema_check() does. A failure leaves `value` unchanged.
FK_API fk_status fk_quantize(const fk_schema *schema, void *value);

/// The same for one value that `field` describes, such as a single float.
FK_API fk_status fk_field_quantize(const fk_field *field, void *value);

FK_END_C

// clang-format off

/// Defines `type_schema` from an array of fields.
#define FK_SCHEMA(type, field_array) FK_DEFINE_SCHEMA(type##_schema, #type, type, field_array, NULL)

/// The same, with the name of a static `type` that holds the defaults.
#define FK_SCHEMA_WITH_DEFAULTS(type, field_array, defaults)                                       \
    FK_DEFINE_SCHEMA(type##_schema, #type, type, field_array, FK_POINTER_TO(type, &(defaults)))

#define FK_FIELD_U8(type, member)     FK_DESCRIBE(type, member, FK_AS_U8)
#define FK_FIELD_U16(type, member)    FK_DESCRIBE(type, member, FK_AS_U16)
#define FK_FIELD_U32(type, member)    FK_DESCRIBE(type, member, FK_AS_U32)
#define FK_FIELD_U64(type, member)    FK_DESCRIBE(type, member, FK_AS_U64)
#define FK_FIELD_I8(type, member)     FK_DESCRIBE(type, member, FK_AS_I8)
#define FK_FIELD_I16(type, member)    FK_DESCRIBE(type, member, FK_AS_I16)
#define FK_FIELD_I32(type, member)    FK_DESCRIBE(type, member, FK_AS_I32)
#define FK_FIELD_I64(type, member)    FK_DESCRIBE(type, member, FK_AS_I64)
#define FK_FIELD_F32(type, member)    FK_DESCRIBE(type, member, FK_AS_F32)
#define FK_FIELD_F64(type, member)    FK_DESCRIBE(type, member, FK_AS_F64)
#define FK_FIELD_BOOL(type, member)   FK_DESCRIBE(type, member, FK_AS_BOOL)
#define FK_FIELD_CHAR(type, member)   FK_DESCRIBE(type, member, FK_AS_CHAR)
#define FK_FIELD_HANDLE(type, member) FK_DESCRIBE(type, member, FK_AS_HANDLE)
#define FK_FIELD_ENTITY(type, member) FK_DESCRIBE(type, member, FK_AS_ENTITY)

/// An integer of any size whose values fit in `bits` bits.
#define FK_FIELD_UINT(type, member, bits) FK_DESCRIBE(type, member, FK_AS_UINT(bits))
#define FK_FIELD_INT(type, member, bits)  FK_DESCRIBE(type, member, FK_AS_INT(bits))

/// An enum or an integer whose values go from 0 to `choices - 1`.
#define FK_FIELD_ENUM(type, member, choices) FK_DESCRIBE(type, member, FK_AS_ENUM(choices))

/// A float or a double that is sent as one of 2^bits levels from `min` to `max`. Sending a value
/// outside that range, or NaN, gives FK_TOO_LARGE.
#define FK_FIELD_QUANTIZED(type, member, min, max, bits)                                           \
    FK_DESCRIBE(type, member, FK_AS_QUANTIZED(min, max, bits))

/// The same, but a value past the range is sent as the nearer end, and NaN as 0 would be.
#define FK_FIELD_CLAMPED(type, member, min, max, bits)                                             \
    FK_DESCRIBE(type, member, FK_AS_CLAMPED(min, max, bits))

/// An `fk_string32`, 64 or 128, or an array of `char` that holds a C string.
#define FK_FIELD_STRING(type, member) FK_DESCRIBE(type, member, FK_AS_STRING)

/// A member of type `inner`, which has a schema of its own.
#define FK_FIELD_STRUCT(type, member, inner) FK_DESCRIBE(type, member, FK_AS_STRUCT(inner))

/// `element` is one of the macros above without its prefix, type and member: `F32`, `UINT(5)`,
/// `QUANTIZED(-1, 1, 10)`, `STRUCT(vec3)`.
#define FK_FIELD_ARRAY(type, member, element)                                                      \
    FK_DESCRIBE(type, member, FK_IN_SHAPE(FK_SHAPE_ARRAY, member, FK_AS_##element))

/// An array of which only the first `count` elements are in use. That integer member is part of
/// this field, and is not listed itself.
#define FK_FIELD_BOUNDED(type, member, count, element)                                             \
    FK_DESCRIBE(type, member, FK_IN_SHAPE(FK_SHAPE_BOUNDED, count, FK_AS_##element))

/// A field that is saved but not sent. `what` is as an `element`, or `ARRAY(element)`, or
/// `BOUNDED(count, element)`.
#define FK_FIELD_UNSENT(type, member, what) FK_DESCRIBE(type, member, FK_NOT_SENT(FK_AS_##what))

/// A field that older saves know as `alias`. `what` is as above, or `UNSENT(what)`.
#define FK_FIELD_RENAMED(type, member, alias, what)                                                \
    FK_DESCRIBE_AS(alias, type, member, FK_AS_##what)

// clang-format on

#endif
