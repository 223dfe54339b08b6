// What the macros of <firkin/declare.h> expand to. Each item is first read into this form, which
// later passes turn into a member, a check, a field or a default:
//
//   (type, name, alias, is_unsent, tag, shape, count, size, value, as)
//
// `count`, `size` and `value` are what followed an annotation, in parentheses, or nothing. `as` is
// the name of an FK_AS macro (field_macros.h) without that prefix, with its arguments.
#ifndef FK_DETAIL_DECLARE_MACROS_H
#define FK_DETAIL_DECLARE_MACROS_H

#include <firkin/detail/field_macros.h>

#ifdef __GNUC__
#pragma GCC system_header
#endif

// clang-format off

// Reading

#define FK_READ_MEMBER(unused, item) FK_READ_ITEM(FK_UNWRAP item, FK_NO_NOTES),
#define FK_READ_NAME(unused, item) FK_READ_ITEM(void, FK_IF_WRAPPED(item, FK_OPEN, FK_UNWRAP)(item), FK_NO_NOTES),
#define FK_READ_CASE(unused, item) FK_IF_WRAPPED(item, FK_READ_MEMBER, FK_READ_NAME)(unused, item)
#define FK_OPEN(item) FK_UNWRAP item

#define FK_NO_NOTES fk_none, fk_none, fk_none, fk_none, fk_none, fk_none, fk_none, ~
#define FK_READ_ITEM(...) FK_READ_NOTES(__VA_ARGS__)
#define FK_READ_NOTES(type, name, a, b, c, d, e, excess, ...)                                      \
    FK_NOTE(FK_EXCESS_##excess, FK_NOTE(e, FK_NOTE(d, FK_NOTE(c, FK_NOTE(b, FK_NOTE(a,             \
        (type, name, NULL, false, (FK_UNTAGGED, none, 0), FK_SHAPE_ONE, , , , FK_INFERRED)))))))
#define FK_EXCESS_fk_none fk_none
#define FK_AS_FK_INFERRED FK_AS_OF(void)
#define FK_AS_FK_C_STRING FK_AS_STRING

// An annotation becomes a macro that changes the item, and what follows its name.
#define FK_NOTE(note, item) FK_SECOND(FK_PASTE(FK_NOTE_, note), FK_ELEMENT_NOTE, ~)(note, item)
#define FK_KNOWN_NOTE(note, item) FK_APPLY_NOTE(FK_PAST_MARK(FK_NOTE_##note), FK_UNWRAP item)
#define FK_PAST_MARK(...) FK_DROP_TWO(__VA_ARGS__)
#define FK_DROP_TWO(first, second, ...) __VA_ARGS__
#define FK_ELEMENT_NOTE(note, item) FK_APPLY_NOTE(FK_WITH_ELEMENT, note, FK_UNWRAP item)
#define FK_APPLY_NOTE(...) FK_CALL_NOTE(__VA_ARGS__)
#define FK_CALL_NOTE(change, ...) change(__VA_ARGS__)

#define FK_NOTE_fk_none ~, FK_PICK_NO
#define FK_NOTE_OF      ~, FK_KNOWN_NOTE, FK_WITH_TYPE,
#define FK_NOTE_RENAMED ~, FK_KNOWN_NOTE, FK_WITH_ALIAS,
#define FK_NOTE_UNSENT  ~, FK_KNOWN_NOTE, FK_WITH_UNSENT,
#define FK_NOTE_CASE    ~, FK_KNOWN_NOTE, FK_WITH_TAG,
#define FK_NOTE_ARRAY   ~, FK_KNOWN_NOTE, FK_WITH_SHAPE, FK_SHAPE_ARRAY,
#define FK_NOTE_BOUNDED ~, FK_KNOWN_NOTE, FK_WITH_SHAPE, FK_SHAPE_BOUNDED,
#define FK_NOTE_MAYBE   ~, FK_KNOWN_NOTE, FK_WITH_SHAPE, FK_SHAPE_MAYBE,
#define FK_NOTE_STRING  ~, FK_KNOWN_NOTE, FK_WITH_STRING,
#define FK_NOTE_DEFAULT ~, FK_KNOWN_NOTE, FK_WITH_VALUE,
#define FK_NOTE_VALUE   ~, FK_KNOWN_NOTE, FK_WITH_VALUE,

#define FK_WITH_TYPE(x, type, ...) (FK_UNWRAP x, __VA_ARGS__)
#define FK_WITH_ALIAS(x, type, name, alias, ...) (type, name, x, __VA_ARGS__)
#define FK_WITH_UNSENT(x, type, name, alias, is_unsent, ...) (type, name, alias, true, __VA_ARGS__)
#define FK_WITH_TAG(x, type, name, alias, is_unsent, tag, ...)                                     \
    (type, name, alias, is_unsent, (FK_TAGGED, FK_UNWRAP x), __VA_ARGS__)
#define FK_WITH_SHAPE(new_shape, x, type, name, alias, is_unsent, tag, shape, count, ...)          \
    (type, name, alias, is_unsent, tag, new_shape, x, __VA_ARGS__)
#define FK_WITH_STRING(x, type, name, alias, is_unsent, tag, shape, count, size, value, as)        \
    (type, name, alias, is_unsent, tag, shape, count, x, value, FK_C_STRING)
#define FK_WITH_VALUE(x, type, name, alias, is_unsent, tag, shape, count, size, value, as)         \
    (type, name, alias, is_unsent, tag, shape, count, size, x, as)
#define FK_WITH_ELEMENT(x, type, name, alias, is_unsent, tag, shape, count, size, value, as)       \
    (type, name, alias, is_unsent, tag, shape, count, size, value, FK_SECOND(FK_COUNT_##x, x, ~))

// With another number of arguments, an annotation becomes one that is unknown.
#define FK_COUNT_QUANTIZED(...) FK_UNLESS_THREE(__VA_ARGS__)
#define FK_COUNT_CLAMPED FK_COUNT_QUANTIZED
#define FK_COUNT_ANGLE FK_COUNT_QUANTIZED
#define FK_COUNT_STEP(...) FK_UNLESS_THREE(~, ~, __VA_ARGS__)
#define FK_COUNT_UINT FK_COUNT_STEP
#define FK_COUNT_INT FK_COUNT_STEP
#define FK_COUNT_ENUM FK_COUNT_STEP
#define FK_UNLESS_THREE(...) FK_SEVENTH(__VA_ARGS__, FK_MISCOUNTED, FK_MISCOUNTED, FK_MISCOUNTED, FK_NOTHING, FK_MISCOUNTED, FK_MISCOUNTED, ~)()
#define FK_SEVENTH(a, b, c, d, e, f, g, ...) g
#define FK_MISCOUNTED() ~, FK_UNKNOWN

// A pass is `macro(owner, type, name, ...)` for each item that was read.
#define FK_PASS(macro, owner, ...) FK_EACH(FK_VISIT, (macro, owner), __VA_ARGS__)
#define FK_VISIT(context, item) FK_CALL_PASS(FK_UNWRAP context, FK_UNWRAP item)
#define FK_CALL_PASS(...) FK_CALL_WITH(__VA_ARGS__)
#define FK_CALL_WITH(macro, ...) macro(__VA_ARGS__)

// Through a constant for clang, which prints the whole condition.
#ifdef __clang__
#define FK_REQUIRE(holds, message) FK_REQUIRE_AS(FK_PASTE(fk_fits_, __COUNTER__), holds, message)
#define FK_REQUIRE_AS(name, holds, message) enum { name = (holds) }; FK_QUIET_ASSERT(name, message);
#else
#define FK_REQUIRE(holds, message) FK_QUIET_ASSERT(holds, message);
#endif

// Members

#ifdef __cplusplus
#define FK_QUIET_ASSERT static_assert
// Through a typedef, so that a member can have the name of its type.
#define FK_PREPARE_MEMBER(owner, type, name, ...) typedef type fk_type_of_##owner##_0##name;
#define FK_TYPE_OF_MEMBER(owner, type, name) fk_type_of_##owner##_0##name
#define FK_QUALIFIED(type, name) type::name
#define FK_IS_BARE_NAME(name) (#name[sizeof #name - 2] != ']')
#else
#define FK_QUIET_ASSERT _Static_assert
#define FK_PREPARE_MEMBER(owner, type, ...) FK_DECLARE_LOOKUP(type)
#define FK_TYPE_OF_MEMBER(owner, type, name) type
#define FK_QUALIFIED(type, name) name
#define FK_IS_BARE_NAME(name) (sizeof(struct { char name; }) == 1)
#endif

#define FK_DECLARE_MEMBER(owner, type, name, alias, is_unsent, tag, shape, count, size, ...)       \
    shape##_BEFORE(name) FK_TYPE_OF_MEMBER(owner, type, name) name                                 \
    FK_IF_WRAPPED(count, FK_BRACKETS, FK_NOTHING)(count) FK_IF_WRAPPED(size, FK_BRACKETS, FK_NOTHING)(size);
#define FK_BRACKETS(length) [length]

#define FK_SHAPE_ONE_BEFORE(name)
#define FK_SHAPE_ARRAY_BEFORE(name)
#define FK_SHAPE_BOUNDED_BEFORE(name) uint32_t name##_count;
#define FK_SHAPE_MAYBE_BEFORE(name) bool has_##name;

// The member that comes first, which is the count if there is one.
#define FK_SHAPE_ONE_FIRST(name) name
#define FK_SHAPE_ARRAY_FIRST(name) name
#define FK_SHAPE_BOUNDED_FIRST(name) name##_count
#define FK_SHAPE_MAYBE_FIRST(name) has_##name

// Checks and fields. `use` is FK_CHECK_FIELD or FK_LIST_FIELD.

#define FK_NEW_MEMBER(use, owner, type, name, alias, is_unsent, tag, shape, count, size, value, as) \
    FK_USE(use, alias, value, owner, name, is_unsent, tag, shape, shape##_FIRST(name), type, FK_ELEMENT_OF(FK_AS_##as, ~))
#define FK_OLD_MEMBER(use, owner, type, name, alias, is_unsent, tag, shape, count, size, value, as) \
    FK_USE(use, alias, value, owner, name, is_unsent, tag, shape,                                  \
           FK_IF_WRAPPED(count, FK_OPEN, FK_NOTHING)(count), type, FK_ELEMENT_OF(FK_AS_##as, ~))
// An annotation that is none has not become a list, and fits nothing.
#define FK_ELEMENT_OF(...) FK_IF_WRAPPED(FK_SECOND(__VA_ARGS__, ~), FK_ELEMENT_IN, FK_NO_ELEMENT)(__VA_ARGS__)
#define FK_ELEMENT_IN(is_unsent, tag, shape, count, declared, fits, wanted, source, kind, numbers, end) \
    fits, wanted, source, kind, numbers
#define FK_NO_ELEMENT(...) FK_FITS_NOTHING, 0, FK_PLAIN, FK_DATA_NONE, FK_IN_BITS(0)
#define FK_FITS_NOTHING(...) 0
#define FK_USE(use, ...) use(__VA_ARGS__)

#define FK_CHECK_FIELD(alias, value, owner, name, ...)                                             \
    FK_REQUIRE(FK_FIELD_FITS(owner, name, __VA_ARGS__),                               \
               #owner "." #name ": its type needs an annotation, or does not fit the one it has")
#define FK_LIST_FIELD(...) FK_WRITE_FIELD(__VA_ARGS__),
#define FK_WRITE_FIELD(alias, value, owner, ...)                                                   \
    FK_FIELD_FROM(alias, FK_IF_WRAPPED(value, false, !FK_INITIALISES(owner)), 0, owner, __VA_ARGS__)

#define FK_CHECK_NEW(...) FK_NEW_MEMBER(FK_CHECK_FIELD, __VA_ARGS__)
#define FK_LIST_NEW(...) FK_NEW_MEMBER(FK_LIST_FIELD, __VA_ARGS__)
#define FK_CHECK_OLD(...) FK_OLD_MEMBER(FK_CHECK_FIELD, __VA_ARGS__)
#define FK_LIST_OLD(...) FK_OLD_MEMBER(FK_LIST_FIELD, __VA_ARGS__)

// Defaults

// Something in parentheses if an item has a default. The next two take that as `any`.
#define FK_ANY_DEFAULT(...) FK_PASS(FK_WRAP_IF_DEFAULT, ~, __VA_ARGS__)
#define FK_WRAP_IF_DEFAULT(owner, type, name, alias, is_unsent, tag, shape, count, size, value, as) value

#define FK_DEFAULTS_PASS(any, ...) FK_IF_WRAPPED(any, FK_DEFINE_DEFAULTS, FK_NOTHING)(__VA_ARGS__)
#define FK_DEFAULTS_OF(any, owner) FK_IF_WRAPPED(any, FK_DEFAULTS_ADDRESS, FK_INITIAL_VALUE)(owner)
#define FK_DEFAULTS_ADDRESS(owner) &fk_defaults_of_##owner

#define FK_NEW_DEFAULT(owner, type, name, alias, is_unsent, tag, shape, count, size, value, as)    \
    FK_IF_WRAPPED(value, FK_SET_DEFAULT, FK_NOTHING)(owner, shape, shape##_FIRST(name), name, FK_UNWRAP value)
#define FK_OLD_DEFAULT(owner, type, name, alias, is_unsent, tag, shape, count, size, value, as)    \
    FK_IF_WRAPPED(value, FK_SET_DEFAULT, FK_NOTHING)(                                              \
        owner, shape, FK_IF_WRAPPED(count, FK_OPEN, FK_NOTHING)(count), name, FK_UNWRAP value)
#define FK_SET_DEFAULT(owner, shape, ...) shape##_DEFAULT(owner, __VA_ARGS__)
#define FK_SHAPE_ONE_DEFAULT(owner, count, name, ...) FK_SET_MEMBER(owner, name, __VA_ARGS__)
#define FK_SHAPE_ARRAY_DEFAULT FK_SHAPE_ONE_DEFAULT
#define FK_SHAPE_BOUNDED_DEFAULT(owner, count, name, number, ...)                                  \
    FK_SET_MEMBER(owner, count, number) FK_SET_MEMBER(owner, name, __VA_ARGS__)
#define FK_SHAPE_MAYBE_DEFAULT FK_SHAPE_BOUNDED_DEFAULT

#ifdef __cplusplus

extern "C++" {
template <class T>
constexpr void fk_assign(T &to, const T &from) noexcept { to = from; }

template <class T, size_t length>
constexpr void fk_assign(T (&to)[length], const T (&from)[length]) noexcept {
    for (size_t i = 0; i < length; i++) fk_assign(to[i], from[i]);
}
}

// C++17 has no designated initialisers.
#define FK_DEFINE_DEFAULTS(pass, owner, ...)                                                       \
    static const owner fk_defaults_of_##owner = [] {                                               \
        owner fk_value = fk_fresh<owner>();                                                        \
        FK_PASS(pass, owner, __VA_ARGS__)                                                          \
        return fk_value;                                                                           \
    }();
#define FK_SET_MEMBER(owner, name, ...)                                                            \
    { const FK_MEMBER_TYPE(owner, name) fk_given = __VA_ARGS__; fk_assign(fk_value.name, fk_given); }
#define FK_INITIALISES(owner) (!__is_trivially_constructible(owner))

#else

#define FK_DEFINE_DEFAULTS(pass, owner, ...)                                                       \
    static const owner fk_defaults_of_##owner = {FK_PASS(pass, owner, __VA_ARGS__)};
#define FK_SET_MEMBER(owner, name, ...) .name = __VA_ARGS__,
#define FK_INITIALISES(owner) false

#endif

// Structs

#define FK_PUBLISH_SCHEMA(name, ...)                                                               \
    FK_PUBLISH(name, FK_A_STRUCT, schema, __VA_ARGS__)                                             \
    static const FK_UNUSED fk_schema name##_schema = __VA_ARGS__

// No member can be missing, so there are no gaps to look for.
#define FK_DEFINE_STRUCT(name, ...) FK_STRUCT_FROM(name, FK_ANY_DEFAULT(__VA_ARGS__), __VA_ARGS__)
#define FK_STRUCT_FROM(name, any, ...)                                                             \
    FK_BEGIN_LOOKUPS FK_PASS(FK_PREPARE_DATA, name, __VA_ARGS__) FK_END_LOOKUPS                    \
    typedef struct name { FK_PASS(FK_DECLARE_MEMBER, name, __VA_ARGS__) } name;                    \
    FK_PASS(FK_CHECK_NEW, name, __VA_ARGS__)                                                       \
    static const fk_field fk_fields_of_##name[] = {FK_PASS(FK_LIST_NEW, name, __VA_ARGS__)};       \
    FK_DEFAULTS_PASS(any, FK_NEW_DEFAULT, name, __VA_ARGS__)                                       \
    FK_PUBLISH_SCHEMA(name, FK_SCHEMA_FROM(name, fk_fields_of_##name,                              \
                                           FK_DEFAULTS_OF(any, name), NULL, true))

// These would otherwise give errors that name nothing.
#define FK_CHECK_SYNTAX(owner, type, name, ...)                                                    \
    FK_QUIET_ASSERT(FK_IF_MARKED(FK_MISSING_##name, 0, 1),                                         \
                    #owner ": (" #type ") needs a comma between its type and its name");           \
    FK_QUIET_ASSERT(!FK_ENDS_IN_STAR(type), #owner "." #name ": a member cannot be a pointer");    \
    FK_QUIET_ASSERT(FK_IS_BARE_NAME(name), #owner "." #name ": write the name alone, and then ARRAY(length)");
#define FK_MISSING_fk_none FK_MARK()
#define FK_PREPARE_DATA(...) FK_CHECK_SYNTAX(__VA_ARGS__) FK_PREPARE_MEMBER(__VA_ARGS__)

#define FK_DESCRIBE_STRUCT(type, ...) FK_SCHEMA_FOR(type, FK_ANY_DEFAULT(__VA_ARGS__), __VA_ARGS__)
#define FK_SCHEMA_FOR(type, any, ...)                                                              \
    FK_PASS(FK_CHECK_OLD, type, __VA_ARGS__)                                                       \
    static const fk_field fk_fields_of_##type[] = {FK_PASS(FK_LIST_OLD, type, __VA_ARGS__)};       \
    FK_DEFAULTS_PASS(any, FK_OLD_DEFAULT, type, __VA_ARGS__)                                       \
    FK_DEFINE_MEMBER_MAP(fk_members_of_##type, type)                                               \
    FK_PUBLISH_SCHEMA(type, FK_SCHEMA_FROM(type, fk_fields_of_##type, FK_DEFAULTS_OF(any, type),   \
                                           FK_MEMBER_MAP(fk_members_of_##type, type), false))

// Lists

#define FK_FIRST(...) FK_PICK_FIRST(__VA_ARGS__, ~)
#define FK_PICK_FIRST(first, ...) first
#define FK_DEFINE_LIST(name, ...) FK_LIST_FROM(name, FK_READ_ELEMENT(__VA_ARGS__, FK_NO_NOTES))
#define FK_READ_ELEMENT(type, ...) FK_READ_ITEM(type, value, __VA_ARGS__)
#define FK_LIST_FROM(name, item)                                                                   \
    FK_VISIT((FK_CHECK_SYNTAX, name), item)                                                        \
    FK_BEGIN_LOOKUPS FK_VISIT((FK_PREPARE_MEMBER, name##_element), item) FK_END_LOOKUPS            \
    typedef struct name##_element { FK_VISIT((FK_DECLARE_MEMBER, name##_element), item) } name##_element; \
    typedef struct name { FK_ALIGNAS(8) uint64_t id; } name;                                       \
    FK_VISIT((FK_CHECK_NEW, name##_element), item)                                                 \
    FK_PUBLISH(name, FK_A_LIST, element, FK_VISIT((FK_ONE_FIELD, name##_element), item))
#define FK_ONE_FIELD(...) FK_NEW_MEMBER(FK_WRITE_FIELD, __VA_ARGS__)

// Enums

#define FK_DECLARE_ENUMERATOR(owner, type, name, alias, is_unsent, tag, shape, count, size, value, as) \
    name FK_IF_WRAPPED(value, =, ) value,
#define FK_LIST_ENUMERATOR(owner, type, name, alias, ...) {#name, (int64_t)FK_QUALIFIED(owner, name), alias},

#define FK_PUBLISH_ENUM(type, text, pass, owner, ...)                                              \
    static const fk_enumerator fk_enumerators_of_##type[] = {FK_PASS(pass, owner, __VA_ARGS__)};   \
    FK_PUBLISH(type, FK_AN_ENUM, enumeration, FK_ENUM_FROM(text, fk_enumerators_of_##type))        \
    static const FK_UNUSED fk_enum type##_enum = FK_ENUM_FROM(text, fk_enumerators_of_##type)
#define FK_ENUM_FROM(text, array) {text, array, sizeof(array) / sizeof((array)[0])}

#define FK_DESCRIBE_ENUM(type, ...) FK_ENUM_FOR(type, __VA_ARGS__)
#define FK_ENUM_FOR(type, ...) FK_PUBLISH_ENUM(type, #type, FK_LIST_ENUMERATOR, type, __VA_ARGS__)

// It has no tag, since C could not look up `enum name`.
#define FK_DEFINE_ENUM(name, ...)                                                                  \
    typedef enum { FK_PASS(FK_DECLARE_ENUMERATOR, name, __VA_ARGS__) } name;                       \
    FK_ENUM_FOR(name, __VA_ARGS__)

// Unions

#define FK_DEFINE_UNION(name, ...) FK_UNION_FROM(name, __VA_ARGS__)
#define FK_UNION_FROM(name, ...)                                                                   \
    typedef enum { FK_PASS(FK_DECLARE_TAG, name, __VA_ARGS__) } name##_tag;                        \
    FK_PUBLISH_ENUM(name##_tag, #name, FK_LIST_TAG, name, __VA_ARGS__);                            \
    FK_BEGIN_LOOKUPS FK_PASS(FK_PREPARE_CASE, name, __VA_ARGS__) FK_END_LOOKUPS                                                    \
    typedef struct name {                                                                          \
        name##_tag tag;                                                                            \
        union { FK_PASS(FK_DECLARE_CASE, name, __VA_ARGS__) };                                     \
    } name;                                                                                        \
    FK_PASS(FK_CHECK_CASE, name, __VA_ARGS__)                                                      \
    static const fk_field fk_fields_of_##name[] = {                                                \
        FK_DESCRIBE(name, tag, FK_AS_OF(name##_tag)), FK_PASS(FK_LIST_CASE, name, __VA_ARGS__)};   \
    FK_PUBLISH_SCHEMA(name, FK_SCHEMA_FROM(name, fk_fields_of_##name, NULL, NULL, true))

#define FK_DECLARE_TAG(owner, type, name, ...) owner##_##name,
#define FK_LIST_TAG(owner, type, name, alias, ...) {#name, owner##_##name, alias},

#define FK_IF_DATA(type, macro) FK_IF_MARKED(FK_VOID_##type(), FK_NOTHING, macro)
#define FK_VOID_void FK_MARK
#define FK_PREPARE_CASE(owner, type, ...) FK_IF_DATA(type, FK_PREPARE_DATA)(owner, type, __VA_ARGS__)
#define FK_DECLARE_CASE(owner, type, ...) FK_IF_DATA(type, FK_DECLARE_MEMBER)(owner, type, __VA_ARGS__)
#define FK_CHECK_CASE(owner, type, ...) FK_IF_DATA(type, FK_CHECK_DATA)(owner, type, __VA_ARGS__)
#define FK_CHECK_DATA(owner, type, name, alias, is_unsent, tag, shape, count, size, value, as)     \
    FK_QUIET_ASSERT(!is_unsent && FK_IF_WRAPPED(value, 0, 1) &&                                   \
                         sizeof(#name) == sizeof(FK_EXPANDED_TEXT(shape##_FIRST(name))),           \
                     #owner "." #name ": put an UNSENT, DEFAULT, BOUNDED or MAYBE case in a struct"); \
    FK_CHECK_NEW(owner, type, name, alias, is_unsent, tag, shape, count, size, value, as)
#define FK_EXPANDED_TEXT(tokens) FK_TEXT_OF(tokens)
#define FK_LIST_CASE(owner, type, name, alias, is_unsent, old_tag, ...)                            \
    FK_IF_DATA(type, FK_LIST_NEW)(owner, type, name, alias, is_unsent,                             \
                                  (FK_TAGGED, tag, owner##_##name), __VA_ARGS__)

// clang-format on

#endif
