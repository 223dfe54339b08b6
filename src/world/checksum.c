// The checksum of a world: that of the world which it would be with no local entity.
// docs/formats.md has the definition.
//
// It picks the shared rows one by one, since a save of version 1 may have local ones between them.
#include "world/checksum.h"

#include "base/hash_lanes.h"
#include "codec/format.h"
#include "world/family.h"

enum { BLOCK_SLOTS = 64 / sizeof(uint32_t) };

// fk_hash_bytes() of the slots of the shared rows, of which there are `*count`.
static uint64_t hash_slots(const fk_world *world, uint32_t index, uint64_t seed, uint32_t *count) {
    const uint32_t *slots = fk_storage_slots(world, index);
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

static uint64_t hash_structs(const fk_world *world, uint32_t index, const fk_codec *codec) {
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

static fk_status mix_container(const fk_codec *codec, fk_bytes block, uint64_t *hash) {
    fk_status status = fk_type_holds_any(codec->type) ? fk_codec_accept(codec, block) : FK_OK;
    if (status == FK_OK) *hash = fk_hash_u64(fk_checksum_block(codec, block), *hash);
    return status;
}

static fk_status hash_storage(const fk_world *world, uint32_t index, uint64_t *hash) {
    const fk_component_options *options = fk_options_of(world, index);
    uint32_t count;
    const uint64_t slots = hash_slots(world, index, fk_hash_name(options->name, 0), &count);
    if (count == 0) return FK_OK;
    *hash = slots;
    hasher h;
    fk_status status = begin_hasher(&h, options);
    if (status == FK_OK && options->schema)
        *hash = fk_hash_u64(index == FK_FAMILIES ? hash_families(world, &h.codec)
                                                 : hash_structs(world, index, &h.codec),
                            *hash);
    for (uint32_t row = 0; options->type && row < fk_storage_count(world, index) && status == FK_OK;
         row++)
        if (fk_row_is_shared(world, index, row))
            status = mix_container(&h.codec, fk_storage_block(world, index, row), hash);
    return status;
}

fk_status fk_world_checksum(const fk_world *world, uint64_t *checksum) {
    uint64_t sum = 0;
    fk_codec codec;
    fk_status status = fk_codec_init(&codec, &fk_entity_table_type, NULL, FK_TO_INSPECT);
    if (status == FK_OK)
        status = mix_container(
            &codec, fk_bytes_of_block(&fk_entity_table_type, fk_entity_table_of(world, false)),
            &sum);
    sum = fk_hash_u64(fk_checksum_of_sum(0, 0), sum); // An empty entity table of local entities.
    for (uint32_t index = 0; index < world->registry->count && status == FK_OK; index++) {
        uint64_t hash = 0;
        const bool counts = index == FK_FAMILIES || fk_is_users_storage(world, index);
        if (counts && fk_storage_count(world, index)) status = hash_storage(world, index, &hash);
        sum += hash;
    }
    if (status == FK_OK) *checksum = sum;
    return status;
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
            if (mix_container(&h.codec, block, &hash) != FK_OK)
                hash = fk_hash_bytes(block.data, block.size, hash);
        }
    }
    return hash;
}
