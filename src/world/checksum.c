// The checksum of a world: that of the world which it would be with no local entity.
// docs/formats.md has the definition.
//
// A world with marks keeps the hashes of its storages, of groups of structs and of containers, and
// hashes again only those that have new marks. A group or a container has the word of the first
// multiple of FK_BYTES_PER_SUM that lies in it. A small container may have none.
#include "world/checksum.h"

#include "base/hash_lanes.h"
#include "codec/format.h"
#include "world/family.h"

enum { BLOCK_SLOTS = 64 / sizeof(uint32_t), GROUP_SIZE = 4 * FK_BYTES_PER_SUM };

// What is known from the last checksum. It has no marks where nothing is kept.
typedef struct cache {
    fk_mark_table *marks;
    fk_epochs epochs;
} cache;

static uint64_t *word_at(cache known, size_t offset) {
    return &known.marks->sums[(offset + FK_BYTES_PER_SUM - 1) / FK_BYTES_PER_SUM];
}

static bool chunk_is_marked(const fk_world *world, cache known, uint32_t offset) {
    return offset &&
           fk_is_marked(known.epochs, offset, offset + fk_tlsf_room(&world->tlsf, offset));
}

// The families have other rows between their shared ones, and so may a save of version 1.
static bool has_shared_rows_first(const fk_world *world, uint32_t index) {
    return world->preamble && index != FK_FAMILIES;
}

// fk_hash_bytes() of the slots of the shared rows, of which there are `*count`.
static uint64_t hash_slots(const fk_world *world, uint32_t index, uint64_t seed, uint32_t *count) {
    const uint32_t *slots = fk_storage_slots(world, index);
    if (has_shared_rows_first(world, index))
        return fk_hash_bytes(
            slots, (*count = fk_storage_shared_count(world, index)) * sizeof *slots, seed);
    uint32_t window[2 * BLOCK_SLOTS], *block = window + BLOCK_SLOTS, filled = 0, total = 0;
    fk_hash_lanes lanes = fk_lanes_begin(seed);
    for (uint32_t row = 0, end = fk_storage_count(world, index); row < end; row++) {
        if (!fk_row_is_shared(world, index, row)) continue;
        if (filled == BLOCK_SLOTS) {
            fk_lanes_absorb(&lanes, memcpy(window, block, sizeof window / 2));
            filled = 0;
        }
        block[filled++] = slots[row];
        total++;
    }
    *count = total;
    return total > BLOCK_SLOTS ? fk_lanes_finish(&lanes, window + filled, total * sizeof *slots)
                               : fk_hash_bytes(block, total * sizeof *slots, seed);
}

static uint64_t sum_leading_structs(const fk_world *world, uint32_t index, const fk_codec *codec,
                                    uint32_t count, cache known) {
    const unsigned char *cells = fk_storage_cell(world, index, 0);
    const size_t size = world->registry->entries[index].cell_size,
                 offset = fk_world_offset(world, cells);
    const size_t rows = (GROUP_SIZE + size - 1) / size, groups = known.marks ? count / rows : 0;
    for (fk_range run = {0, 0};
         (run = fk_next_marked_rows(known.epochs, offset, rows * size, run.end, groups)).start <
         groups;)
        for (size_t row = run.start * rows; row < run.end * rows; row += rows)
            *word_at(known, offset + row * size) =
                fk_sum_elements(codec, cells + row * size, rows, row);
    uint64_t sum =
        fk_sum_elements(codec, cells + groups * rows * size, count - groups * rows, groups * rows);
    for (size_t group = 0; group < groups; group++)
        sum += *word_at(known, offset + group * rows * size);
    return sum;
}

static uint64_t hash_structs(const fk_world *world, uint32_t index, const fk_codec *codec,
                             uint32_t count, cache known) {
    if (has_shared_rows_first(world, index))
        return fk_checksum_of_sum(sum_leading_structs(world, index, codec, count, known), count);
    const uint32_t end = fk_storage_count(world, index);
    uint64_t sum = 0;
    uint32_t rank = 0;
    for (uint32_t row = 0, first = 0; row <= end; row++) {
        if (row < end && fk_row_is_shared(world, index, row)) continue;
        sum += fk_sum_elements(codec, fk_storage_cell(world, index, first), row - first, rank);
        rank += row - first;
        first = row + 1;
    }
    return fk_checksum_of_sum(sum, rank);
}

static uint64_t hash_families(const fk_world *world, const fk_codec *codec) {
    uint64_t sum = 0;
    uint32_t rank = 0;
    for (uint32_t row = 0; row < fk_storage_count(world, FK_FAMILIES); row++) {
        if (!fk_row_is_shared(world, FK_FAMILIES, row)) continue;
        const fk_relatives relatives =
            fk_shared_relatives(world, fk_storage_entity(world, FK_FAMILIES, row));
        sum += fk_sum_elements(codec, &relatives, 1, rank++);
    }
    return fk_checksum_of_sum(sum, rank);
}

// A codec for the containers of a storage, or else for its array of structs, and what it points at.
typedef struct hasher {
    fk_type cells;
    fk_codec_options listing;
    fk_codec codec;
} hasher;

static fk_status begin_hasher(hasher *h, const fk_component_options *options) {
    h->cells = fk_cells_type_of(options->schema);
    h->listing = fk_codec_options_of(options);
    return fk_codec_init(&h->codec, options->type ? options->type : &h->cells, &h->listing,
                         FK_TO_INSPECT);
}

static fk_status hash_container(const fk_codec *codec, fk_bytes block, uint64_t *hash) {
    fk_status status = fk_type_holds_any(codec->type) ? fk_codec_accept(codec, block) : FK_OK;
    if (status == FK_OK) *hash = fk_checksum_block(codec, block);
    return status;
}

static fk_status mix_containers(const fk_world *world, uint32_t index, const fk_codec *codec,
                                cache known, uint64_t *hash) {
    const uint32_t *cells = fk_storage_cell(world, index, 0);
    for (uint32_t row = 0, end = fk_storage_count(world, index); row < end; row++) {
        if (!fk_row_is_shared(world, index, row)) continue;
        // With its chunk's header, so that a block of 120 bytes always has a word.
        const size_t offset = cells[row], start = offset - 8;
        const size_t gap = (0 - start) % FK_BYTES_PER_SUM;
        uint64_t own = 0, *word = &own;
        if (known.marks &&
            (gap < 8 + sizeof(fk_header) || gap < 8 + fk_tlsf_room(&world->tlsf, cells[row])))
            word = word_at(known, start);
        if (word == &own || fk_is_marked(known.epochs, offset, offset + 1)) {
            const fk_status status =
                hash_container(codec, fk_storage_block(world, index, row), word);
            if (status != FK_OK) return status;
        }
        *hash = fk_hash_u64(*word, *hash);
    }
    return FK_OK;
}

static fk_status hash_storage(const fk_world *world, uint32_t index, cache known, uint64_t *hash) {
    const fk_registration *own = &world->registry->entries[index];
    uint32_t count;
    const uint64_t slots = hash_slots(world, index, own->name_hash, &count);
    *hash = count ? slots : 0;
    if (count == 0 || own->cell_size == 0) return FK_OK;
    hasher h;
    const fk_status status = begin_hasher(&h, &own->options);
    if (status != FK_OK) return status;
    if (own->options.type) return mix_containers(world, index, &h.codec, known, hash);
    *hash = fk_hash_u64(index == FK_FAMILIES ? hash_families(world, &h.codec)
                                             : hash_structs(world, index, &h.codec, count, known),
                        *hash);
    return FK_OK;
}

static fk_status add_storage(const fk_world *world, uint32_t index, cache known, uint64_t *sum) {
    if (fk_is_untracked(world, index)) known = (cache){0};
    const fk_storage *storage = fk_storage_of(world, index);
    uint64_t own = 0, *hash = known.marks ? &known.marks->storage_sums[index] : &own;
    const bool is_known = known.marks && !chunk_is_marked(world, known, storage->row_slots) &&
                          !chunk_is_marked(world, known, storage->cells);
    const fk_status status = is_known ? FK_OK : hash_storage(world, index, known, hash);
    *sum += *hash;
    return status;
}

static uint64_t hash_entities(const fk_world *world, cache known) {
    const uint32_t offset = world->roots->entity_tables[0];
    if (known.marks && !chunk_is_marked(world, known, offset)) return known.marks->entities_sum;
    fk_codec codec;
    (void)fk_codec_init(&codec, &fk_entity_table_type, NULL, FK_TO_INSPECT);
    const fk_bytes table = fk_bytes_of_block(&fk_entity_table_type, fk_world_block(world, offset));
    // The second is of an empty entity table of local entities.
    const uint64_t hash =
        fk_hash_u64(fk_checksum_of_sum(0, 0), fk_hash_u64(fk_checksum_block(&codec, table), 0));
    if (known.marks) known.marks->entities_sum = hash;
    return hash;
}

static fk_status hash_world(const fk_world *world, cache known, uint64_t *checksum) {
    uint64_t sum = hash_entities(world, known);
    fk_status status = FK_OK;
    for (uint32_t index = 0; index < world->registry->count && status == FK_OK; index++)
        if ((index == FK_FAMILIES || fk_is_users_storage(world, index)) &&
            fk_storage_count(world, index))
            status = add_storage(world, index, known, &sum);
    if (status == FK_OK) *checksum = sum;
    return status;
}

// A thread that finds the cache taken does without it.
fk_status fk_world_checksum(const fk_world *world, uint64_t *checksum) {
    fk_mark_table *marks = world->tlsf.marks;
    if (!marks || fk_atomic_exchange(&marks->is_hashing, 1))
        return hash_world(world, (cache){0}, checksum);
    uint64_t epoch = marks->hashed_since, fresh = 0;
    const fk_status status =
        hash_world(world, (cache){marks, fk_take_epochs(world, &epoch)}, checksum);
    const bool is_stale = status == FK_OK && world->alarm &&
                          hash_world(world, (cache){0}, &fresh) == FK_OK && fresh != *checksum;
    marks->hashed_since = status == FK_OK && !is_stale ? epoch : 0;
    fk_atomic_clear(&marks->is_hashing);
    if (is_stale) world->alarm();
    return status;
}

void fk_check_marks(const fk_world *world) {
    uint64_t checksum;
    if (world->alarm) (void)fk_world_checksum(world, &checksum);
}

uint64_t fk_hash_values(const fk_world *world) {
    uint64_t hash = 0;
    for (uint32_t index = 1; index < world->registry->count; index++) {
        const fk_component_options *options = fk_options_of(world, index);
        const uint32_t count = fk_storage_count(world, index);
        if (count == 0) continue;
        hasher h;
        if (begin_hasher(&h, options) != FK_OK) continue;
        if (options->schema)
            hash = fk_hash_u64(
                fk_sum_elements(&h.codec, fk_storage_cell(world, index, 0), count, 0), hash);
        for (uint32_t row = 0; options->type && row < count; row++) {
            const fk_bytes block = fk_storage_block(world, index, row);
            uint64_t own = 0;
            hash = hash_container(&h.codec, block, &own) == FK_OK
                       ? fk_hash_u64(own, hash)
                       : fk_hash_bytes(block.data, block.size, hash);
        }
    }
    return hash;
}
