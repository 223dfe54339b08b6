#include <firkin/text.h>
#include <firkin/detail/bits.h>

fk_text fk_text_slice(fk_text text, size_t start, size_t size) {
    if (text.size == 0) return text;
    start = fk_min_size(start, text.size);
    return (fk_text){text.data + start, fk_min_size(size, text.size - start)};
}

int fk_text_compare(fk_text a, fk_text b) {
    size_t shared = fk_min_size(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    if (order != 0) return order < 0 ? -1 : 1;
    return (a.size > b.size) - (a.size < b.size);
}

fk_status fk_text_store(char *buffer, size_t buffer_size, fk_text text) {
    if (text.size >= buffer_size) return FK_TOO_LARGE;
    if (text.size > 0) {
        if (memchr(text.data, 0, text.size)) return FK_INVALID;
        memmove(buffer, text.data, text.size);
    }
    memset(buffer + text.size, 0, buffer_size - text.size);
    return FK_OK;
}

// The search is Crochemore and Perrin's two-way algorithm: linear time, and no table.

typedef struct suffix {
    size_t start;
    size_t period;
} suffix;

// The suffix that sorts last, under the byte order or its reverse.
static suffix greatest_suffix(fk_text text, bool reversed) {
    suffix best = {0, 1};
    for (size_t rival = 1, matched = 0; rival + matched < text.size;) {
        unsigned char ours = (unsigned char)text.data[best.start + matched];
        unsigned char theirs = (unsigned char)text.data[rival + matched];
        if (ours == theirs) {
            if (++matched < best.period) continue;
            rival += best.period;
        } else if ((theirs < ours) != reversed) {
            rival += matched + 1;
            best.period = rival - best.start;
        } else {
            best = (suffix){rival++, 1};
        }
        matched = 0;
    }
    return best;
}

size_t fk_text_find(fk_text text, fk_text needle) {
    if (needle.size > text.size) return FK_NO_POSITION;
    if (needle.size == 0) return 0;
    suffix forward = greatest_suffix(needle, false), backward = greatest_suffix(needle, true);
    suffix right = forward.start > backward.start ? forward : backward;
    bool periodic = memcmp(needle.data, needle.data + right.period, right.start) == 0;
    size_t shift =
        periodic ? right.period : fk_max_size(right.start, needle.size - right.start) + 1;

    size_t last = text.size - needle.size;
    // `known` bytes at the start of the needle are sure to match at `at`.
    for (size_t at = 0, known = 0; at <= last;) {
        if (known == 0) {
            const char *pivots = text.data + right.start;
            const char *pivot = memchr(pivots + at, needle.data[right.start], last - at + 1);
            if (!pivot) break;
            at = (size_t)(pivot - pivots);
        }
        size_t i = fk_max_size(right.start, known);
        while (i < needle.size && needle.data[i] == text.data[at + i]) i++;
        if (i < needle.size) {
            at += i - right.start + 1;
            known = 0;
            continue;
        }
        if (known >= right.start ||
            memcmp(needle.data + known, text.data + at + known, right.start - known) == 0)
            return at;
        at += shift;
        known = periodic ? needle.size - shift : 0;
    }
    return FK_NO_POSITION;
}
