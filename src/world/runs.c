#include "world/runs.h"

// The joins have a bit for the row after the last, so that a run's end needs no test.
static size_t words_needed(const fk_world *world, uint32_t place) {
    if (place == FK_IN_RUNS) return (size_t)(fk_rank_end(world) / 64);
    const size_t rows = fk_storage_count(world, place / 3);
    if (rows == 0 || !fk_is_users_storage(world, place / 3)) return 0;
    return (place % 3 ? rows / FK_GROUP_ROWS : rows) / 64 + 1;
}

fk_status fk_runs_make_room(fk_world *world) {
    const uint32_t places = 3 * world->registry->count;
    fk_status status = fk_run_places(world) < places
                           ? fk_world_grow(world, &fk_words_type, &world->preamble->runs, places)
                           : FK_OK;
    for (uint32_t place = 0; place < places && status == FK_OK; place++) {
        const size_t had = fk_run_bits(world, place).word_count,
                     needed = words_needed(world, place);
        if (needed > had)
            status = fk_world_grow(world, &fk_long_words_type, &fk_run_offsets(world)[place],
                                   fk_world_ample(had, needed));
    }
    return status;
}

void fk_runs_trim(fk_world *world) {
    for (uint32_t place = 0; place < fk_run_places(world); place++)
        fk_world_shorten(
            world, &fk_long_words_type, &fk_run_offsets(world)[place],
            fk_min_size(fk_run_bits(world, place).word_count, words_needed(world, place)));
}

void fk_cut_rows_of(const fk_world *world, uint32_t slot) {
    FK_EACH_HOLDER (index, page, world, slot)
        fk_cut_row(world, index, page->rows[slot % FK_PAGE_SLOTS]);
}

void fk_set_run_bits(const fk_world *world, fk_run_bitmap bits, uint32_t start, uint32_t end,
                     bool value) {
    FK_ASSERT((end - 1) / 64 < bits.word_count, "room is made before a bit is written");
    for (uint32_t at = start; at < end; at = (at | 63) + 1) {
        const uint64_t mask = UINT64_MAX >> (64 - fk_min_size(end - at, 64 - at % 64)) << at % 64;
        uint64_t *word = &bits.words[at / 64];
        *word = value ? *word | mask : *word & ~mask;
        fk_mark(world, word, sizeof *word);
    }
}
