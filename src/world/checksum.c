// The checksum of a world. docs/formats.md has the definition.
#include "codec/format.h"
#include "world/storage.h"

#include <firkin/hash.h>

static fk_status mix_blocks(const fk_world *world, const fk_type *type, const uint32_t *offsets,
                            size_t count, const fk_codec_options *options, uint64_t *hash) {
    fk_codec codec;
    fk_status status = fk_codec_init(&codec, type, options, FK_TO_INSPECT);
    for (size_t i = 0; i < count && status == FK_OK; i++) {
        fk_bytes block = fk_bytes_of_block(type, fk_world_block(world, offsets[i]));
        if (type->kind == FK_KIND_ANY_MAP) status = fk_codec_accept(&codec, block);
        if (status == FK_OK) *hash = fk_hash_u64(fk_checksum_block(&codec, block), *hash);
    }
    return status;
}

static fk_status hash_storage(const fk_world *world, uint32_t index, uint64_t *hash) {
    const fk_component_options *options = fk_options_of(world, index);
    const size_t count = fk_storage_count(world, index);
    *hash = fk_hash_bytes(fk_storage_slots(world, index), count * sizeof(uint32_t),
                          fk_hash_name(options->name, 0));
    if (options->type) {
        fk_codec_options listing = fk_codec_options_of(options);
        return mix_blocks(world, options->type, fk_storage_cell(world, index, 0), count, &listing,
                          hash);
    }
    fk_type cells = fk_cells_type(world, index);
    return mix_blocks(world, &cells, &fk_storage_of(world, index)->cells, options->schema != NULL,
                      NULL, hash);
}

fk_status fk_world_checksum(const fk_world *world, uint64_t *checksum) {
    uint64_t sum = 0;
    fk_status status = mix_blocks(world, &fk_roster_type, world->roots->rosters, 2, NULL, &sum);
    for (uint32_t index = 0; index < world->registry->count && status == FK_OK; index++) {
        uint64_t hash = 0;
        if (fk_storage_count(world, index)) status = hash_storage(world, index, &hash);
        sum += hash;
    }
    if (status == FK_OK) *checksum = sum;
    return status;
}
