#include "world/runs.h"

static size_t words_needed(const fk_world *world, uint32_t place) {
    if (place == FK_IN_RUNS) return (size_t)(fk_rank_end(world) / 64);
    if (!fk_is_users_storage(world, place / 2)) return 0;
    const size_t rows = fk_storage_count(world, place / 2);
    return ((place % 2 ? rows / FK_GROUP_ROWS : rows) + 63) / 64;
}

fk_status fk_runs_make_room(fk_world *world) {
    const uint32_t places = 2 * world->registry->count;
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

FK_INLINE void set_bit(const fk_world *world, fk_run_bitmap bits, size_t bit, bool value) {
    if (bit / 64 >= bits.word_count) return;
    uint64_t *word = &bits.words[bit / 64];
    *word = (*word & ~((uint64_t)1 << bit % 64)) | (uint64_t)value << bit % 64;
    fk_mark(world, word, sizeof *word);
}

void fk_set_run_bit(const fk_world *world, fk_run_bitmap bits, size_t bit, bool value) {
    FK_ASSERT(!value || bit / 64 < bits.word_count, "room is made before a bit is set");
    set_bit(world, bits, bit, value);
}

void fk_cut_out_of_run(const fk_world *world, uint32_t slot) {
    set_bit(world, fk_run_bits(world, FK_IN_RUNS), fk_rank_of_slot(slot), false);
    FK_EACH_HOLDER (index, world, slot) {
        const uint32_t row = fk_page_of_holder(world, index, slot)->rows[slot % FK_PAGE_SLOTS];
        const fk_run_bitmap joins = fk_run_bits(world, fk_joins_place(index));
        set_bit(world, joins, row, false);
        set_bit(world, joins, (size_t)row + 1, false);
        const fk_run_bitmap whole = fk_run_bits(world, fk_groups_place(index));
        const size_t group = row / FK_GROUP_ROWS;
        if (!fk_bit_at(whole, group)) continue;
        set_bit(world, whole, group, false);
        set_bit(world, joins, group * FK_GROUP_ROWS, false);
        set_bit(world, joins, (group + 1) * FK_GROUP_ROWS, false);
    }
}

void fk_join_rows(const fk_world *world, uint32_t index, uint32_t row, uint32_t length) {
    const fk_run_bitmap joins = fk_run_bits(world, fk_joins_place(index));
    const uint32_t end = row + length;
    FK_ASSERT((end - 1) / 64 < joins.word_count, "room is made before a bit is set");
    for (uint32_t at = row; at < end; at = (at | 63) + 1) {
        const uint32_t count = (uint32_t)fk_min_size(end - at, 64 - at % 64);
        joins.words[at / 64] |= UINT64_MAX >> (64 - count) << at % 64;
        fk_mark(world, &joins.words[at / 64], sizeof(uint64_t));
    }
    set_bit(world, joins, row, false);
}
