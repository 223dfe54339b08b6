// A merge sort that needs only a small buffer on the stack. Runs too long for the buffer are split
// by a rotation into two shorter merges.
#include "containers/sort.h"

#include "containers/swap.h"

#define BUFFER_SIZE 4096

typedef struct sorter {
    _Alignas(FK_MAX_ALIGN) unsigned char buffer[BUFFER_SIZE];
    size_t size;
    fk_comparison compare;
    const void *context;
} sorter;

static bool goes_before(const sorter *s, const void *a, const void *b) {
    return s->compare(s->context, a, b) < 0;
}

FK_INLINE void copy_item(unsigned char *to, const unsigned char *from, size_t size) {
    if (size == 4 || size == 8)
        fk_store(to, fk_load(from, size), size);
    else
        memcpy(to, from, size);
}

// Exchanges the `left` bytes at `start` with the `right` bytes that follow them.
static void rotate(sorter *s, unsigned char *start, size_t left, size_t right) {
    while (left > BUFFER_SIZE && right > BUFFER_SIZE) {
        if (left <= right) {
            fk_swap(start, start + left, left);
            start += left;
            right -= left;
        } else {
            fk_swap(start + left - right, start + left, right);
            left -= right;
        }
    }
    if (left <= right) {
        memcpy(s->buffer, start, left);
        memmove(start, start + left, right);
        memcpy(start + right, s->buffer, left);
    } else {
        memcpy(s->buffer, start + left, right);
        memmove(start + right, start, left);
        memcpy(start, s->buffer, right);
    }
}

// How many items of a sorted run go before `pivot`, counting its equals or not.
static size_t rank_in(const sorter *s, const unsigned char *run, size_t count, const void *pivot,
                      bool with_equals) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const unsigned char *item = run + middle * s->size;
        if (with_equals ? !goes_before(s, pivot, item) : goes_before(s, item, pivot))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void merge_through_buffer(sorter *s, unsigned char *out, size_t left, size_t right) {
    const size_t size = s->size;
    const unsigned char *a = memcpy(s->buffer, out, left * size), *a_end = a + left * size;
    const unsigned char *b = out + left * size, *b_end = b + right * size;
    for (; a < a_end && b < b_end; out += size) {
        bool take_b = goes_before(s, b, a);
        copy_item(out, take_b ? b : a, size);
        a += !take_b * size;
        b += take_b * size;
    }
    memcpy(out, a, (size_t)(a_end - a));
}

static void merge(sorter *s, unsigned char *start, size_t left, size_t right) {
    const size_t size = s->size;
    unsigned char *middle = start + left * size;
    if (left == 0 || right == 0 || !goes_before(s, middle, middle - size)) return;
    if (left * size <= BUFFER_SIZE) {
        merge_through_buffer(s, start, left, right);
        return;
    }
    if (left + right == 2) {
        fk_swap(start, middle, size);
        return;
    }
    size_t left_cut = left / 2, right_cut = right / 2;
    if (left >= right)
        right_cut = rank_in(s, middle, right, start + left_cut * size, false);
    else
        left_cut = rank_in(s, start, left, middle + right_cut * size, true);
    rotate(s, start + left_cut * size, (left - left_cut) * size, right_cut * size);
    merge(s, start, left_cut, right_cut);
    merge(s, start + (left_cut + right_cut) * size, left - left_cut, right - right_cut);
}

static void sort_run(sorter *s, unsigned char *start, size_t count) {
    size_t left = count / 2, right = count - left;
    if (left > 1) sort_run(s, start, left);
    if (right > 1) sort_run(s, start + left * s->size, right);
    merge(s, start, left, right);
}

void fk_sort(void *items, size_t count, size_t size, fk_comparison compare, const void *context) {
    sorter s; // The buffer is not worth zeroing.
    s.size = size;
    s.compare = compare;
    s.context = context;
    sort_run(&s, items, count);
}

int fk_compare_as_field(const void *field, const void *a, const void *b) {
    return fk_field_compare(field, a, b);
}
