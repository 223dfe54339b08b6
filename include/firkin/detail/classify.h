// Tells at compile time what kind of data a C or C++ type is.
#ifndef FK_DETAIL_CLASSIFY_H
#define FK_DETAIL_CLASSIFY_H

#include <firkin/data_kind.h>
#include <firkin/handle.h>
#include <firkin/text.h>

#define FK_MEMBER_SIZE(type, member) sizeof(((type *)0)->member)
#define FK_FIELD_MISFIT "the member's type does not fit this FK_FIELD macro"
#define FK_RAW_MISFIT "raw mode takes only numbers, enums, bool and char"

#ifdef __cplusplus

extern "C++" {
#include <type_traits>

template <class T>
constexpr fk_data_kind fk_kind_of() noexcept {
    using Plain = std::remove_cv_t<std::remove_reference_t<T>>;
    if constexpr (std::is_enum_v<Plain>) return fk_kind_of<std::underlying_type_t<Plain>>();
    if (std::is_same_v<Plain, bool>) return FK_DATA_BOOL;
    if (std::is_same_v<Plain, char>) return FK_DATA_CHAR;
    if constexpr (std::is_integral_v<Plain> && sizeof(Plain) <= 8)
        return std::is_signed_v<Plain> ? FK_DATA_SIGNED : FK_DATA_UNSIGNED;
    if (std::is_same_v<Plain, float> || std::is_same_v<Plain, double>) return FK_DATA_FLOAT;
    if (std::is_same_v<Plain, fk_string32> || std::is_same_v<Plain, fk_string64> ||
        std::is_same_v<Plain, fk_string128>)
        return FK_DATA_TEXT;
    if (std::is_same_v<Plain, fk_handle>) return FK_DATA_HANDLE;
    if (std::is_same_v<Plain, fk_entity>) return FK_DATA_ENTITY;
    if (std::is_same_v<Plain, const char *> || std::is_same_v<Plain, char *>)
        return FK_DATA_C_STRING;
    if (std::is_pointer_v<Plain> || std::is_same_v<Plain, fk_text>) return FK_DATA_POINTER;
    return FK_DATA_OPAQUE;
}

// The elements of a C array or of a std::array, and otherwise void.
template <class T>
struct fk_array_of {
    using element = void;
};

template <class T, size_t length>
struct fk_array_of<T[length]> {
    using element = T;
};

template <template <class, size_t> class Array, class T, size_t length>
struct fk_array_of<Array<T, length>> {
    using element = std::conditional_t<std::is_aggregate_v<Array<T, length>> &&
                                           sizeof(Array<T, length>) == length * sizeof(T),
                                       T, void>;
};

// These use the traits that gcc, clang and MSVC have built in, which compile faster than std's.
// A struct has no default constructor if a member of a union in it has initialisers.
template <class T, class = void>
inline constexpr bool fk_has_empty_braces = false;

template <class T>
inline constexpr bool fk_has_empty_braces<T, std::void_t<decltype(T{})>> = true;

template <class T>
constexpr T fk_fresh() noexcept {
    if constexpr (__is_constructible(T))
        return T();
    else
        return T{};
}

// A value that has the type's default member initialisers, if it has any.
template <class T,
          bool = __is_constructible(T) ? !__is_trivially_constructible(T) : fk_has_empty_braces<T>>
struct fk_initial {
    static constexpr const void *data = nullptr;
};

template <class T>
struct fk_initial<T, true> {
    static inline const T value = fk_fresh<T>();
    static constexpr const void *data = &value;
};

template <class Wanted, class Given>
constexpr Given *fk_pointer_to(Given *pointer) noexcept {
    static_assert(std::is_same_v<std::remove_const_t<Given>, Wanted>,
                  "the pointer is to another type");
    return pointer;
}

template <bool fits>
constexpr size_t fk_zero_if_field_fits() noexcept {
    static_assert(fits, FK_FIELD_MISFIT);
    return 0;
}

template <bool is_raw>
constexpr size_t fk_zero_if_raw() noexcept {
    static_assert(is_raw, FK_RAW_MISFIT);
    return 0;
}
}

#define FK_POINTER_TO(type, pointer) fk_pointer_to<type>(pointer)
#define FK_KIND_OF(type) fk_kind_of<type>()
#define FK_KNOWN_KIND_OF(type) fk_kind_of<type>()
#define FK_ENDS_IN_STAR(type) std::is_pointer_v<type>
#define FK_INITIAL_VALUE(type) fk_initial<type>::data
#define FK_MEMBER_TYPE(type, member) std::remove_reference_t<decltype(((type *)0)->member)>
#define FK_MEMBER_KIND(type, member) fk_kind_of<FK_MEMBER_TYPE(type, member)>()
#define FK_MEMBER_IS(type, member, wanted) (std::is_same_v<FK_MEMBER_TYPE(type, member), wanted>)
#define FK_MEMBER_IS_NAMED(type, member, name) true
#define FK_MEMBER_IS_ENUM(type, member) std::is_enum_v<FK_MEMBER_TYPE(type, member)>
#define FK_MEMBER_IS_ARRAY(type, member)                                                           \
    (!std::is_void_v<typename fk_array_of<FK_MEMBER_TYPE(type, member)>::element>)
#define FK_MEMBER_IS_CHARS(type, member)                                                           \
    (std::is_same_v<typename fk_array_of<FK_MEMBER_TYPE(type, member)>::element, char>)
#define FK_ELEMENT_OFFSET(type, member, element) offsetof(type, member)
#define FK_ZERO_IF_FIELD_FITS(fits, member) fk_zero_if_field_fits<(fits)>()
#define FK_ZERO_IF_RAW(is_raw) fk_zero_if_raw<(is_raw)>()
#define FK_IS_PLAIN_DATA(type) std::is_trivially_copyable_v<type>
#define FK_PASSES_BY_VALUE(type) std::is_same_v<std::decay_t<type>, type>

#else

// MSVC before 19.44 takes `char` for `signed char`, and refuses a selection that has both.
// clang-format off
#define FK_KIND_OF_VALUE(value, otherwise) _Generic((value),                                       \
    _Bool: FK_DATA_BOOL,                                                                           \
    signed char: FK_DATA_SIGNED,         unsigned char: FK_DATA_UNSIGNED,                          \
    short: FK_DATA_SIGNED,               unsigned short: FK_DATA_UNSIGNED,                         \
    int: FK_DATA_SIGNED,                 unsigned: FK_DATA_UNSIGNED,                               \
    long: FK_DATA_SIGNED,                unsigned long: FK_DATA_UNSIGNED,                          \
    long long: FK_DATA_SIGNED,           unsigned long long: FK_DATA_UNSIGNED,                     \
    float: FK_DATA_FLOAT,                double: FK_DATA_FLOAT,                                    \
    fk_string32: FK_DATA_TEXT,           fk_string64: FK_DATA_TEXT,                                \
    fk_string128: FK_DATA_TEXT,          fk_text: FK_DATA_POINTER,                                 \
    fk_handle: FK_DATA_HANDLE,           fk_entity: FK_DATA_ENTITY,                                \
    const char *: FK_DATA_C_STRING,      char *: FK_DATA_C_STRING,                                 \
    const void *: FK_DATA_POINTER,       void *: FK_DATA_POINTER,                                  \
    default: _Generic((value), char: FK_DATA_CHAR, default: (otherwise)))

// Standard C cannot tell a pointer to any type from a struct, but gcc and clang can.
#if defined(__GNUC__) || defined(__clang__)
#define FK_IS_POINTER(type) (__builtin_classify_type(*(type *)0) == __builtin_classify_type(""))
#else
#define FK_IS_POINTER(type) 0
#endif

#define FK_KIND_OF(type)                                                                           \
    FK_KIND_OF_VALUE(*(type *)0, FK_IS_POINTER(type) ? FK_DATA_POINTER : FK_DATA_OPAQUE)
// The same, as a strict constant expression that may call a pointer opaque.
#define FK_KNOWN_KIND_OF(type) FK_KIND_OF_VALUE(*(type *)0, FK_DATA_OPAQUE)
#define FK_MEMBER_KIND(type, member) FK_KIND_OF_VALUE(((type *)0)->member, FK_DATA_OPAQUE)
// NOLINTNEXTLINE(bugprone-macro-parentheses): a type name takes no parentheses.
#define FK_MEMBER_IS(type, member, wanted) _Generic(&((type *)0)->member, wanted *: 1, default: 0)
#define FK_MEMBER_IS_CHARS(type, member)                                                           \
    _Generic(&((type *)0)->member, char (*)[FK_MEMBER_SIZE(type, member)]: 1, default: 0)
#define FK_MEMBER_IS_NAMED(type, member, name) FK_MEMBER_IS(type, member, name)
// An enum is compatible with an integer type, but unlike that type not with another enum.
#if defined(__GNUC__) || defined(__clang__)
enum fk_unsigned_enum { FK_HIGHEST_ENUMERATOR = INT32_MAX };
enum fk_signed_enum { FK_LOWEST_ENUMERATOR = INT32_MIN };
#define FK_MEMBER_IS_ENUM(type, member)                                                            \
    (_Generic(((type *)0)->member, int: 1, unsigned: 1, default: 0) &&                             \
     _Generic(((type *)0)->member, enum fk_unsigned_enum: 0, default: 1) &&                        \
     _Generic(((type *)0)->member, enum fk_signed_enum: 0, default: 1))
#else
#define FK_MEMBER_IS_ENUM(type, member) 0
#endif
// `offsetof` refuses the subscript of a member that is a pointer.
#define FK_ELEMENT_OFFSET(type, member, element) offsetof(type, element)
#define FK_MEMBER_IS_ARRAY(type, member) 1
#define FK_ENDS_IN_STAR(type) FK_IS_POINTER(type)
#define FK_INITIAL_VALUE(type) NULL
#define FK_ZERO_IF(holds, message) (0 * sizeof(struct { _Static_assert(holds, message); char c; }))
#define FK_ZERO_IF_FIELD_FITS(fits, member) FK_ZERO_IF(fits, #member ": " FK_FIELD_MISFIT)
#define FK_ZERO_IF_RAW(is_raw) FK_ZERO_IF(is_raw, FK_RAW_MISFIT)
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FK_POINTER_TO(type, pointer) _Generic((pointer), type *: (pointer), const type *: (pointer))
#define FK_IS_PLAIN_DATA(type) 1
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FK_PASSES_BY_VALUE(type) _Generic(*(type *)0, type: 1, default: 0)
// clang-format on

#endif

#endif
