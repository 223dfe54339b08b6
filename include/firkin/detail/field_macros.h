// What the FK_FIELD macros expand to. Each FK_AS macro gives a list that FK_FIELD_FROM turns into
// an fk_field, and a macro that qualifies another replaces the first items of that list.
#ifndef FK_DETAIL_FIELD_MACROS_H
#define FK_DETAIL_FIELD_MACROS_H

#include <firkin/detail/member_map.h>

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): most arguments are names.

#define FK_DEFINE_SCHEMA(variable, name, type, field_array, defaults)                              \
    FK_DEFINE_MEMBER_MAP(variable##_members, type)                                                 \
    static const FK_UNUSED fk_schema variable = {                                                  \
        name, sizeof(type), FK_ALIGNOF(type), field_array,                                         \
        sizeof(field_array) / sizeof((field_array)[0]), defaults,                                  \
        FK_MEMBER_MAP(variable##_members, type), sizeof(type), false}

/// A field that needs no more than this.
#define FK_PLAIN_FIELD(name, kind, offset, size, schema)                                           \
    {name, kind, offset, size, 0, schema, 0, 0, 0, 0, 0, 0, false, NULL, false}

// MSVC's older preprocessor passes __VA_ARGS__ on as one argument unless it is scanned again.
#define FK_RESCAN(tokens) tokens
#define FK_DESCRIBE(type, member, ...) FK_RESCAN(FK_FIELD_FROM(NULL, type, member, __VA_ARGS__))
#define FK_DESCRIBE_AS(...) FK_RESCAN(FK_FIELD_FROM(__VA_ARGS__))

#define FK_FIELD_FROM(alias, type, member, is_unsent, shape, count, fits, wanted, kind, bits,      \
                      schema, min, max, choices, is_clamped)                                       \
    {#member, kind,                                                                                \
     offsetof(type, shape##_ELEMENT(member)) +                                                     \
         FK_ZERO_IF_FIELD_FITS(fits(type, shape##_ELEMENT(member), kind, wanted) &&                \
                               shape##_FITS(type, member, count)),                                 \
     FK_MEMBER_SIZE(type, shape##_ELEMENT(member)), bits, schema, (double)(min), (double)(max),    \
     (uint32_t)(choices), shape##_EXTENT(type, member, count), is_unsent, alias, is_clamped}

#define FK_AS(fits, wanted, kind, bits, schema)                                                    \
    false, FK_SHAPE_ONE, none, fits, wanted, kind, bits, schema, 0, 0, 0, false

#define FK_AS_U8            FK_AS(FK_FITS_SIZE, 1, FK_DATA_UNSIGNED, 0, NULL)
#define FK_AS_U16           FK_AS(FK_FITS_SIZE, 2, FK_DATA_UNSIGNED, 0, NULL)
#define FK_AS_U32           FK_AS(FK_FITS_SIZE, 4, FK_DATA_UNSIGNED, 0, NULL)
#define FK_AS_U64           FK_AS(FK_FITS_SIZE, 8, FK_DATA_UNSIGNED, 0, NULL)
#define FK_AS_I8            FK_AS(FK_FITS_SIZE, 1, FK_DATA_SIGNED, 0, NULL)
#define FK_AS_I16           FK_AS(FK_FITS_SIZE, 2, FK_DATA_SIGNED, 0, NULL)
#define FK_AS_I32           FK_AS(FK_FITS_SIZE, 4, FK_DATA_SIGNED, 0, NULL)
#define FK_AS_I64           FK_AS(FK_FITS_SIZE, 8, FK_DATA_SIGNED, 0, NULL)
#define FK_AS_F32           FK_AS(FK_FITS_SIZE, 4, FK_DATA_FLOAT, 0, NULL)
#define FK_AS_F64           FK_AS(FK_FITS_SIZE, 8, FK_DATA_FLOAT, 0, NULL)
#define FK_AS_BOOL          FK_AS(FK_FITS_SIZE, 1, FK_DATA_BOOL, 0, NULL)
#define FK_AS_CHAR          FK_AS(FK_FITS_CHAR, 1, FK_DATA_CHAR, 0, NULL)
#define FK_AS_HANDLE        FK_AS(FK_FITS_SIZE, 8, FK_DATA_HANDLE, 0, NULL)
#define FK_AS_ENTITY        FK_AS(FK_FITS_SIZE, 8, FK_DATA_ENTITY, 0, NULL)
#define FK_AS_UINT(bits)    FK_AS(FK_FITS_BITS, bits, FK_DATA_UNSIGNED, bits, NULL)
#define FK_AS_INT(bits)     FK_AS(FK_FITS_BITS, bits, FK_DATA_SIGNED, bits, NULL)
#define FK_AS_STRING        FK_AS(FK_FITS_STRING, 0, FK_DATA_TEXT, 0, NULL)
#define FK_AS_STRUCT(inner) FK_AS(FK_FITS_STRUCT, inner, FK_DATA_STRUCT, 0, &inner##_schema)

#define FK_AS_ENUM(choices)                                                                        \
    false, FK_SHAPE_ONE, none, FK_FITS_CHOICES, choices, FK_DATA_UNSIGNED, 0, NULL, 0, 0, choices, \
    false
#define FK_AS_LEVELS(min, max, bits, is_clamped)                                                   \
    false, FK_SHAPE_ONE, none, FK_FITS_LEVELS, bits, FK_DATA_FLOAT, bits, NULL, min, max, 0,       \
    is_clamped
#define FK_AS_QUANTIZED(min, max, bits) FK_AS_LEVELS(min, max, bits, false)
#define FK_AS_CLAMPED(min, max, bits)   FK_AS_LEVELS(min, max, bits, true)

#define FK_AS_ARRAY(element)          FK_IN_SHAPE(FK_SHAPE_ARRAY, none, FK_AS_##element)
#define FK_AS_BOUNDED(count, element) FK_IN_SHAPE(FK_SHAPE_BOUNDED, count, FK_AS_##element)
#define FK_AS_UNSENT(what)            FK_NOT_SENT(FK_AS_##what)

#define FK_IN_SHAPE(...) FK_RESCAN(FK_SET_SHAPE(__VA_ARGS__))
#define FK_SET_SHAPE(shape, count, is_unsent, old_shape, old_count, ...)                           \
    is_unsent, shape, count, __VA_ARGS__
#define FK_NOT_SENT(...) FK_RESCAN(FK_SET_UNSENT(__VA_ARGS__))
#define FK_SET_UNSENT(was_unsent, ...) true, __VA_ARGS__

// `offsetof` refuses the subscript of a member that is a pointer.
#define FK_SHAPE_ONE_ELEMENT(member)     member
#define FK_SHAPE_ARRAY_ELEMENT(member)   member[0]
#define FK_SHAPE_BOUNDED_ELEMENT(member) member[0]

#define FK_SHAPE_ONE_FITS(type, member, count)   1
#define FK_SHAPE_ARRAY_FITS(type, member, count) 1
#define FK_SHAPE_BOUNDED_FITS(type, member, count)                                                 \
    (FK_MEMBER_KIND(type, count) == FK_DATA_UNSIGNED ||                                            \
     FK_MEMBER_HOLDS(type, count, FK_MEMBER_LENGTH(type, member)))

// The length, and the count's offset and size.
#define FK_SHAPE_ONE_EXTENT(type, member, count)   0, 0, 0
#define FK_SHAPE_ARRAY_EXTENT(type, member, count) FK_MEMBER_LENGTH(type, member), 0, 0
#define FK_SHAPE_BOUNDED_EXTENT(type, member, count)                                               \
    FK_MEMBER_LENGTH(type, member), offsetof(type, count), FK_MEMBER_SIZE(type, count)

#define FK_MEMBER_LENGTH(type, member)                                                             \
    (FK_MEMBER_SIZE(type, member) / FK_MEMBER_SIZE(type, member[0]))
// Whether it is an integer that can be `number`.
#define FK_MEMBER_HOLDS(type, member, number)                                                      \
    ((uint64_t)(number) >> 8 * (FK_MEMBER_SIZE(type, member) - 1) <                                \
     256U * (FK_MEMBER_KIND(type, member) == FK_DATA_UNSIGNED) +                                   \
         128U * (FK_MEMBER_KIND(type, member) == FK_DATA_SIGNED))

#define FK_FITS_SIZE(type, member, kind, size)                                                     \
    (FK_MEMBER_KIND(type, member) == (kind) && FK_MEMBER_SIZE(type, member) == (size))
#define FK_FITS_BITS(type, member, kind, bits)                                                     \
    (FK_MEMBER_KIND(type, member) == (kind) && (bits) >= 1 &&                                      \
     (bits) <= 8 * FK_MEMBER_SIZE(type, member))
#define FK_FITS_LEVELS(type, member, kind, bits)                                                   \
    (FK_MEMBER_KIND(type, member) == (kind) && (bits) >= 1 && (bits) <= FK_MAX_QUANTIZED_BITS)
#define FK_FITS_CHOICES(type, member, kind, choices)                                               \
    FK_MEMBER_HOLDS(type, member, (uint64_t)(choices) - 1)
#define FK_FITS_STRING(type, member, kind, nothing)                                                \
    (FK_MEMBER_KIND(type, member) == (kind) || FK_MEMBER_IS_CHARS(type, member))
#define FK_FITS_CHAR(type, member, kind, size)                                                     \
    (FK_MEMBER_KIND(type, member) == (kind) || FK_MEMBER_IS(type, member, char))
#define FK_FITS_STRUCT(type, member, kind, inner) FK_MEMBER_IS(type, member, inner)

// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#endif
