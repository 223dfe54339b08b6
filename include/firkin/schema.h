/// @file
/// C has no reflection, so a schema lists a struct's fields. <firkin/declare.h> makes the struct
/// and its schema from one list. This is the form that it expands to, which can also be written
/// out:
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
/// Of an angle, and of each of the three numbers of a rotation.
#define FK_MAX_ANGLE_BITS 20
#define FK_MAX_ENUMERATORS 4096

/// The name of the first field of a stamped column map's row, which no column can have.
#define FK_ROW_VALUE_NAME "(value)"

typedef struct fk_schema fk_schema;

typedef struct fk_enumerator {
    const char *name;
    int64_t value;
    const char *alias; ///< The names that it has in older saves, with commas between.
} fk_enumerator;

/// The names of an enum's values. Any other value is an error, except 0, so that a zeroed struct is
/// always sound.
typedef struct fk_enum {
    const char *name;
    const fk_enumerator *enumerators;
    uint32_t count;
} fk_enum;

/// How a quantized field is rounded when it is sent. Stored in saves.
typedef enum fk_quantizing {
    FK_QUANTIZE_RANGE = 0, ///< A float with `bits`: to one of so many levels from `min` to `max`.
    FK_QUANTIZE_STEP,      ///< A float: to a multiple of `step`.
    FK_QUANTIZE_ANGLE,     ///< As a range, but it wraps around, and `max` is the same as `min`.
    FK_QUANTIZE_ROTATION   ///< A struct of four floats: to its smallest three, of `bits` each.
} fk_quantizing;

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
    /// In a bounded array, the integer in the same struct that counts the elements in use. In an
    /// optional member, which has no `length`, the bool that says whether it is there.
    uint32_t count_offset;
    uint8_t count_size;
    bool is_unsent;    ///< Payloads and deltas leave it out.
    const char *alias; ///< The names that it has in older saves, with commas between.
    /// A quantized float sends a value past its range as the nearer end, and NaN as it does 0.
    bool is_clamped;
    /// A struct that takes its own schema's defaults, although the schema around it has some.
    bool has_own_defaults;
    /// A case of a tagged union is in use only while its tag has `tag_value`. The tag is the field
    /// that is listed just before the cases.
    uint8_t tag_size;
    uint32_t tag_offset;
    int64_t tag_value;
    fk_quantizing quantizing;
    double step;
    const fk_enum *enumeration; ///< Makes an integer a named enum.
    /// Makes an FK_DATA_HANDLE the id of a list of these, which an entity owns. See list.h.
    const struct fk_field *element;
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

// Private: what lookup_macros.h finds by a type's name.
typedef union fk_description {
    fk_schema schema;
    fk_enum enumeration;
    fk_field element;
} fk_description;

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

/// Writes a whole struct as a new component starts: with its defaults, and otherwise zeros.
FK_API void fk_schema_write_defaults(const fk_schema *schema, void *value);

/// The name of that value, or NULL. It lasts as long as the enum.
FK_API FK_PURE const char *fk_enum_name(const fk_enum *enumeration, int64_t value);

/// Whether two values are the same, field by field and bit for bit. Padding, the bytes after a
/// fixed string's NUL, and the elements and cases that are not in use do not count.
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

/// Defines `type_schema` from an array of fields. In C++ its defaults are the type's default member
/// initialisers, and `type` may be a pair such as `(game::Vec, vec)`, which defines the alias `vec`
/// and `vec_schema`.
#define FK_SCHEMA(type, field_array)                                                               \
    FK_DEFINE_ALIAS(type)                                                                          \
    FK_DEFINE_SCHEMA(FK_SHORT_NAME(type), field_array, FK_INITIAL_VALUE(FK_SHORT_NAME(type)))

/// The same, with the name of a static `type` that holds the defaults.
#define FK_SCHEMA_WITH_DEFAULTS(type, field_array, defaults)                                       \
    FK_DEFINE_ALIAS(type)                                                                          \
    FK_DEFINE_SCHEMA(FK_SHORT_NAME(type), field_array,                                             \
                     FK_POINTER_TO(FK_SHORT_NAME(type), &(defaults)))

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

/// A float or a double that is sent as a multiple of `step`, in as few bytes as that takes. Sending
/// NaN, or a value of 2^31 steps or more, gives FK_TOO_LARGE.
#define FK_FIELD_STEP(type, member, step) FK_DESCRIBE(type, member, FK_AS_STEP(step))

/// An angle of any finite size, which arrives as one of 2^bits levels from `min` up to below `max`.
/// Those two are a whole turn apart, and `min` is at most 0.
#define FK_FIELD_ANGLE(type, member, min, max, bits)                                               \
    FK_DESCRIBE(type, member, FK_AS_ANGLE(min, max, bits))

/// A unit quaternion of type `inner`, whose schema has four floats. It is sent as its smallest
/// three, in 2 + 3 * `bits` bits, and may arrive negated, which is the same rotation.
#define FK_FIELD_ROTATION(type, member, inner, bits)                                               \
    FK_DESCRIBE(type, member, FK_AS_ROTATION(inner, bits))

/// A member whose type, `declared`, comes from <firkin/declare.h> or <firkin/list.h>.
#define FK_FIELD_OF(type, member, declared) FK_DESCRIBE(type, member, FK_AS_OF(declared))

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

/// A member that is in use only while the bool `flag` is set, which is not listed itself.
#define FK_FIELD_MAYBE(type, member, flag, element)                                                \
    FK_DESCRIBE(type, member, FK_IN_SHAPE(FK_SHAPE_MAYBE, flag, FK_AS_##element))

/// A field that is saved but not sent. `what` is as an `element`, or `ARRAY(element)`,
/// `BOUNDED(count, element)`, `MAYBE(flag, element)` or `CASE(tag, value, element)`.
#define FK_FIELD_UNSENT(type, member, what) FK_DESCRIBE(type, member, FK_NOT_SENT(FK_AS_##what))

/// A field that older saves know as `alias`. `what` is as above, or `UNSENT(what)`.
#define FK_FIELD_RENAMED(type, member, alias, what)                                                \
    FK_DESCRIBE_AS(alias, type, member, FK_AS_##what)

/// A member of a union, which is in use while the member `tag` has that value. List the tag first,
/// and then its cases. `what` is an `element` or `ARRAY(element)`.
#define FK_FIELD_CASE(type, member, tag, value, what)                                              \
    FK_DESCRIBE(type, member, FK_IN_CASE(tag, value, FK_AS_##what))

// clang-format on

#endif
