// What the FK_FIELD macros expand to. Each FK_AS macro gives a list that FK_FIELD_FROM turns into
// an fk_field, and a macro that qualifies another replaces the first items of that list:
//
//   is_unsent
//   tag           (FK_UNTAGGED or FK_TAGGED, the tag's member, its value)
//   shape, count  an FK_SHAPE, and the member that counts its elements
//   declared      the name of the element's type, for a lookup, or `void`
//   fits, wanted  an FK_FITS macro, and what that compares with
//   source, kind  FK_PLAIN, FK_NESTED or FK_LOOKED_UP, and the kind of a plain one
//   numbers       (bits, min, max, choices, is_clamped, quantizing, step)
#ifndef FK_DETAIL_FIELD_MACROS_H
#define FK_DETAIL_FIELD_MACROS_H

#include <firkin/detail/lookup_macros.h>
#include <firkin/detail/member_map.h>

#ifdef __GNUC__
#pragma GCC system_header
#endif

// clang-format off

#define FK_SHORT_NAME(type) FK_IF_WRAPPED(type, FK_ALIAS_IN, FK_UNWRAP)(type)
#define FK_ALIAS_IN(pair) FK_SECOND(FK_UNWRAP pair, ~)
#define FK_DEFINE_ALIAS(type) FK_IF_WRAPPED(type, FK_TYPEDEF_PAIR, FK_NOTHING)(type)
#define FK_TYPEDEF_PAIR(pair) FK_TYPEDEF pair
#define FK_TYPEDEF(type, alias) typedef type alias;

#define FK_SCHEMA_FROM(type, field_array, defaults, member_map, allows_gaps)                       \
    {#type, sizeof(type), FK_ALIGNOF(type), field_array,                                           \
     sizeof(field_array) / sizeof((field_array)[0]), defaults, member_map, sizeof(type), allows_gaps}

#define FK_DEFINE_SCHEMA(type, field_array, defaults)                                              \
    FK_DEFINE_MEMBER_MAP(FK_PASTE(type, _schema_members), type)                                    \
    static const FK_UNUSED fk_schema FK_PASTE(type, _schema) = FK_SCHEMA_FROM(                     \
        type, field_array, defaults, FK_MEMBER_MAP(FK_PASTE(type, _schema_members), type), false)

/// Fields that need no more than this.
#define FK_TYPED_FIELD(...) FK_RESCAN(FK_FIELD_WITH_PARTS(__VA_ARGS__))
#define FK_FIELD_WITH_PARTS(name, kind, offset, size, schema, enumeration, element)                \
    {name, kind, offset, size, 0, schema, 0, 0, 0, 0, 0, 0, false, NULL, false, false, 0, 0, 0,    \
     FK_QUANTIZE_RANGE, 0, enumeration, element}
#define FK_PLAIN_FIELD(name, kind, offset, size, schema)                                           \
    FK_TYPED_FIELD(name, kind, offset, size, schema, NULL, NULL)

#define FK_DESCRIBE(type, member, ...) FK_DESCRIBE_AS(NULL, type, member, __VA_ARGS__)
#define FK_DESCRIBE_AS(alias, type, member, ...)                                                   \
    FK_RESCAN(FK_FIELD_FROM(                                                                       \
        alias, false,                                                                              \
        FK_ZERO_IF_FIELD_FITS(FK_RESCAN(FK_FIELD_FITS(type, member, __VA_ARGS__)), member), type,  \
        member, __VA_ARGS__))

#define FK_FIELD_FITS(type, member, is_unsent, tag, shape, count, declared, fits, wanted, source,  \
                      kind, numbers)                                                               \
    (fits(type, shape##_ELEMENT(member), kind, wanted, declared) &&                                \
     shape##_FITS(type, member, count))

#define FK_FIELD_FROM(alias, has_own_defaults, zero, type, member, is_unsent, tag, shape, count,   \
                      declared, fits, wanted, source, kind, numbers)                               \
    {#member, source##_KIND(type, shape##_ELEMENT(member), kind, declared),                        \
     FK_ELEMENT_OFFSET(type, member, shape##_ELEMENT(member)) + zero,                              \
     FK_MEMBER_SIZE(type, shape##_ELEMENT(member)), FK_BITS_IN numbers,                            \
     source##_SCHEMA(type, shape##_ELEMENT(member), wanted, declared), FK_LIMITS_IN numbers,       \
     shape##_EXTENT(type, member, count), is_unsent, alias, FK_CLAMPING_IN numbers,                \
     has_own_defaults, FK_TAG_OF(type, FK_UNWRAP tag), FK_QUANTIZING_IN numbers,                   \
     source##_NAMES(type, shape##_ELEMENT(member), declared)}

#define FK_BITS_IN(bits, ...) bits
#define FK_LIMITS_IN(bits, min, max, choices, ...) (double)(min), (double)(max), (uint32_t)(choices)
#define FK_CLAMPING_IN(bits, min, max, choices, is_clamped, ...) is_clamped
#define FK_QUANTIZING_IN(bits, min, max, choices, is_clamped, how, step) how, (double)(step)

#define FK_TAG_OF(...) FK_RESCAN(FK_TAG_FROM(__VA_ARGS__))
#define FK_TAG_FROM(type, how, tag, value) how(type, tag, value)
#define FK_UNTAGGED(type, tag, value) 0, 0, 0
#define FK_TAGGED(type, tag, value) FK_MEMBER_SIZE(type, tag), offsetof(type, tag), (int64_t)(value)

// Each source gives the kind, the schema, and the enumeration with the list's element.
#define FK_PLAIN_KIND(type, member, kind, declared) kind
#define FK_PLAIN_SCHEMA(type, member, wanted, declared) NULL
#define FK_PLAIN_NAMES(type, member, declared) NULL, NULL
#define FK_NESTED_KIND(type, member, kind, declared) FK_DATA_STRUCT
#define FK_NESTED_SCHEMA(type, member, inner, declared) &inner##_schema
#define FK_NESTED_NAMES(type, member, declared) NULL, NULL
#define FK_LOOKED_UP_KIND(type, member, kind, declared)                                            \
    FK_FOUND_KIND(declared, FK_MEMBER_TYPE(type, member), FK_MEMBER_KIND(type, member))
#define FK_LOOKED_UP_SCHEMA(type, member, wanted, declared)                                        \
    FK_FOUND(declared, FK_MEMBER_TYPE(type, member), FK_A_STRUCT, schema)
#define FK_LOOKED_UP_NAMES(type, member, declared)                                                 \
    FK_FOUND_NAMES(declared, FK_MEMBER_TYPE(type, member))

#define FK_FOUND_PARTS(name, type) FK_FOUND(name, type, FK_A_STRUCT, schema), FK_FOUND_NAMES(name, type)
#define FK_FOUND_NAMES(name, type)                                                                 \
    FK_FOUND(name, type, FK_AN_ENUM, enumeration), FK_FOUND(name, type, FK_A_LIST, element)

#define FK_AS(declared, fits, wanted, source, kind, numbers)                                       \
    false, (FK_UNTAGGED, none, 0), FK_SHAPE_ONE, none, declared, fits, wanted, source, kind, numbers
#define FK_IN_BITS(bits) (bits, 0, 0, 0, false, FK_QUANTIZE_RANGE, 0)
#define FK_AS_PLAIN(fits, wanted, kind, bits) FK_AS(void, fits, wanted, FK_PLAIN, kind, FK_IN_BITS(bits))

#define FK_AS_U8            FK_AS_PLAIN(FK_FITS_SIZE, 1, FK_DATA_UNSIGNED, 0)
#define FK_AS_U16           FK_AS_PLAIN(FK_FITS_SIZE, 2, FK_DATA_UNSIGNED, 0)
#define FK_AS_U32           FK_AS_PLAIN(FK_FITS_SIZE, 4, FK_DATA_UNSIGNED, 0)
#define FK_AS_U64           FK_AS_PLAIN(FK_FITS_SIZE, 8, FK_DATA_UNSIGNED, 0)
#define FK_AS_I8            FK_AS_PLAIN(FK_FITS_SIZE, 1, FK_DATA_SIGNED, 0)
#define FK_AS_I16           FK_AS_PLAIN(FK_FITS_SIZE, 2, FK_DATA_SIGNED, 0)
#define FK_AS_I32           FK_AS_PLAIN(FK_FITS_SIZE, 4, FK_DATA_SIGNED, 0)
#define FK_AS_I64           FK_AS_PLAIN(FK_FITS_SIZE, 8, FK_DATA_SIGNED, 0)
#define FK_AS_F32           FK_AS_PLAIN(FK_FITS_SIZE, 4, FK_DATA_FLOAT, 0)
#define FK_AS_F64           FK_AS_PLAIN(FK_FITS_SIZE, 8, FK_DATA_FLOAT, 0)
#define FK_AS_BOOL          FK_AS_PLAIN(FK_FITS_SIZE, 1, FK_DATA_BOOL, 0)
#define FK_AS_CHAR          FK_AS_PLAIN(FK_FITS_CHAR, 1, FK_DATA_CHAR, 0)
#define FK_AS_HANDLE        FK_AS_PLAIN(FK_FITS_SIZE, 8, FK_DATA_HANDLE, 0)
#define FK_AS_ENTITY        FK_AS_PLAIN(FK_FITS_SIZE, 8, FK_DATA_ENTITY, 0)
#define FK_AS_UINT(bits)    FK_AS_PLAIN(FK_FITS_BITS, bits, FK_DATA_UNSIGNED, bits)
#define FK_AS_INT(bits)     FK_AS_PLAIN(FK_FITS_BITS, bits, FK_DATA_SIGNED, bits)
#define FK_AS_STRING        FK_AS_PLAIN(FK_FITS_STRING, 0, FK_DATA_TEXT, 0)
#define FK_AS_STRUCT(inner) FK_AS(void, FK_FITS_STRUCT, inner, FK_NESTED, 0, FK_IN_BITS(0))
#define FK_AS_OF(declared)  FK_AS(declared, FK_FITS_LOOKUP, 0, FK_LOOKED_UP, 0, FK_IN_BITS(0))

#define FK_AS_ENUM(choices)                                                                        \
    FK_AS(void, FK_FITS_CHOICES, choices, FK_PLAIN, FK_DATA_UNSIGNED,                              \
          (0, 0, 0, choices, false, FK_QUANTIZE_RANGE, 0))

#define FK_AS_FLOAT(is_sound, numbers) FK_AS(void, FK_FITS_FLOAT, is_sound, FK_PLAIN, FK_DATA_FLOAT, numbers)
#define FK_AS_LEVELS(min, max, bits, most_bits, is_clamped, how)                                   \
    FK_AS_FLOAT((bits) >= 1 && (bits) <= most_bits, (bits, min, max, 0, is_clamped, how, 0))
#define FK_AS_QUANTIZED(min, max, bits)                                                            \
    FK_AS_LEVELS(min, max, bits, FK_MAX_QUANTIZED_BITS, false, FK_QUANTIZE_RANGE)
#define FK_AS_CLAMPED(min, max, bits)                                                              \
    FK_AS_LEVELS(min, max, bits, FK_MAX_QUANTIZED_BITS, true, FK_QUANTIZE_RANGE)
#define FK_AS_ANGLE(min, max, bits)                                                                \
    FK_AS_LEVELS(min, max, bits, FK_MAX_ANGLE_BITS, false, FK_QUANTIZE_ANGLE)
#define FK_AS_STEP(step) FK_AS_FLOAT(1, (0, 0, 0, 0, false, FK_QUANTIZE_STEP, step))

// With the bits alone, the type is looked up.
#define FK_AS_ROTATION(...)                                                                        \
    FK_RESCAN(FK_THIRD(__VA_ARGS__, FK_AS_NAMED_ROTATION, FK_AS_FOUND_ROTATION, ~)(__VA_ARGS__))
#define FK_THIRD(first, second, third, ...) third
#define FK_AS_NAMED_ROTATION(inner, bits)                                                          \
    FK_AS(void, FK_FITS_STRUCT, inner, FK_NESTED, 0, (bits, 0, 0, 0, false, FK_QUANTIZE_ROTATION, 0))
#define FK_AS_FOUND_ROTATION(bits)                                                                 \
    FK_AS(void, FK_FITS_ROTATION, bits, FK_LOOKED_UP, 0, (bits, 0, 0, 0, false, FK_QUANTIZE_ROTATION, 0))

#define FK_AS_ARRAY(element)           FK_IN_SHAPE(FK_SHAPE_ARRAY, none, FK_AS_##element)
#define FK_AS_BOUNDED(count, element)  FK_IN_SHAPE(FK_SHAPE_BOUNDED, count, FK_AS_##element)
#define FK_AS_MAYBE(flag, element)     FK_IN_SHAPE(FK_SHAPE_MAYBE, flag, FK_AS_##element)
#define FK_AS_CASE(tag, value, what)   FK_IN_CASE(tag, value, FK_AS_##what)
#define FK_AS_UNSENT(what)             FK_NOT_SENT(FK_AS_##what)

#define FK_IN_SHAPE(...) FK_RESCAN(FK_SET_SHAPE(__VA_ARGS__))
#define FK_SET_SHAPE(shape, count, is_unsent, tag, old_shape, old_count, ...)                      \
    is_unsent, tag, shape, count, __VA_ARGS__
#define FK_IN_CASE(...) FK_RESCAN(FK_SET_TAG(__VA_ARGS__))
#define FK_SET_TAG(tag, value, is_unsent, old_tag, ...) is_unsent, (FK_TAGGED, tag, value), __VA_ARGS__
#define FK_NOT_SENT(...) FK_RESCAN(FK_SET_UNSENT(__VA_ARGS__))
#define FK_SET_UNSENT(was_unsent, ...) true, __VA_ARGS__

#define FK_SHAPE_ONE_ELEMENT(member)     member
#define FK_SHAPE_MAYBE_ELEMENT(member)   member
#define FK_SHAPE_ARRAY_ELEMENT(member)   member[0]
#define FK_SHAPE_BOUNDED_ELEMENT(member) member[0]

#define FK_SHAPE_ONE_FITS(type, member, count)   1
#define FK_SHAPE_MAYBE_FITS(type, member, flag)  (FK_MEMBER_KIND(type, flag) == FK_DATA_BOOL)
#define FK_SHAPE_ARRAY_FITS(type, member, count) FK_MEMBER_IS_ARRAY(type, member)
#define FK_SHAPE_BOUNDED_FITS(type, member, count)                                                 \
    (FK_MEMBER_IS_ARRAY(type, member) &&                                                           \
     (FK_MEMBER_KIND(type, count) == FK_DATA_UNSIGNED ||                                           \
      FK_MEMBER_HOLDS(type, count, FK_MEMBER_LENGTH(type, member))))

// The length, and the count's offset and size.
#define FK_SHAPE_ONE_EXTENT(type, member, count)   0, 0, 0
#define FK_SHAPE_MAYBE_EXTENT(type, member, flag)  0, offsetof(type, flag), 1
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

#define FK_FITS_SIZE(type, member, kind, size, declared)                                           \
    (FK_MEMBER_KIND(type, member) == (kind) && FK_MEMBER_SIZE(type, member) == (size))
#define FK_FITS_BITS(type, member, kind, bits, declared)                                           \
    (FK_MEMBER_KIND(type, member) == (kind) && (bits) >= 1 &&                                      \
     (bits) <= 8 * FK_MEMBER_SIZE(type, member))
#define FK_FITS_FLOAT(type, member, kind, is_sound, declared)                                      \
    (FK_MEMBER_KIND(type, member) == (kind) && (is_sound))
#define FK_FITS_CHOICES(type, member, kind, choices, declared)                                     \
    FK_MEMBER_HOLDS(type, member, (uint64_t)(choices) - 1)
#define FK_FITS_STRING(type, member, kind, nothing, declared)                                      \
    (FK_MEMBER_KIND(type, member) == (kind) || FK_MEMBER_IS_CHARS(type, member))
#define FK_FITS_CHAR(type, member, kind, size, declared)                                           \
    (FK_MEMBER_KIND(type, member) == (kind) || FK_MEMBER_IS(type, member, char))
#define FK_FITS_STRUCT(type, member, kind, inner, declared) FK_MEMBER_IS(type, member, inner)

#define FK_FITS_ROTATION(type, member, kind, bits, declared)                                       \
    (FK_FOUND_AS(declared, FK_MEMBER_TYPE(type, member), FK_A_STRUCT) &&                           \
     FK_MEMBER_IS_NAMED(type, member, declared) && (bits) >= 2 && (bits) <= FK_MAX_ANGLE_BITS)
// An enum that has no names would be saved by its number, so that has to be asked for.
#define FK_FITS_LOOKUP(type, member, kind, nothing, declared)                                      \
    (FK_IS_FOUND(declared, FK_MEMBER_TYPE(type, member))                                           \
         ? FK_MEMBER_IS_NAMED(type, member, declared)                                              \
         : FK_MEMBER_KIND(type, member) < FK_DATA_STRUCT && !FK_MEMBER_IS_ENUM(type, member))

// clang-format on

#endif
