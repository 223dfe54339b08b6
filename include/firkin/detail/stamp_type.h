// Stamps the handle and the descriptor. Included once per stamp, after FK_STAMP_KIND is defined.

#include <firkin/detail/stamp_handle.h>
#include <firkin/detail/stamp_parameters.h>
#include <firkin/detail/stamp_lookup.h>

#ifdef FK_KEY
typedef FK_KEY FK_K;
FK_STATIC_ASSERT(FK_PASSES_BY_VALUE(FK_K),
                 "FK_KEY cannot be const, or an array: wrap that in a struct");
FK_STATIC_ASSERT(FK_IS_PLAIN_DATA(FK_K), "FK_KEY must be trivially copyable");
FK_STATIC_ASSERT(sizeof(FK_K) <= FK_MAX_KEY_SIZE, "FK_KEY is larger than FK_MAX_KEY_SIZE");
#define FK_STAMP_KEY_SIZE sizeof(FK_K)
#define FK_STAMP_KEY_ALIGN FK_ELEMENT_ALIGN(FK_K)
#elif defined(FK_STAMP_OWNS_TEXT)
typedef fk_text FK_K;
#define FK_STAMP_KEY_SIZE sizeof(fk_span)
#define FK_STAMP_KEY_ALIGN sizeof(uint32_t)
#else
#define FK_STAMP_KEY_SIZE 0
#define FK_STAMP_KEY_ALIGN 1
#endif

#ifdef FK_VALUE
typedef FK_VALUE FK_V;
FK_STATIC_ASSERT(FK_PASSES_BY_VALUE(FK_V),
                 "FK_VALUE cannot be const, or an array: wrap that in a struct");
FK_STATIC_ASSERT(FK_IS_PLAIN_DATA(FK_V), "FK_VALUE must be trivially copyable");
// NOLINTNEXTLINE(bugprone-sizeof-expression): the limit is meant to be this large.
FK_STATIC_ASSERT(sizeof(FK_V) <= FK_MAX_VALUE_SIZE, "FK_VALUE is larger than FK_MAX_VALUE_SIZE");
#define FK_STAMP_VALUE_SIZE sizeof(FK_V)
#define FK_STAMP_VALUE_ALIGN FK_ELEMENT_ALIGN(FK_V)
#else
#define FK_STAMP_VALUE_SIZE 0
#define FK_STAMP_VALUE_ALIGN 1
#endif

#if defined(FK_STAMP_OWNS_TEXT)
#define FK_STAMP_KEYING FK_KEYING_SPAN
#elif !defined(FK_KEY)
#define FK_STAMP_KEYING FK_KEYING_NONE
#elif defined(FK_STAMP_IS_SORTED) && defined(FK_COMPARE)
#define FK_STAMP_KEYING FK_KEYING_CUSTOM
#define FK_STAMP_KEY_FUNCTIONS NULL, NULL, FK_T(erased_compare)

// Private.
FK_VERB int FK_T(erased_compare)(const void *fk_a, const void *fk_b) {
    return FK_COMPARE((const FK_K *)fk_a, (const FK_K *)fk_b);
}
#elif defined(FK_HASH) && defined(FK_EQUAL)
#define FK_STAMP_KEYING FK_KEYING_CUSTOM
#define FK_STAMP_KEY_FUNCTIONS FK_T(erased_hash), FK_T(erased_equal), NULL

// Private.
FK_VERB uint64_t FK_T(erased_hash)(const void *fk_key) {
    return (uint64_t)FK_HASH((const FK_K *)fk_key);
}

// Private.
FK_VERB bool FK_T(erased_equal)(const void *fk_a, const void *fk_b) {
    return FK_EQUAL((const FK_K *)fk_a, (const FK_K *)fk_b);
}
#elif defined(FK_KEY_BYTES) || defined(FK_HASH) || defined(FK_EQUAL)
#define FK_STAMP_KEYING FK_KEYING_BYTES
#elif defined(FK_KEY_SCHEMA)
#define FK_STAMP_KEYING FK_KEYING_FIELDS
#else
#define FK_STAMP_KEYING                                                                            \
    (FK_FOUND_AS(FK_STAMP_KEY_NAME, FK_K, FK_A_STRUCT) ? FK_KEYING_FIELDS                          \
                                                       : FK_KEYING_FOR(FK_KNOWN_KIND_OF(FK_K)))
#ifdef FK_STAMP_IS_SORTED
FK_STATIC_ASSERT(FK_STAMP_KEYING != FK_KEYING_NONE,
                 "this FK_KEY needs FK_COMPARE or FK_KEY_SCHEMA");
#else
FK_STATIC_ASSERT(FK_STAMP_KEYING != FK_KEYING_NONE,
                 "this FK_KEY needs FK_HASH and FK_EQUAL, or FK_KEY_SCHEMA, or FK_KEY_BYTES");
#endif
#endif

// The kind, and then the schema, the enumeration and the list's element.
#if defined(FK_STAMP_OWNS_TEXT)
#define FK_STAMP_KEY_KIND FK_DATA_TEXT_VIEW
#define FK_STAMP_KEY_PARTS NULL, NULL, NULL
#elif !defined(FK_KEY)
#define FK_STAMP_KEY_KIND FK_DATA_NONE
#define FK_STAMP_KEY_PARTS NULL, NULL, NULL
#elif defined(FK_KEY_SCHEMA)
#define FK_STAMP_KEY_KIND FK_DATA_STRUCT
#define FK_STAMP_KEY_PARTS &FK_KEY_SCHEMA, NULL, NULL
#else
#define FK_STAMP_KEY_KIND FK_FOUND_KIND(FK_STAMP_KEY_NAME, FK_K, FK_KIND_OF(FK_K))
#define FK_STAMP_KEY_PARTS FK_FOUND_PARTS(FK_STAMP_KEY_NAME, FK_K)
#endif

#if !defined(FK_VALUE)
#define FK_STAMP_VALUE_KIND FK_DATA_NONE
#define FK_STAMP_VALUE_PARTS NULL, NULL, NULL
#elif defined(FK_VALUE_SCHEMA)
#define FK_STAMP_VALUE_KIND FK_DATA_STRUCT
#define FK_STAMP_VALUE_PARTS &FK_VALUE_SCHEMA, NULL, NULL
#else
#define FK_STAMP_VALUE_KIND                                                                        \
    (FK_STAMP_KIND == FK_KIND_STRING ? FK_DATA_CHAR                                                \
                                     : FK_FOUND_KIND(FK_STAMP_VALUE_NAME, FK_V, FK_KIND_OF(FK_V)))
#define FK_STAMP_VALUE_PARTS FK_FOUND_PARTS(FK_STAMP_VALUE_NAME, FK_V)
#endif

// How many of its types keep the stamp from FK_MODE_RAW_FOR.
// clang-format off
enum {
    FK_T(raw_misfits) = 0
#ifdef FK_KEY
        + !FK_IS_RAW_KIND(FK_KNOWN_KIND_OF(FK_K))
#endif
#ifdef FK_STAMP_OWNS_TEXT
        + 1
#endif
#ifdef FK_VALUE
        + !FK_IS_RAW_KIND(FK_KNOWN_KIND_OF(FK_V))
#endif
#ifdef FK_STAMP_HAS_COLUMNS
        FK_COLUMNS(FK_COLUMN_RAW_MISFIT, FK_COLUMN_RAW_MISFIT)
#endif
};
// clang-format on

#if defined(FK_STAMP_HAS_COLUMNS) || defined(FK_STAMP_HAS_PRIORITIES)
#include <firkin/detail/stamp_row.h>
#endif
#ifndef FK_STAMP_ORDERED_COLUMNS
#define FK_STAMP_ORDERED_COLUMNS 0
#endif

enum { FK_T(entry_align) = FK_CONST_MAX(FK_STAMP_KEY_ALIGN, FK_STAMP_VALUE_ALIGN) };
FK_STATIC_ASSERT(FK_T(entry_align) <= FK_MAX_ALIGN, "the alignment is more than FK_MAX_ALIGN");

static const fk_type FK_T(descriptor) = {
    FK_STAMP_KIND,
    FK_STAMP_KEYING,
    FK_TYPED_FIELD("key", FK_STAMP_KEY_KIND, 0, FK_STAMP_KEY_SIZE, FK_STAMP_KEY_PARTS),
    FK_TYPED_FIELD("value", FK_STAMP_VALUE_KIND,
                   FK_VALUE_OFFSET(FK_STAMP_KEY_SIZE, (size_t)FK_T(entry_align)),
                   FK_STAMP_VALUE_SIZE, FK_STAMP_VALUE_PARTS),
    FK_ENTRY_SIZE(FK_STAMP_KEY_SIZE, FK_STAMP_VALUE_SIZE, (size_t)FK_T(entry_align)),
    FK_T(entry_align),
    FK_STAMP_ORDERED_COLUMNS,
#ifdef FK_STAMP_KEY_FUNCTIONS
    FK_STAMP_KEY_FUNCTIONS,
#else
    NULL,
    NULL,
    NULL,
#endif
    FK_STAMP_OPS,
#ifdef FK_KEY
    // NOLINTNEXTLINE(misc-redundant-expression): only for some stamps.
    FK_STAMP_KEYING == FK_KEYING_BYTES && (sizeof(FK_K) == 4 || sizeof(FK_K) == 8)
        ? NULL
        : fk_general_keys,
#elif defined(FK_STAMP_OWNS_TEXT)
    fk_general_keys,
#else
    NULL,
#endif
};
