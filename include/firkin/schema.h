/// @file
/// C has no reflection, so a schema lists a struct's fields once:
///
///     static const fk_field item_fields[] = {
///         FK_FIELD_U16(item, charges),
///         FK_FIELD_F32(item, weight),
///     };
///     FK_SCHEMA(item, item_fields);    // defines item_schema
///
/// A macro that does not fit its member's type fails to compile. Schemas are plain data: to build
/// one at run time, fill in the structs and call fk_schema_check().
#ifndef FK_SCHEMA_H
#define FK_SCHEMA_H

#include <firkin/detail/classify.h>

FK_BEGIN_C

/// The most fields that one struct can list.
#define FK_MAX_FIELDS 4096
/// The most levels of structs, the outermost included.
#define FK_MAX_SCHEMA_DEPTH 8

typedef struct fk_schema fk_schema;

/// Describes a member of a struct, or a container's key or value.
typedef struct fk_field {
    const char *name;
    fk_data_kind kind;
    uint32_t offset;         ///< In its struct.
    uint32_t size;           ///< In memory, in bytes.
    uint32_t bits;           ///< How many of an integer's bits are used. 0 means all.
    const fk_schema *schema; ///< For FK_DATA_STRUCT.
} fk_field;

struct fk_schema {
    const char *name;
    uint32_t size;
    uint32_t align; ///< 0 means that of the most aligned field.
    const fk_field *fields;
    uint32_t field_count;
};

/// What is wrong with a schema. The texts last as long as the schema.
typedef struct fk_schema_problem {
    const char *schema;
    const char *field; ///< NULL if no one field is at fault.
    const char *reason;
} fk_schema_problem;

/// FK_INVALID for a mistake, FK_TOO_LARGE past a limit. `problem` may be NULL.
FK_API fk_status fk_schema_check(const fk_schema *schema, fk_schema_problem *problem);

/// A hash of the struct's name and size, and of each field's name, type and place.
FK_API FK_PURE uint64_t fk_schema_id(const fk_schema *schema);

/// Describes a whole struct as one field, to be a key or a value at run time.
FK_API fk_field fk_field_of_schema(const fk_schema *schema);

/// Whether two values are the same, field by field and bit for bit. Padding, and the bytes
/// after a fixed string's NUL, do not count.
FK_API FK_PURE bool fk_field_same(const fk_field *field, const void *a, const void *b);

/// Returns -1, 0 or 1. Numbers go by value, with -0 equal to +0 and NaNs last; text by content;
/// structs field by field; anything else by its bytes.
FK_API FK_PURE int fk_field_compare(const fk_field *field, const void *a, const void *b);

FK_END_C

// clang-format off

/// Defines `type_schema` from an array of fields.
#define FK_SCHEMA(type, field_array)                                                               \
    static const FK_UNUSED fk_schema type##_schema = {                                             \
        #type, sizeof(type), FK_ALIGNOF(type), field_array,                                        \
        sizeof(field_array) / sizeof((field_array)[0])}

#define FK_FIELD_U8(type, member)  FK_FIELD_SIZED(type, member, FK_DATA_UNSIGNED, 1)
#define FK_FIELD_U16(type, member) FK_FIELD_SIZED(type, member, FK_DATA_UNSIGNED, 2)
#define FK_FIELD_U32(type, member) FK_FIELD_SIZED(type, member, FK_DATA_UNSIGNED, 4)
#define FK_FIELD_U64(type, member) FK_FIELD_SIZED(type, member, FK_DATA_UNSIGNED, 8)
#define FK_FIELD_I8(type, member)  FK_FIELD_SIZED(type, member, FK_DATA_SIGNED, 1)
#define FK_FIELD_I16(type, member) FK_FIELD_SIZED(type, member, FK_DATA_SIGNED, 2)
#define FK_FIELD_I32(type, member) FK_FIELD_SIZED(type, member, FK_DATA_SIGNED, 4)
#define FK_FIELD_I64(type, member) FK_FIELD_SIZED(type, member, FK_DATA_SIGNED, 8)
#define FK_FIELD_F32(type, member) FK_FIELD_SIZED(type, member, FK_DATA_FLOAT, 4)
#define FK_FIELD_F64(type, member) FK_FIELD_SIZED(type, member, FK_DATA_FLOAT, 8)

/// An integer of any size whose values fit in `bits` bits.
#define FK_FIELD_UINT(type, member, bits) FK_FIELD_NARROW(type, member, FK_DATA_UNSIGNED, bits)
#define FK_FIELD_INT(type, member, bits)  FK_FIELD_NARROW(type, member, FK_DATA_SIGNED, bits)

/// A member of type `inner`, which has a schema of its own.
#define FK_FIELD_STRUCT(type, member, inner)                                                       \
    FK_FIELD_IF(FK_MEMBER_IS(type, member, inner), type, member, FK_DATA_STRUCT, 0, &inner##_schema)

// Private from here.
#define FK_FIELD_SIZED(type, member, kind, size)                                                   \
    FK_FIELD_IF(FK_MEMBER_KIND(type, member) == (kind) && FK_MEMBER_SIZE(type, member) == (size),  \
                type, member, kind, 0, NULL)

#define FK_FIELD_NARROW(type, member, kind, bits)                                                  \
    FK_FIELD_IF(FK_MEMBER_KIND(type, member) == (kind) && (bits) >= 1 &&                           \
                    (bits) <= 8 * FK_MEMBER_SIZE(type, member),                                    \
                type, member, kind, bits, NULL)

#define FK_FIELD_IF(fits, type, member, kind, bits, schema)                                        \
    {#member, kind, offsetof(type, member) + FK_ZERO_IF_FIELD_FITS(fits),                          \
     FK_MEMBER_SIZE(type, member), bits, schema}

// clang-format on

#endif
