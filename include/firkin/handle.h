/// @file
/// Generational ids. A zeroed one is null.
#ifndef FK_HANDLE_H
#define FK_HANDLE_H

#include <stddef.h>
#include <stdint.h>

/// Names a value in a container: an index and a generation.
typedef struct fk_handle {
    uint64_t bits;
} fk_handle;

/// Names an entity: a slot in the low half, and its generation in the high one.
typedef struct fk_entity {
    uint64_t bits;
} fk_entity;

/// The bit that sets a world's own entities apart from those that it shares with other worlds.
#define FK_ENTITY_LOCAL UINT32_C(0x80000000)

/// Names a type of component in one world.
typedef struct fk_component {
    uint32_t index;
} fk_component;

#ifdef __cplusplus
extern "C++" {
#include <type_traits>
#include <typeindex> // The smallest header that declares std::hash.

// Private. The operators are templates, so that a program's own come first.
template <class Id>
using fk_bool_if_id =
    std::enable_if_t<std::is_same_v<Id, fk_entity> || std::is_same_v<Id, fk_handle>, bool>;

/// Handles and entities compare by their bits, which is an order that all peers share.
#define FK_ID_OPERATOR(symbol)                                                                     \
    template <class Id>                                                                            \
    constexpr fk_bool_if_id<Id> operator symbol(Id a, Id b) noexcept {                             \
        return a.bits symbol b.bits;                                                               \
    }
FK_ID_OPERATOR(==)
FK_ID_OPERATOR(!=)
FK_ID_OPERATOR(<)
FK_ID_OPERATOR(<=)
FK_ID_OPERATOR(>)
FK_ID_OPERATOR(>=)
#undef FK_ID_OPERATOR

// Private. It folds the generation in, for a `size_t` of 32 bits.
struct fk_id_hash {
    template <class Id>
    constexpr size_t operator()(Id id) const noexcept {
        return static_cast<size_t>(id.bits ^ (id.bits >> 32) * 0x9E3779B9U);
    }
};

template <>
struct std::hash<fk_entity> : fk_id_hash {};

template <>
struct std::hash<fk_handle> : fk_id_hash {};
}
#endif

#endif
