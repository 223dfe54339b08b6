#include "net/server/sort_slots.h"

#include "containers/sort.h"

#define ON_THE_STACK 2048

static size_t end_of_run(const uint32_t *slots, size_t start, size_t count) {
    while (++start < count && slots[start - 1] <= slots[start]) {
    }
    return start;
}

// The first run moves aside, so that the rest of the second is already in its place.
static void merge(uint32_t *slots, size_t middle, size_t end, uint32_t *spare) {
    memcpy(spare, slots, middle * sizeof *slots);
    size_t left = 0, right = middle;
    while (left < middle && right < end) {
        const uint32_t a = spare[left], b = slots[right];
        slots[left + right - middle] = b < a ? b : a;
        right += b < a;
        left += b >= a;
    }
    memcpy(slots + left + right - middle, spare + left, (middle - left) * sizeof *slots);
}

void fk_sort_slots(uint32_t *slots, size_t count, fk_allocator allocator) {
    static const fk_field word = {"slot", FK_DATA_UNSIGNED, .size = sizeof *slots};
    uint32_t near[ON_THE_STACK];
    if (end_of_run(slots, 0, count) >= count) return;
    uint32_t *spare =
        count <= ON_THE_STACK ? near : fk_allocate(allocator, count * sizeof *slots, 4);
    if (!spare) fk_sort(slots, count, sizeof *slots, fk_compare_as_field, &word);
    for (size_t merges = 2; spare && merges > 1;) {
        merges = 0;
        for (size_t start = 0; start < count; merges++) {
            const size_t middle = end_of_run(slots, start, count),
                         end = middle < count ? end_of_run(slots, middle, count) : count;
            if (middle < end) merge(slots + start, middle - start, end - start, spare);
            start = end;
        }
    }
    if (spare != near) fk_deallocate(allocator, spare, count * sizeof *slots, 4);
}
