/// @file
/// Declares a type and its schema from one list, so that the two cannot drift apart.
///
///     FK_ENUM(weapon, SWORD, BOW, AXE);
///     FK_STRUCT(player,
///               (uint16_t, ammo, DEFAULT(30)),
///               (weapon, held),
///               (float, health, QUANTIZED(0, 100, 10)));
///
/// A member is its type, its name, and up to five annotations in any order. Numbers, `bool`,
/// `char`, ids, fixed strings and the types of this header and of list.h need none. A stamp finds
/// the schema of such a type by itself.
///
///     UINT(bits), INT(bits), ENUM(choices)     an integer's range
///     QUANTIZED(min, max, bits), CLAMPED(min, max, bits), STEP(step), ANGLE(min, max, bits)
///     ROTATION(bits)     a unit quaternion: a struct of four floats
///     STRUCT(inner)      a struct whose schema comes from FK_SCHEMA
///     STRING(size)       makes a `char` a buffer that holds a C string
///     ARRAY(length)      makes it an array
///     BOUNDED(length)    the same, after a `uint32_t NAME_count` of the elements in use
///     MAYBE              makes it optional, after a `bool has_NAME`
///     UNSENT             it is saved, but not sent
///     RENAMED("a, b")    its names in older saves
///     DEFAULT(value)     an initialiser, for a new component and for a save that lacks it.
///                        A count or a flag comes first: DEFAULT(2, {7, 8}), DEFAULT(true, 5).
///
/// schema.h says what each does. These macros go at file or namespace scope, and each takes up to
/// 256 items. MSVC needs /Zc:preprocessor.
#ifndef FK_DECLARE_H
#define FK_DECLARE_H

#include <firkin/schema.h>

#include <firkin/detail/declare_macros.h>

#ifdef __GNUC__
#pragma GCC system_header
#endif

// clang-format off

/// Defines the struct `name` and `name_schema`.
#define FK_STRUCT(name, ...) FK_DEFINE_STRUCT(name, FK_EACH(FK_READ_MEMBER, ~, __VA_ARGS__) fk_end)

/// Defines the enum `name` and `name_enum`, by which its values are saved, converted and printed.
/// An item is an enumerator, or one with annotations: `(BOW, VALUE(7), RENAMED("LONGBOW"))`.
#define FK_ENUM(name, ...) FK_DEFINE_ENUM(name, FK_EACH(FK_READ_NAME, ~, __VA_ARGS__) fk_end)

/// Defines a tagged union: the struct `name`, with a `tag` and one of the members, and
/// `name_schema`. An item is a member as in FK_STRUCT, or a bare name for a case with no data. The
/// tag of the case `burn` is `name_burn`, and a zeroed union is in its first case.
///
///     FK_UNION(effect, none, (float, burn), (vec3, push));
///     effect e = {.tag = effect_burn, .burn = 2};
#define FK_UNION(name, ...) FK_DEFINE_UNION(name, FK_EACH(FK_READ_CASE, ~, __VA_ARGS__) fk_end)

/// Defines `type_schema` for a struct that exists already. An item is a member's name, or that with
/// annotations. Those that would declare a member name it instead: `ARRAY`, `STRING`,
/// `BOUNDED(count)`, `MAYBE(flag)`, and `CASE(tag, value)` for a member of a union. In C, a member
/// whose type is from this header or list.h needs `OF(that_type)`. `type` is as in FK_SCHEMA.
///
///     FK_SCHEMA_OF(body, mass, (drag, STEP(0.01)), (held, OF(weapon)));
#define FK_SCHEMA_OF(type, ...)                                                                    \
    FK_DEFINE_ALIAS(type)                                                                          \
    FK_DESCRIBE_STRUCT(FK_SHORT_NAME(type), FK_EACH(FK_READ_NAME, ~, __VA_ARGS__) fk_end)

/// Defines `type_enum` for an enum, or an `enum class`, that exists already. Leave out an enumerator
/// that has the value of another.
#define FK_ENUM_OF(type, ...)                                                                      \
    FK_DEFINE_ALIAS(type)                                                                          \
    FK_DESCRIBE_ENUM(FK_SHORT_NAME(type), FK_EACH(FK_READ_NAME, ~, __VA_ARGS__) fk_end)

// clang-format on

#endif
