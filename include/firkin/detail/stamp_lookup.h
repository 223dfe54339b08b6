// Names the types of a stamp's key and value for a lookup (lookup_macros.h), or calls them `void`.
// Included by stamp_type.h.

// The tests below use names that are not defined, and hide a keyword.
#ifdef __GNUC__
#pragma GCC system_header
#endif

// clang-format off
#ifndef __cplusplus
// To #if, any name is 0. So this is 1 for `item`, and 0 for `item *` and `item const *`.
#define FK_IS_ONE_NAME(type) FK_IF_BUILT_IN(type, FK_NEVER, FK_NAME_PLUS_ONE)(type)
#define FK_NAME_PLUS_ONE(type) fk_undefined_##type + 1
#pragma push_macro("const")
#undef const
#define const

#if defined(FK_KEY) && !defined(FK_KEY_SCHEMA)
#if FK_IS_ONE_NAME(FK_KEY)
#define FK_STAMP_KEY_NAME FK_KEY
#endif
#endif

#if defined(FK_VALUE) && !defined(FK_VALUE_SCHEMA)
#if FK_IS_ONE_NAME(FK_VALUE)
#define FK_STAMP_VALUE_NAME FK_VALUE
#endif
#endif

#undef const
#pragma pop_macro("const")
#endif

#ifndef FK_STAMP_KEY_NAME
#define FK_STAMP_KEY_NAME void
#endif
#ifndef FK_STAMP_VALUE_NAME
#define FK_STAMP_VALUE_NAME void
#endif

FK_BEGIN_LOOKUPS
FK_DECLARE_LOOKUP(FK_STAMP_KEY_NAME)
FK_DECLARE_LOOKUP(FK_STAMP_VALUE_NAME)
#ifdef FK_STAMP_HAS_COLUMNS
FK_COLUMNS(FK_COLUMN_LOOKUP, FK_COLUMN_LOOKUP)
#endif
FK_END_LOOKUPS
// clang-format on
