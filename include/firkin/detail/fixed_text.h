// Fixed strings as keys, a window at a time. What follows the first NUL may be anything.
#ifndef FK_DETAIL_FIXED_TEXT_H
#define FK_DETAIL_FIXED_TEXT_H

#include <firkin/detail/short_bytes.h>
#include <firkin/detail/window.h>
#include <firkin/text.h>

/// As fk_text_in().
FK_INLINE fk_text fk_fixed_text(const void *string, size_t size) {
    fk_text text = {(const char *)string, 0};
    if (size % FK_WINDOW_SIZE != 0) return fk_text_in(text.data, size);
    for (; text.size < size; text.size += FK_WINDOW_SIZE) {
        fk_lanes ends = fk_window_zeros(fk_window_load((const uint8_t *)string + text.size));
        if (!ends) continue;
        text.size += fk_first_lane(ends);
        break;
    }
    return text;
}

FK_INLINE bool fk_fixed_text_equal(const void *a, const void *b, size_t size) {
    if (size % FK_WINDOW_SIZE != 0) return strncmp((const char *)a, (const char *)b, size) == 0;
    for (size_t at = 0; at < size; at += FK_WINDOW_SIZE) {
        fk_window one = fk_window_load((const uint8_t *)a + at);
        fk_lanes differing =
            FK_ALL_LANES ^ fk_window_equal(one, fk_window_load((const uint8_t *)b + at));
        fk_lanes ends = fk_window_zeros(one);
        if (differing & (ends ^ (ends - 1))) return false; // Up to the first NUL, and that too.
        if (ends) break;
    }
    return true;
}

/// Copies the text, and zeroes the rest.
FK_INLINE void fk_fixed_text_copy(void *to, const void *string, size_t size) {
    size_t left = fk_fixed_text(string, size).size, at = 0;
    for (; at + 8 <= size; at += 8) {
        size_t kept = fk_min_size(left, 8);
        // In two shifts, since one of 64 is undefined.
        uint64_t mask = ~(UINT64_MAX << 4 * kept << 4 * kept);
        fk_store((char *)to + at, fk_load((const char *)string + at, 8) & mask, 8);
        left -= kept;
    }
    for (size_t i = 0; at + i < size; i++)
        ((char *)to)[at + i] = (char)(i < left ? ((const char *)string)[at + i] : 0);
}

/// As fk_text_equal(), on the branches that hashing `text` has just taken.
FK_INLINE bool fk_same_text(fk_text stored, fk_text text) {
    const uint8_t *a = (const uint8_t *)stored.data, *b = (const uint8_t *)text.data;
    const size_t size = text.size;
    if (stored.size != size) return false;
    FK_HIDE_EXTENT(b, size);
    if (FK_LIKELY(fk_is_short(size)))
        return fk_short_half(a, size, 0) == fk_short_half(b, size, 0) &&
               fk_short_half(a, size, 1) == fk_short_half(b, size, 1);
    if (size < 4 || size > 32) return size == 0 || memcmp(a, b, size) == 0;
    return (fk_window_equal(fk_window_load(a), fk_window_load(b)) &
            fk_window_equal(fk_window_load(a + size - 16), fk_window_load(b + size - 16))) ==
           FK_ALL_LANES;
}

/// Whether the string holds exactly `text`.
FK_INLINE bool fk_fixed_text_is(const void *string, size_t size, fk_text text) {
    return fk_same_text(fk_fixed_text(string, size), text);
}

/// Whether fk_text_store() would succeed.
FK_INLINE bool fk_fixed_text_fits(size_t size, fk_text text) {
    if (text.size >= size) return false;
    if (FK_UNLIKELY(!fk_is_short(text.size)))
        return text.size == 0 || !memchr(text.data, 0, text.size);
    return (fk_nonzero_bytes(fk_short_half(text.data, text.size, 0)) &
            fk_nonzero_bytes(fk_short_half(text.data, text.size, 1))) == 0x0101010101010101U;
}

/// As fk_text_store(), for text that fits and lies elsewhere.
FK_INLINE void fk_fixed_text_set(void *string, size_t size, fk_text text) {
    if (FK_UNLIKELY(!fk_is_short(text.size))) {
        (void)fk_text_store((char *)string, size, text);
        return;
    }
    const uint64_t front = fk_short_half(text.data, text.size, 0);
    const uint64_t back = fk_short_half(text.data, text.size, 1);
    memset(string, 0, size);
    fk_store((char *)string + fk_short_offset(text.size, 0), front >> 32, 4);
    fk_store((char *)string + fk_short_offset(text.size, 1), front, 4);
    fk_store((char *)string + fk_short_offset(text.size, 2), back >> 32, 4);
    fk_store((char *)string + fk_short_offset(text.size, 3), back, 4);
}

#endif
