#include "net/shadow.h"

#include "world/storage.h"

// A container is compared with its snapshot instead.
static size_t shadowed_size(const fk_world *world, uint32_t index) {
    return fk_options_of(world, index)->type ? 0 : world->registry->entries[index].cell_size;
}

static bool grow(fk_recycler *memory, unsigned char **rows, size_t count, uint64_t capacity,
                 size_t size) {
    unsigned char *grown = fk_recycler_regrow(memory, *rows, count * size, capacity * size);
    if (grown) *rows = grown;
    return grown != NULL;
}

bool fk_shadow_prepare(fk_shadow *shadow, fk_recycler *memory, const fk_world *world,
                       uint32_t index) {
    const size_t capacity = fk_world_ample(shadow->capacity, fk_storage_count(world, index));
    if (capacity == shadow->capacity) return true;
    if (!grow(memory, &shadow->slots, shadow->count, capacity, sizeof(uint32_t)) ||
        !grow(memory, &shadow->cells, shadow->count, capacity, shadowed_size(world, index)))
        return false;
    shadow->capacity = (uint32_t)capacity;
    return true;
}

static void suspect(fk_slot_set *suspects, const void *slots, size_t row) {
    const uint32_t slot = (uint32_t)fk_load((const char *)slots + 4 * row, sizeof slot);
    if (!(slot & FK_ENTITY_LOCAL)) fk_slot_set_add(suspects, slot);
}

FK_INLINE uint64_t word_difference(const unsigned char *a, const unsigned char *b, size_t at) {
    return fk_load(a + at, 8) ^ fk_load(b + at, 8);
}

// The first byte from `at` on that differs, or `end`.
static size_t find_difference(const unsigned char *a, const unsigned char *b, size_t at,
                              size_t end) {
    while (at + 32 <= end && !(word_difference(a, b, at) | word_difference(a, b, at + 8) |
                               word_difference(a, b, at + 16) | word_difference(a, b, at + 24)))
        at += 32;
    for (; at + 8 <= end; at += 8) {
        const uint64_t difference = word_difference(a, b, at);
        if (difference) return at + fk_lowest_bit(difference) / 8;
    }
    while (at < end && a[at] == b[at]) at++;
    return at;
}

// Brings a column of the shadow up to date. Whoever had or has a row that differs is suspect.
static void compare_rows(fk_slot_set *suspects, const fk_shadow *shadow, const uint32_t *slots,
                         uint32_t count, unsigned char *old, const unsigned char *now,
                         size_t size) {
    const size_t end = fk_min_size(count, shadow->count) * size;
    for (size_t at = 0; (at = find_difference(old, now, at, end)) < end; at += size) {
        const uint32_t row = (uint32_t)at / (uint32_t)size;
        at = row * size;
        suspect(suspects, shadow->slots, row);
        suspect(suspects, slots, row);
        memcpy(old + at, now + at, size);
    }
    memcpy(old + end, now + end, count * size - end);
}

void fk_shadow_update(fk_shadow *shadow, const fk_world *world, uint32_t index,
                      fk_slot_set *suspects) {
    const uint32_t count = fk_storage_count(world, index);
    const uint32_t *slots = fk_storage_slots(world, index);
    for (size_t row = count; row < shadow->count; row++) suspect(suspects, shadow->slots, row);
    for (size_t row = shadow->count; row < count; row++) suspect(suspects, slots, row);
    if (count) {
        compare_rows(suspects, shadow, slots, count, shadow->slots, (const void *)slots,
                     sizeof *slots);
        compare_rows(suspects, shadow, slots, count, shadow->cells,
                     fk_storage_cell(world, index, 0), shadowed_size(world, index));
    }
    shadow->count = count;
}
