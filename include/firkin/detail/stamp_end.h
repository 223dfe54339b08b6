// Ends a stamp: undefines the user's parameters and the stamp's own.

#if defined(__GNUC__) && defined(FK_STAMP_KIND)
#pragma GCC diagnostic pop
#endif

#undef FK_NAME
#undef FK_KEY
#undef FK_VALUE
#undef FK_HASH
#undef FK_EQUAL
#undef FK_COMPARE
#undef FK_VALUE_EQUAL
#undef FK_COLUMNS
#undef FK_PRIORITY
#undef FK_KEY_BYTES
#undef FK_KEY_SCHEMA
#undef FK_VALUE_SCHEMA

#undef FK_STAMP_KIND
#undef FK_STAMP_OPS
#undef FK_STAMP_YIELDS
#undef FK_STAMP_CORE
#undef FK_STAMP_IS_FROZEN
#undef FK_STAMP_REPEATS_KEYS
#undef FK_STAMP_HAS_HANDLES
#undef FK_STAMP_HAS_COLUMNS
#undef FK_STAMP_HAS_PRIORITIES
#undef FK_STAMP_IS_SORTED
#undef FK_STAMP_OWNS_TEXT
#undef FK_STAMP_COUNTS_BITS
#undef FK_STAMP_ORDERED_COLUMNS
#undef FK_STAMP_KEYING
#undef FK_STAMP_KEY_FUNCTIONS
#undef FK_STAMP_KEY_KIND
#undef FK_STAMP_KEY_SIZE
#undef FK_STAMP_KEY_ALIGN
#undef FK_STAMP_KEY_PARTS
#undef FK_STAMP_KEY_NAME
#undef FK_STAMP_VALUE_KIND
#undef FK_STAMP_VALUE_SIZE
#undef FK_STAMP_VALUE_ALIGN
#undef FK_STAMP_VALUE_PARTS
#undef FK_STAMP_VALUE_NAME
