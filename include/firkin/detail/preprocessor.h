// Lists and conditions in the preprocessor.
#ifndef FK_DETAIL_PREPROCESSOR_H
#define FK_DETAIL_PREPROCESSOR_H

#include <firkin/detail/compiler.h>

// So that an error points at the user's line, and not at each macro on the way.
#ifdef __GNUC__
#pragma GCC system_header
#endif

// clang-format off

// MSVC's older preprocessor passes __VA_ARGS__ on as one argument unless it is scanned again.
#define FK_RESCAN(tokens) tokens
#define FK_UNWRAP(...) __VA_ARGS__
#define FK_NOTHING(...)
#define FK_TEXT_OF(tokens) #tokens

#define FK_SECOND(...) FK_RESCAN(FK_PICK_SECOND(__VA_ARGS__))
#define FK_PICK_SECOND(first, second, ...) second

// `yes` if the item starts with a parenthesis, and otherwise `no`. Both are names.
#define FK_IF_WRAPPED(item, yes, no) FK_IF_MARKED(FK_MARK item, yes, no)
#define FK_MARK(...) ~, FK_PICK_YES,
#define FK_IF_MARKED(probe, yes, no) FK_SECOND(probe, FK_PICK_NO, ~)(yes, no)
#define FK_PICK_YES(yes, no) yes
#define FK_PICK_NO(yes, no) no

// Gives `macro(context, item)` for each of up to 256 items, each a name or in parentheses. The list
// is padded with ends. Every token here is copied many times over, so they are kept few.
#define FK_EACH(macro, context, ...) FK_EACH_1(macro, context, __VA_ARGS__, fk_end, fk_end, fk_end, \
    fk_end, fk_end, fk_end, fk_end, fk_end, fk_end, fk_end, fk_end, fk_end, fk_end, fk_end, fk_end, \
    fk_end, fk_end, fk_end)
#define FK_UNLESS_END(item, macro) FK_SECOND(FK_MARK_ITEM item, FK_UNLESS_NAMED_END, ~)(item, macro)
#define FK_MARK_ITEM(...) ~, FK_PICK_NO,
#define FK_UNLESS_NAMED_END(name, macro) FK_SECOND(FK_MARK_##name, macro, ~)
#define FK_MARK_fk_end ~, FK_NOTHING
#define FK_ONE(m, x, a) FK_UNLESS_END(a, m)(x, a)
#define FK_FOUR(m, x, a, b, c, d) m(x, a) FK_ONE(m, x, b) FK_ONE(m, x, c) FK_ONE(m, x, d)
#define FK_SIXTEEN(m, x, a, b, c, d, e, f, g, h, i, j, k, l, n, o, p, q, ...)                      \
    FK_FOUR(m, x, a, b, c, d) FK_UNLESS_END(e, FK_FOUR)(m, x, e, f, g, h)                          \
    FK_UNLESS_END(i, FK_FOUR)(m, x, i, j, k, l) FK_UNLESS_END(n, FK_FOUR)(m, x, n, o, p, q)
#define FK_REST(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) __VA_ARGS__
#define FK_MORE(next, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, ...) FK_UNLESS_END(q, next)

// A macro cannot call itself, so each 16 items have their own.
#define FK_EACH_1(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_2, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_2(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_3, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_3(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_4, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_4(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_5, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_5(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_6, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_6(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_7, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_7(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_8, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_8(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_9, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_9(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_10, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_10(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_11, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_11(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_12, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_12(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_13, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_13(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_14, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_14(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_15, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_15(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_16, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_16(m, x, ...) FK_SIXTEEN(m, x, __VA_ARGS__) FK_MORE(FK_EACH_17, __VA_ARGS__)(m, x, FK_REST(__VA_ARGS__))
#define FK_EACH_17(...) [a declaration has at most 256 items]

// clang-format on

#endif
