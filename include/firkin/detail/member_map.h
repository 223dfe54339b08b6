// Tells a struct's members from its padding, so that one which a schema forgot can be found.
//
// A member map has the size of the struct. Each member has a byte in it that is not 0, and padding
// is all 0. It is a constant, since FK_SCHEMA may stand inside a function and so cannot define one
// to call gcc's __builtin_clear_padding.
#ifndef FK_DETAIL_MEMBER_MAP_H
#define FK_DETAIL_MEMBER_MAP_H

#include <firkin/detail/compiler.h>

/// A larger struct has no map.
#define FK_MAX_MAPPED_SIZE 16384

#if defined(__cplusplus) && defined(__has_builtin)
#if __has_builtin(__builtin_bit_cast) && __has_builtin(__builtin_constant_p)
#define FK_MAPS_BY_CAST
#endif
#endif

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#if defined(FK_MAPS_BY_CAST)

extern "C++" {
#include <type_traits>

template <class T>
struct fk_bytes_like {
    unsigned char bytes[sizeof(T)];
};

template <class T>
constexpr fk_bytes_like<T> fk_through(const fk_bytes_like<T> &zeros) noexcept {
    return __builtin_bit_cast(fk_bytes_like<T>, __builtin_bit_cast(T, zeros));
}

// What has been through the padding of a struct is no longer a constant.
template <class T>
constexpr fk_bytes_like<T> fk_map_members() noexcept {
    fk_bytes_like<T> map{};
    const fk_bytes_like<T> cast = fk_through(map);
    for (size_t i = 0; i < sizeof(T); i++)
        map.bytes[i] = __builtin_constant_p(cast.bytes[i]) ? 1 : 0;
    return map;
}

template <class T>
using fk_if_mappable = std::enable_if_t<sizeof(T) <= FK_MAX_MAPPED_SIZE &&
                                        std::is_trivially_copyable_v<T>, T>;

// A struct with a union or a pointer cannot be cast in a constant, and so has no map.
template <class T, class = void>
struct fk_member_map {
    static constexpr const void *data = nullptr;
};

template <class T>
struct fk_member_map<T, std::enable_if_t<(fk_through<fk_if_mappable<T>>({}), true)>> {
    static constexpr fk_bytes_like<T> map = fk_map_members<T>();
    static constexpr const void *data = &map;
};
}

#define FK_DEFINE_MEMBER_MAP(name, type)
#define FK_MEMBER_MAP(name, type) fk_member_map<type>::data

#elif !defined(__cplusplus) && (defined(__GNUC__) || defined(__clang__))

// With its inner braces left out, an initialiser sets one number after another, and a static
// object's padding is 0. So C's map covers a struct's first 4,096 numbers and characters.
#define FK_ONES_16 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1
#define FK_ONES_64 FK_ONES_16, FK_ONES_16, FK_ONES_16, FK_ONES_16
#define FK_ONES_256 FK_ONES_64, FK_ONES_64, FK_ONES_64, FK_ONES_64
#define FK_ONES_1024 FK_ONES_256, FK_ONES_256, FK_ONES_256, FK_ONES_256
#define FK_ONES_4096 FK_ONES_1024, FK_ONES_1024, FK_ONES_1024, FK_ONES_1024

// Takes the ones that are left over.
typedef struct fk_spare_bits {
    __extension__ unsigned char b0 : 1, b1 : 1, b2 : 1, b3 : 1, b4 : 1, b5 : 1, b6 : 1, b7 : 1;
} fk_spare_bits;

#ifdef __clang__
#define FK_ALLOW_ANY_ONES                                                                          \
    _Pragma("clang diagnostic ignored \"-Weverything\"")
#else
#define FK_ALLOW_ANY_ONES                                                                          \
    _Pragma("GCC diagnostic ignored \"-Wmissing-braces\"")                                         \
    _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                             \
    _Pragma("GCC diagnostic ignored \"-Wint-conversion\"")                                         \
    _Pragma("GCC diagnostic ignored \"-Woverflow\"")                                               \
    _Pragma("GCC diagnostic ignored \"-Wconversion\"")                                             \
    _Pragma("GCC diagnostic ignored \"-Wc++-compat\"")                                             \
    _Pragma("GCC diagnostic ignored \"-Wpedantic\"")
#endif

#define FK_IS_MAPPED(type) (sizeof(type) <= FK_MAX_MAPPED_SIZE)
#define FK_DEFINE_MEMBER_MAP(name, type)                                                           \
    _Pragma("GCC diagnostic push") FK_ALLOW_ANY_ONES                                               \
    static const FK_UNUSED struct {                                                                \
        __typeof__(__builtin_choose_expr(FK_IS_MAPPED(type), *(type *)0, 0)) map;                  \
        fk_spare_bits spare[4096 / 8];                                                             \
    } name = {FK_ONES_4096};                                                                       \
    _Pragma("GCC diagnostic pop")
#define FK_MEMBER_MAP(name, type) (FK_IS_MAPPED(type) ? (const void *)&name : NULL)

#else

#define FK_DEFINE_MEMBER_MAP(name, type)
#define FK_MEMBER_MAP(name, type) NULL

#endif
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#endif
