// Defines FK_STAMP_HAS_TEXT_KEY if FK_KEY names a fixed string. Included by verbs/text_keys.h.

#include <firkin/detail/preprocessor.h>

// A C++ type may start with `::` or have commas, so it cannot be pasted into a name. Instead each
// fixed string stands for a list whose ninth item is 1.
// clang-format off
#if !defined(FK_HASH) && !defined(FK_KEY_BYTES) && !defined(FK_KEY_SCHEMA)
#define FK_NINTH(...) FK_RESCAN(FK_PICK_NINTH(__VA_ARGS__))
#define FK_PICK_NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth
#define fk_string32 ~, ~, ~, ~, ~, ~, ~, ~, 1,
#define fk_string64 fk_string32
#define fk_string128 fk_string32
#if FK_NINTH(FK_KEY, 0, 0, 0, 0, 0, 0, 0, 0, 0)
#define FK_STAMP_HAS_TEXT_KEY
#endif
#undef fk_string32
#undef fk_string64
#undef fk_string128
#undef FK_NINTH
#undef FK_PICK_NINTH
#endif
// clang-format on
