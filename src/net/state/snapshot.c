#include "net/state/snapshot.h"

#include "containers/room.h"

#include <firkin/detail/entries.h>

// What a snapshot and the step of applying its delta are worth, in bytes.
#define SNAPSHOT_WEIGHT 128
// Most deltas fit, so they are not worked out once to measure them and again to write them.
#define FIRST_GUESS 4096

fk_status fk_snapshot_empty(const fk_sent_component *component, fk_recycler *memory, uint64_t seed,
                            fk_container *out) {
    const fk_type *type = component->options->type;
    const fk_allocator allocator = fk_recycler_allocator(memory);
    fk_options options = {1, seed, .align = 16};
    for (size_t i = 0; i < component->options->schema_count; i++) {
        const fk_field whole = fk_field_of_schema(component->options->schemas[i]);
        options.align = fk_max_size(options.align, fk_field_align(&whole));
    }
    return fk_container_init_empty(out, type, allocator, &options);
}

fk_status fk_snapshot_encode(const fk_sent_component *component, fk_recycler *memory, fk_bytes from,
                             fk_bytes to, fk_bytes *out) {
    const fk_type *type = component->options->type;
    for (size_t size = FIRST_GUESS;;) {
        void *bytes = fk_recycler_take(memory, size);
        if (!bytes) return FK_NO_MEMORY;
        fk_status status = from.data
                               ? fk_encode_delta(type, from, to, fk_recycler_allocator(memory),
                                                 bytes, size, &size, &component->sending)
                               : fk_encode(type, to, bytes, size, &size, &component->sending);
        if (status == FK_OK)
            *out = (fk_bytes){bytes, size};
        else
            fk_recycle(memory, bytes);
        if (status != FK_FULL) return status;
    }
}

// Through a payload, since shrinking a pool would change its free list.
static fk_status copy_tightly(const fk_sent_component *component, fk_recycler *memory,
                              fk_bytes block, fk_container *out) {
    fk_bytes payload = {0};
    fk_status status = fk_snapshot_encode(component, memory, (fk_bytes){0}, block, &payload);
    if (status == FK_OK) status = fk_snapshot_empty(component, memory, fk_block_seed(block), out);
    if (status == FK_OK)
        status = fk_decode(out, payload, fk_recycler_allocator(memory), &component->sending);
    fk_recycle(memory, (void *)payload.data);
    return status;
}

static fk_status copy_exactly(const fk_sent_component *component, fk_recycler *memory,
                              fk_bytes block, fk_container *out) {
    const fk_container source = {.block = (fk_header *)block.data,
                                 .type = component->options->type};
    return fk_container_clone(out, fk_recycler_allocator(memory), &source);
}

// It takes the container over, or frees it.
static fk_status wrap(fk_recycler *memory, fk_container *container, fk_status status,
                      fk_container_snapshot **out) {
    fk_container_snapshot *made = status == FK_OK ? fk_recycler_take(memory, sizeof *made) : NULL;
    if (!made) {
        fk_container_free(container);
        return status == FK_OK ? FK_NO_MEMORY : status;
    }
    *made =
        (fk_container_snapshot){container->block, fk_container_bytes(container).size, .holders = 1};
    *out = made;
    return FK_OK;
}

fk_status fk_snapshot_copy(const fk_sent_component *component, fk_recycler *memory, fk_bytes block,
                           fk_container_snapshot **out) {
    fk_container copy = {0};
    fk_status status = fk_codec_accept(component->codec, block);
    if (status == FK_OK)
        status = fk_block_is_sparse(component->options->type, block.data)
                     ? copy_tightly(component, memory, block, &copy)
                     : copy_exactly(component, memory, block, &copy);
    return wrap(memory, &copy, status, out);
}

fk_status fk_snapshot_adopt(const fk_sent_component *component, fk_recycler *memory,
                            fk_container *container, fk_container_snapshot **out) {
    if (!fk_block_is_sparse(container->type, container->block))
        return wrap(memory, container, FK_OK, out);
    fk_status status = fk_snapshot_copy(component, memory, fk_container_bytes(container), out);
    fk_container_free(container);
    return status;
}

fk_status fk_snapshot_open(const fk_sent_component *component, fk_recycler *memory,
                           const fk_container_snapshot *snapshot, fk_container *out) {
    size_t length = 0;
    const fk_container_snapshot *newest = snapshot;
    for (; newest->newer; newest = newest->newer) length++;
    fk_bytes *deltas = fk_recycler_take(memory, length * sizeof *deltas);
    if (!deltas) return FK_NO_MEMORY;
    for (size_t i = 0; i < length; i++, snapshot = snapshot->newer)
        deltas[i] = (fk_bytes){snapshot->bytes, snapshot->size};

    *out = (fk_container){0};
    fk_status status = copy_exactly(component, memory, fk_snapshot_block(newest), out);
    if (status == FK_OK && !fk_ops_of(out->type)->build)
        out->block->flags &= (uint8_t)~FK_FLAG_FIXED;
    while (status == FK_OK && length-- > 0)
        status =
            fk_apply_delta(out, deltas[length], fk_recycler_allocator(memory), &component->sending);
    if (status != FK_OK) fk_container_free(out);
    fk_recycle(memory, deltas);
    return status;
}

static bool note_a_difference(void *matches, const fk_op *op) {
    (void)op;
    return *(bool *)matches = false;
}

fk_status fk_snapshot_matches(const fk_sent_component *component, fk_recycler *memory,
                              fk_container_snapshot *snapshot, fk_bytes block, bool *matches) {
    const fk_type *type = component->options->type;
    *matches = true;
    fk_status status =
        fk_diff(type, fk_snapshot_block(snapshot), block, fk_recycler_allocator(memory),
                note_a_difference, matches, &component->sending);
    // With the same bytes, the next comparison is the quick one again.
    fk_container copy;
    if (status == FK_OK && *matches && !fk_block_is_sparse(type, block.data) &&
        copy_exactly(component, memory, block, &copy) == FK_OK) {
        fk_recycle(memory, snapshot->bytes);
        snapshot->bytes = copy.block;
        snapshot->size = block.size;
    }
    return status;
}

void fk_snapshot_succeed(const fk_sent_component *component, fk_recycler *memory,
                         fk_container_snapshot *old, fk_container_snapshot *newer) {
    const fk_type *type = component->options->type;
    const fk_header *block = old->bytes, *next = newer->bytes;
    const uint64_t weight =
        block->count * component->entry_weight +
        (type->keying == FK_KEYING_SPAN ? fk_entries_of(type, block).usage->bytes_live : 0);
    // Each delta may build a perfect map again.
    uint64_t burden = old->burden + SNAPSHOT_WEIGHT + (fk_ops_of(type)->build ? weight / 8 : 0);
    fk_bytes undo;
    if (old->pins || burden >= weight || block->entry_align > next->entry_align ||
        fk_snapshot_encode(component, memory, fk_snapshot_block(newer), fk_snapshot_block(old),
                           &undo) != FK_OK)
        return;
    burden += undo.size;
    void *kept = burden < weight ? fk_recycler_take(memory, undo.size) : NULL;
    if (kept) {
        fk_recycle(memory, old->bytes);
        *old = (fk_container_snapshot){
            memcpy(kept, undo.data, undo.size), undo.size, newer, 0, old->holders, 0};
        newer->holders++;
        newer->burden = burden > newer->burden ? burden : newer->burden;
    }
    fk_recycle(memory, (void *)undo.data);
}

void fk_snapshot_release(fk_recycler *memory, fk_container_snapshot *snapshot) {
    while (snapshot && --snapshot->holders == 0) {
        fk_container_snapshot *newer = snapshot->newer;
        fk_recycle(memory, snapshot->bytes);
        fk_recycle(memory, snapshot);
        snapshot = newer;
    }
}
