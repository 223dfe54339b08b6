// Refuses the optional parameters that would do nothing. Included once per stamp.

#if !defined(FK_KEY) &&                                                                            \
    (defined(FK_HASH) || defined(FK_EQUAL) || defined(FK_KEY_SCHEMA) || defined(FK_KEY_BYTES))
#error "there are no keys here: leave FK_HASH, FK_EQUAL, FK_KEY_SCHEMA and FK_KEY_BYTES undefined"
#elif defined(FK_HASH) && !defined(FK_EQUAL)
#error "define FK_EQUAL beside FK_HASH, as the name of a bool equal(const KEY *, const KEY *)"
#elif defined(FK_EQUAL) && !defined(FK_HASH)
#error "define FK_HASH beside FK_EQUAL, as the name of a uint64_t hash(const KEY *)"
#endif

#if defined(FK_VALUE_SCHEMA) && !defined(FK_VALUE)
#error "a set has no values: leave FK_VALUE_SCHEMA undefined, and use FK_KEY_SCHEMA"
#endif

#if defined(FK_COLUMNS) && !defined(FK_STAMP_HAS_COLUMNS)
#error "leave FK_COLUMNS undefined, or include <firkin/column_map.h>"
#endif

#if defined(FK_PRIORITY) && !defined(FK_STAMP_HAS_PRIORITIES)
#error "leave FK_PRIORITY undefined, or include <firkin/priority_queue.h>"
#endif

#if defined(FK_STAMP_IS_SORTED) && (defined(FK_HASH) || defined(FK_KEY_BYTES))
#error "sorted keys are not hashed: leave FK_HASH, FK_EQUAL and FK_KEY_BYTES undefined"
#endif

#if defined(FK_COMPARE) && !defined(FK_STAMP_IS_SORTED)
FK_STATIC_ASSERT(FK_STAMP_KIND == FK_KIND_ORDERED_MAP || FK_STAMP_KIND == FK_KIND_ORDERED_SET,
                 "leave FK_COMPARE undefined: it orders the keys of an ordered or sorted kind");
#endif

#ifdef FK_VALUE_EQUAL
FK_STATIC_ASSERT(FK_STAMP_KIND == FK_KIND_MULTIMAP,
                 "leave FK_VALUE_EQUAL undefined: it compares the values of a multimap");
#endif
