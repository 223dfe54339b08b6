// What fk_world_tidy() has learnt of the rows, so that a batch need not look at each entity.
//
// The entities of a *run* have the same components, and follow one another in the arrays of all of
// those. A *tile* is FK_GROUP_ROWS rows of a storage, from a multiple of that, and a *group* is a
// run that fills a tile in each of its storages.
// The preamble names an array of offsets, each of a set of bits:
//
//   place            a bit for each  set if
//   0                rank            the entity may be in a run; otherwise it is in none
//   3 * storage      row             the row continues the run of the one before
//   3 * storage + 1  tile            it is a group
//   3 * storage + 2  tile            it is or was one, and has no run but what is left of that
//
// An entity leaves its run, in all its storages, before one of its rows moves, comes or goes.
// The bits only save time. No order depends on them, so a save has none.
#ifndef FK_WORLD_RUNS_H
#define FK_WORLD_RUNS_H

#include "world/storage.h"

#define FK_GROUP_ROWS 128

enum { FK_IN_RUNS = 0 };

static inline uint32_t fk_joins_place(uint32_t index) {
    return 3 * index;
}

static inline uint32_t fk_groups_place(uint32_t index) {
    return 3 * index + 1;
}

static inline uint32_t fk_remnants_place(uint32_t index) {
    return 3 * index + 2;
}

/// Those past its words are clear.
typedef struct fk_run_bitmap {
    uint64_t *words;
    size_t word_count;
} fk_run_bitmap;

/// How many places there are.
static inline uint32_t fk_run_places(const fk_world *world) {
    return world->preamble ? (uint32_t)fk_capacity_at(world, world->preamble->runs) : 0;
}

static inline uint32_t *fk_run_offsets(const fk_world *world) {
    return fk_elements_at(world, world->preamble->runs, sizeof(uint32_t));
}

static inline fk_run_bitmap fk_run_bits_at(const fk_world *world, uint32_t offset) {
    return (fk_run_bitmap){fk_elements_at(world, offset, sizeof(uint64_t)),
                           fk_capacity_at(world, offset)};
}

/// It lasts until the world is next tidied or trimmed.
static inline fk_run_bitmap fk_run_bits(const fk_world *world, uint32_t place) {
    return fk_run_bits_at(world, place < fk_run_places(world) ? fk_run_offsets(world)[place] : 0);
}

static inline uint64_t fk_word_at(fk_run_bitmap bits, size_t word) {
    return word < bits.word_count ? bits.words[word] : 0;
}

static inline bool fk_bit_at(fk_run_bitmap bits, size_t bit) {
    return fk_word_at(bits, bit / 64) >> bit % 64 & 1;
}

/// The first bit from `start` on that has that value, or `end`.
static inline uint32_t fk_find_bit(fk_run_bitmap bits, bool value, uint32_t start, uint32_t end) {
    const uint64_t flip = (uint64_t)value - 1;
    for (uint32_t at = start; at < end; at = (at | 63) + 1) {
        const uint64_t word = (fk_word_at(bits, at / 64) ^ flip) >> at % 64;
        if (word) return (uint32_t)fk_min_size(at + fk_lowest_bit(word), end);
    }
    return end;
}

/// Gives each set a bit for all that there is.
fk_status fk_runs_make_room(fk_world *world);

/// Gives up the spare room of the sets.
void fk_runs_trim(fk_world *world);

static inline bool fk_is_in_run(const fk_world *world, uint32_t slot) {
    return fk_bit_at(fk_run_bits(world, FK_IN_RUNS), fk_rank_of_slot(slot));
}

/// Gives the bits from `start` to before `end` that value.
void fk_set_run_bits(const fk_world *world, fk_run_bitmap bits, uint32_t start, uint32_t end,
                     bool value);

FK_INLINE void fk_set_run_bit(const fk_world *world, fk_run_bitmap bits, size_t bit, bool value) {
    FK_ASSERT(bit / 64 < bits.word_count, "room is made before a bit is written");
    uint64_t *word = &bits.words[bit / 64];
    *word = (*word & ~((uint64_t)1 << bit % 64)) | (uint64_t)value << bit % 64;
    fk_mark(world, word, sizeof *word);
}

/// The first step of fk_leave_run(). If it returns true, each of the entity's rows has to be cut.
FK_INLINE bool fk_note_leaving(const fk_world *world, uint32_t slot) {
    if (!world->preamble->runs) return false;
    world->preamble->is_tidy[slot >> 31] = false;
    if (!fk_is_in_run(world, slot)) return false;
    fk_set_run_bit(world, fk_run_bits(world, FK_IN_RUNS), fk_rank_of_slot(slot), false);
    return true;
}

/// The storage had the row when the world was last tidied, and so has bits for it.
FK_INLINE void fk_cut_row(const fk_world *world, uint32_t index, uint32_t row) {
    if (index == world->registry->lists) return;
    const uint32_t *sets = fk_run_offsets(world);
    const fk_run_bitmap joins = fk_run_bits_at(world, sets[fk_joins_place(index)]);
    fk_set_run_bit(world, joins, row, false);
    fk_set_run_bit(world, joins, (size_t)row + 1, false);
    fk_set_run_bit(world, fk_run_bits_at(world, sets[fk_groups_place(index)]), row / FK_GROUP_ROWS,
                   false);
}

void fk_cut_rows_of(const fk_world *world, uint32_t slot);

/// Comes before any change to the rows of the entity that has the slot.
FK_INLINE void fk_leave_run(const fk_world *world, uint32_t slot) {
    if (fk_note_leaving(world, slot)) fk_cut_rows_of(world, slot);
}

#endif
