// Finds the description of a type that <firkin/declare.h> or <firkin/list.h> has made, given the
// type or, in C, its name. Any other type has none, and is no error.
//
//   FK_DECLARE_LOOKUP(name)             comes before the next four, at file scope and between
//                                       FK_BEGIN_LOOKUPS and FK_END_LOOKUPS
//   FK_IS_FOUND(name, type)
//   FK_FOUND_AS(name, type, what)       whether it is FK_A_STRUCT, FK_AN_ENUM or FK_A_LIST
//   FK_FOUND_KIND(name, type, other)    the fk_data_kind of a struct or a list, or else `other`
//   FK_FOUND(name, type, what, part)    the address of that part of its fk_description, or NULL
//   FK_PUBLISH(name, what, part, ...)   makes it one that is found, given the part's initialiser
#ifndef FK_DETAIL_LOOKUP_MACROS_H
#define FK_DETAIL_LOOKUP_MACROS_H

#include <firkin/detail/classify.h>
#include <firkin/detail/preprocessor.h>

#ifdef __GNUC__
#pragma GCC system_header
#endif

enum { FK_UNDESCRIBED = 1, FK_A_STRUCT, FK_AN_ENUM, FK_A_LIST };

// clang-format off
#if defined(__GNUC__) && !defined(__cplusplus)
#define FK_BEGIN_LOOKUPS                                                                           \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wredundant-decls\"")         \
    _Pragma("GCC diagnostic ignored \"-Wc++-compat\"")
#define FK_END_LOOKUPS _Pragma("GCC diagnostic pop")
#else
#define FK_BEGIN_LOOKUPS
#define FK_END_LOOKUPS
#endif

#ifdef __cplusplus

struct fk_schema;
struct fk_enum;
struct fk_field;

extern "C++" {
struct fk_found {
    int what;
    const fk_schema *schema;
    const fk_enum *enumeration;
    const fk_field *element;

    constexpr fk_found() noexcept : what(FK_UNDESCRIBED), schema(), enumeration(), element() {}
    constexpr fk_found(const fk_schema *part) noexcept
        : what(FK_A_STRUCT), schema(part), enumeration(), element() {}
    constexpr fk_found(const fk_enum *part) noexcept
        : what(FK_AN_ENUM), schema(), enumeration(part), element() {}
    constexpr fk_found(const fk_field *part) noexcept
        : what(FK_A_LIST), schema(), enumeration(), element(part) {}

    constexpr fk_data_kind kind_or(fk_data_kind otherwise) const noexcept {
        return what == FK_A_STRUCT ? FK_DATA_STRUCT : what == FK_A_LIST ? FK_DATA_HANDLE : otherwise;
    }
};

// Through this argument, a call finds the overloads both here and in the type's own namespace.
template <class T>
struct fk_type_tag {};

template <class T>
constexpr fk_found fk_look_up(fk_type_tag<T>) noexcept { return {}; }
}

#define FK_DECLARE_LOOKUP(name)
#define FK_LOOK_UP(type) fk_look_up(fk_type_tag<type>{})
#define FK_FOUND_AS(name, type, wanted) (FK_LOOK_UP(type).what == (wanted))
#define FK_IS_FOUND(name, type) (FK_LOOK_UP(type).what != FK_UNDESCRIBED)
#define FK_FOUND_KIND(name, type, otherwise) FK_LOOK_UP(type).kind_or(otherwise)
#define FK_FOUND(name, type, wanted, part) (FK_LOOK_UP(type).part)
#define FK_PUBLISH(name, what, part, ...)                                                          \
    static const decltype(fk_description::part) fk_description_of_##name = __VA_ARGS__;            \
    extern "C++" {                                                                                 \
    static constexpr FK_UNUSED fk_found fk_look_up(fk_type_tag<name>) noexcept {                   \
        return &fk_description_of_##name;                                                          \
    }                                                                                              \
    }
#define FK_DESCRIPTION_OF(name, part) (&fk_description_of_##name)

#else

// C cannot ask whether a name is declared, so each lookup declares two of its own, in ways that
// agree with a definition. One is an array of unknown length, which is compatible with every length
// until FK_PUBLISH gives it one. It is never defined. The other is a tentative definition.
#define FK_DECLARE_LOOKUP(name) FK_IF_BUILT_IN(name, FK_NOTHING, FK_DECLARE_NAMES)(name)
#define FK_DECLARE_NAMES(name)                                                                     \
    extern const char fk_class_of_##name[];                                                        \
    static const FK_UNUSED fk_description fk_description_of_##name;

#define FK_FOUND_AS(name, type, what) FK_IF_BUILT_IN(name, FK_NEVER, FK_CLASS_IS)(name, what)
#define FK_NEVER(...) 0
#define FK_CLASS_IS(name, what) (FK_HAS_CLASS(name) && FK_CLASS_FITS(fk_class_of_##name, what))
#define FK_CLASS_FITS(array, length) _Generic(&array, const char (*)[length]: 1, default: 0)

#define FK_IS_FOUND(name, type) FK_IF_BUILT_IN(name, FK_NEVER, FK_HAS_CLASS)(name)
#define FK_HAS_CLASS(name) (!FK_CLASS_FITS(fk_class_of_##name, FK_UNDESCRIBED))
#define FK_FOUND_KIND(name, type, otherwise)                                                       \
    (FK_FOUND_AS(name, type, FK_A_STRUCT) ? FK_DATA_STRUCT                                         \
     : FK_FOUND_AS(name, type, FK_A_LIST) ? FK_DATA_HANDLE : (otherwise))

#define FK_FOUND(name, type, what, part) FK_IF_BUILT_IN(name, FK_NO_PART, FK_PART_IF)(name, what, part)
#define FK_NO_PART(...) NULL
#define FK_PART_IF(name, what, part) (FK_CLASS_IS(name, what) ? FK_DESCRIPTION_OF(name, part) : NULL)

#define FK_PUBLISH(name, what, part, ...)                                                          \
    extern const char fk_class_of_##name[what];                                                    \
    static const FK_UNUSED fk_description fk_description_of_##name = {.part = __VA_ARGS__};
#define FK_DESCRIPTION_OF(name, part) (&fk_description_of_##name.part)

// A type that starts with one of these is not looked up. Most could not be pasted into a name.
#define FK_IF_BUILT_IN(name, yes, no) FK_IF_MARKED(FK_PASTE(FK_WORD_, name), yes, no)
#define FK_WORD_void FK_MARK()
#define FK_WORD_char FK_MARK()
#define FK_WORD_short FK_MARK()
#define FK_WORD_int FK_MARK()
#define FK_WORD_long FK_MARK()
#define FK_WORD_signed FK_MARK()
#define FK_WORD_unsigned FK_MARK()
#define FK_WORD_float FK_MARK()
#define FK_WORD_double FK_MARK()
#define FK_WORD__Bool FK_MARK()
#define FK_WORD_bool FK_MARK()
#define FK_WORD__Complex FK_MARK()
#define FK_WORD_struct FK_MARK()
#define FK_WORD_union FK_MARK()
#define FK_WORD_enum FK_MARK()
#define FK_WORD_const FK_MARK()
#define FK_WORD_volatile FK_MARK()
#define FK_WORD__Atomic FK_MARK()
#define FK_WORD__BitInt FK_MARK()
#define FK_WORD_typeof FK_MARK()
#define FK_WORD___typeof FK_MARK()
#define FK_WORD___typeof__ FK_MARK()
#define FK_WORD___int128 FK_MARK()
#define FK_WORD___int64 FK_MARK()
#define FK_WORD___attribute__ FK_MARK()
#define FK_WORD___extension__ FK_MARK()
#define FK_WORD_int8_t FK_MARK()
#define FK_WORD_int16_t FK_MARK()
#define FK_WORD_int32_t FK_MARK()
#define FK_WORD_int64_t FK_MARK()
#define FK_WORD_uint8_t FK_MARK()
#define FK_WORD_uint16_t FK_MARK()
#define FK_WORD_uint32_t FK_MARK()
#define FK_WORD_uint64_t FK_MARK()

#endif
// clang-format on

#endif
