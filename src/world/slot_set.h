// A set of slots, as one bit for each.
#ifndef FK_WORLD_SLOT_SET_H
#define FK_WORLD_SLOT_SET_H

#define FK_NAME fk_words64
#define FK_VALUE uint64_t
#include <firkin/array.h>

#define FK_NAME fk_words16
#define FK_VALUE uint16_t
#include <firkin/array.h>

#define FK_NAME fk_words32
#define FK_VALUE uint32_t
#include <firkin/array.h>

typedef fk_words64 fk_slot_set;

/// Makes room for the slots below `end`. The others take only slots that there is room for.
static inline fk_status fk_slot_set_reach(fk_slot_set *set, size_t end) {
    return fk_words64_resize(set, fk_max_size(fk_words64_count(set), (end + 63) / 64));
}

static inline void fk_slot_set_add(fk_slot_set *set, uint32_t slot) {
    *fk_words64_at(set, slot / 64) |= (uint64_t)1 << slot % 64;
}

static inline void fk_slot_set_remove(fk_slot_set *set, uint32_t slot) {
    *fk_words64_at(set, slot / 64) &= ~((uint64_t)1 << slot % 64);
}

#endif
