// The vocabulary of the stamping headers.
#ifndef FK_DETAIL_STAMP_H
#define FK_DETAIL_STAMP_H

#include <firkin/detail/block.h>
#include <firkin/detail/range.h>

/// FK_T(put) is `inventory_put` while FK_NAME is `inventory`.
#define FK_T(name) FK_PASTE(FK_NAME, _##name)
#define FK_K FK_T(key_type)
#define FK_V FK_T(value_type)
#define FK_TYPE (&FK_T(descriptor))
/// FK_CORE(next) is `fk_map_next` while FK_STAMP_CORE is `fk_map`.
#define FK_CORE(name) FK_PASTE(FK_STAMP_CORE, _##name)
#define FK_VERB static inline FK_UNUSED
/// For a loop's verbs, which look large until they are inlined and their checks fold away.
#ifdef NDEBUG
#define FK_LOOP_VERB FK_INLINE FK_UNUSED
#else
#define FK_LOOP_VERB FK_VERB
#endif

// Numbers are aligned to their size even where the ABI asks less, so that all platforms agree.
#define FK_ELEMENT_ALIGN(type)                                                                     \
    (FK_KNOWN_KIND_OF(type) == FK_DATA_TEXT || FK_KNOWN_KIND_OF(type) >= FK_DATA_OPAQUE            \
         ? FK_ALIGNOF(type)                                                                        \
         : sizeof(type))

/// How a key is hashed when the user does not say. FK_KEYING_NONE if it cannot be.
#define FK_KEYING_FOR(kind)                                                                        \
    ((kind) == FK_DATA_FLOAT                              ? FK_KEYING_FLOAT                        \
     : (kind) == FK_DATA_TEXT                             ? FK_KEYING_TEXT                         \
     : (kind) == FK_DATA_C_STRING                         ? FK_KEYING_C_STRING                     \
     : (kind) == FK_DATA_STRUCT                           ? FK_KEYING_FIELDS                       \
     : (kind) == FK_DATA_NONE || (kind) >= FK_DATA_OPAQUE ? FK_KEYING_NONE                         \
                                                          : FK_KEYING_BYTES)

/// Whether fk_field_compare() orders these by what they mean, and not by an address or by padding.
#define FK_HAS_AN_ORDER(kind) ((kind) != FK_DATA_OPAQUE && (kind) != FK_DATA_POINTER)

/// Numbers, enums, bool and char.
#define FK_IS_RAW_KIND(kind) ((kind) <= FK_DATA_CHAR)

#define FK_VALUE_OFFSET(key_size, align) FK_CONST_ALIGN_UP(key_size, align)
#define FK_ENTRY_SIZE(key_size, value_size, align)                                                 \
    FK_CONST_ALIGN_UP(FK_VALUE_OFFSET(key_size, align) + (value_size), align)

#endif
