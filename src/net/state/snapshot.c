#include "net/state/snapshot.h"

#include "codec/byte_delta.h"
#include "codec/delta.h"
#include "codec/diff.h"
#include "codec/payload.h"
#include "containers/room.h"
#include "containers/used_bytes.h"
#include "net/state/local_ids.h"
#include "net/state/snapshot_check.h"

#include <firkin/detail/entries.h>

// What a snapshot and the step of applying its delta are worth, in bytes.
#define SNAPSHOT_WEIGHT 128
// Most deltas fit, so they are not worked out once to measure them and again to write them.
#define FIRST_GUESS 4096
// An ordered container's entries have shifted if its byte delta takes this and a 16th of its block.
#define LEAST_ROOM 1024
// If they do so twice within this many snapshots, it does without byte deltas.
#define UNREST 64
// A smaller block is copied quickly, and is not worth the memory of a scratch copy.
#define LEAST_SCRATCH_SIZE ((size_t)1 << 18)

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

static fk_status encode(const fk_codec *codec, fk_recycler *memory, fk_bytes from, fk_bytes to,
                        fk_bytes *out) {
    for (size_t size = FIRST_GUESS;;) {
        void *bytes = fk_recycler_take(memory, size);
        if (!bytes) return FK_NO_MEMORY;
        fk_status status =
            from.data
                ? fk_write_delta(codec, from, to, fk_recycler_allocator(memory), bytes, size, &size)
                : fk_write_payload(codec, to, bytes, size, &size);
        if (status == FK_OK)
            *out = (fk_bytes){bytes, size};
        else
            fk_recycle(memory, bytes);
        if (status != FK_FULL) return status;
    }
}

// `*codec` is the component's own unless it `escapes`, which is too rare to keep one for.
static fk_status codec_for(const fk_sent_component *component, bool escapes, fk_codec *spare,
                           const fk_codec **codec) {
    *codec = escapes ? spare : component->codec;
    return escapes
               ? fk_codec_init(spare, component->options->type, &component->sending, FK_TO_ESCAPE)
               : FK_OK;
}

fk_status fk_snapshot_encode(const fk_sent_component *component, fk_recycler *memory, fk_bytes from,
                             fk_bytes to, fk_bytes *out) {
    fk_status status = encode(component->codec, memory, from, to, out);
    if (status != FK_TOO_LARGE) return status;
    fk_codec spare;
    const fk_codec *codec;
    status = codec_for(component, true, &spare, &codec);
    return status == FK_OK ? encode(codec, memory, from, to, out) : status;
}

fk_status fk_snapshot_decode(const fk_sent_component *component, fk_recycler *memory,
                             fk_container *container, fk_bytes payload) {
    fk_payload_header header = {0};
    if (payload.size >= sizeof header) memcpy(&header, payload.data, sizeof header);
    fk_codec spare;
    const fk_codec *codec;
    const fk_status status = codec_for(component, header.flags != 0, &spare, &codec);
    return status == FK_OK
               ? fk_read_payload(codec, container, payload, fk_recycler_allocator(memory))
               : status;
}

fk_status fk_snapshot_apply(const fk_sent_component *component, fk_recycler *memory,
                            fk_container *container, fk_bytes delta) {
    const bool escapes = delta.size && fk_load(delta.data, 1) == FK_ESCAPING_DELTA;
    fk_codec spare;
    const fk_codec *codec;
    const fk_status status = codec_for(component, escapes, &spare, &codec);
    return status == FK_OK ? fk_read_delta(codec, container, delta, fk_recycler_allocator(memory))
                           : status;
}

static bool is_undone_by_bytes(const fk_sent_component *component) {
    const fk_codec *codec = component->codec;
    return codec->family == FK_FAMILY_ORDERED || codec->family == FK_FAMILY_MULTIMAP ||
           codec->ops->takes_row || codec->ops->build ||
           (fk_type_holds_any(codec->type) && !component->is_lists);
}

// A delta that is no byte delta edits what indexes the rows too.
static bool takes_edits(const fk_sent_component *component, const fk_container_snapshot *snapshot) {
    return !snapshot->is_partial || !component->codec->ops->takes_row;
}

static fk_status clone_block(const fk_type *type, fk_recycler *memory, fk_bytes block,
                             bool is_partial, fk_container *out) {
    const fk_allocator allocator = fk_recycler_allocator(memory);
    const fk_container source = {.block = (fk_header *)block.data, .type = type};
    return is_partial ? fk_clone_used_bytes(out, type, allocator, block, FK_USED_BY_LOOKUPS)
                      : fk_container_clone(out, allocator, &source);
}

fk_status fk_snapshot_open(const fk_sent_component *component, fk_recycler *memory,
                           const fk_container_snapshot *snapshot, fk_container *out) {
    size_t length = 0;
    const fk_container_snapshot *newest = snapshot;
    for (; newest->newer; newest = newest->newer) length++;
    const fk_container_snapshot **chain = fk_recycler_take(memory, length * sizeof(void *));
    if (!chain) return FK_NO_MEMORY;
    for (size_t i = 0; i < length; i++, snapshot = snapshot->newer) chain[i] = snapshot;

    *out = (fk_container){0};
    fk_status status = clone_block(component->options->type, memory, fk_snapshot_block(newest),
                                   newest->is_partial, out);
    while (status == FK_OK && length > 0 && chain[length - 1]->newer->older == chain[length - 1]) {
        snapshot = chain[--length];
        fk_apply_byte_delta(out->block, (fk_bytes){snapshot->bytes, snapshot->size});
    }
    if (status == FK_OK && !component->codec->ops->build)
        out->block->flags &= (uint8_t)~FK_FLAG_FIXED;
    while (status == FK_OK && length > 0) {
        snapshot = chain[--length];
        status =
            fk_snapshot_apply(component, memory, out, (fk_bytes){snapshot->bytes, snapshot->size});
    }
    if (status != FK_OK) fk_container_free(out);
    fk_recycle(memory, (void *)chain);
    return status;
}

// The newest of its chain, if that may have a scratch copy for the byte deltas that lead here.
static fk_container_snapshot *keeper_of_scratch(const fk_container_snapshot *snapshot) {
    fk_container_snapshot *newest = NULL;
    for (; snapshot->newer; snapshot = newest = snapshot->newer)
        if (snapshot->newer->older != snapshot) return NULL;
    return newest && newest->is_partial && newest->size >= LEAST_SCRATCH_SIZE ? newest : NULL;
}

fk_status fk_snapshot_borrow(const fk_sent_component *component, fk_recycler *memory,
                             const fk_container_snapshot *snapshot, fk_bytes *block) {
    fk_container_snapshot *newest = keeper_of_scratch(snapshot);
    void *scratch = newest ? fk_atomic_acquire(&newest->scratch) : NULL;
    if (scratch && fk_atomic_replace(&newest->scratch, scratch, NULL)) {
        for (const fk_container_snapshot *at = newest; at != snapshot; at = at->older)
            fk_apply_byte_delta(scratch, (fk_bytes){at->older->bytes, at->older->size});
        *block = (fk_bytes){scratch, newest->size};
        return FK_OK;
    }
    fk_container opened;
    const fk_status status = fk_snapshot_open(component, memory, snapshot, &opened);
    if (status == FK_OK) *block = fk_container_bytes(&opened);
    return status;
}

void fk_snapshot_give_back(const fk_sent_component *component, fk_recycler *memory,
                           const fk_container_snapshot *snapshot, fk_bytes block) {
    fk_container_snapshot *newest = keeper_of_scratch(snapshot);
    void *scratch = (void *)block.data, *none = NULL;
    if (newest) {
        const fk_bytes from = fk_snapshot_block(newest);
        fk_copy_newly_used_bytes(scratch, component->options->type, from, FK_USED_BY_LOOKUPS);
        for (; snapshot != newest; snapshot = snapshot->newer)
            fk_revert_byte_delta(scratch, from, (fk_bytes){snapshot->bytes, snapshot->size});
        memcpy(scratch, from.data, sizeof(fk_header)); // Opening changes its flags.
    }
    if (!newest || !fk_atomic_replace(&newest->scratch, none, scratch)) fk_recycle(memory, scratch);
}

static void *take_scratch(fk_container_snapshot *snapshot) {
    void *scratch = snapshot->scratch;
    snapshot->scratch = NULL;
    return scratch;
}

// Through a payload, since shrinking a pool would change its free list.
static fk_status copy_tightly(const fk_sent_component *component, fk_recycler *memory,
                              fk_bytes block, fk_container *out) {
    fk_bytes payload = {0};
    fk_status status = fk_snapshot_encode(component, memory, (fk_bytes){0}, block, &payload);
    if (status == FK_OK) status = fk_snapshot_empty(component, memory, fk_block_seed(block), out);
    if (status == FK_OK) status = fk_snapshot_decode(component, memory, out, payload);
    fk_recycle(memory, (void *)payload.data);
    return status;
}

// The same by editing a copy of `old`, in which the other entries keep their places.
static fk_status copy_by_editing(const fk_sent_component *component, fk_recycler *memory,
                                 const fk_container_snapshot *old, fk_bytes block,
                                 fk_container *out) {
    fk_bytes delta = {0};
    fk_status status = fk_snapshot_encode(component, memory, fk_snapshot_block(old), block, &delta);
    if (status == FK_OK) status = fk_snapshot_open(component, memory, old, out);
    if (status == FK_OK) status = fk_snapshot_apply(component, memory, out, delta);
    fk_recycle(memory, (void *)delta.data);
    return status;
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

fk_status fk_snapshot_adopt(const fk_sent_component *component, fk_recycler *memory,
                            fk_container *container, fk_container_snapshot **out) {
    if (!fk_block_is_sparse(container->type, container->block))
        return wrap(memory, container, FK_OK, out);
    fk_container tight = {0};
    const fk_status status = copy_tightly(component, memory, fk_container_bytes(container), &tight);
    fk_container_free(container);
    return wrap(memory, &tight, status, out);
}

// Without the block's spare room, if that is most of it. `old` may be NULL.
static fk_status copy_block(const fk_sent_component *component, fk_recycler *memory,
                            const fk_container_snapshot *old, fk_bytes block, bool is_partial,
                            fk_container_snapshot **out) {
    const fk_type *type = component->options->type;
    fk_container copy = {0};
    if (fk_block_is_sparse(type, block.data)) {
        const fk_status status = old && !old->is_partial && is_undone_by_bytes(component)
                                     ? copy_by_editing(component, memory, old, block, &copy)
                                     : copy_tightly(component, memory, block, &copy);
        if (status != FK_OK) fk_container_free(&copy);
        return status == FK_OK ? fk_snapshot_adopt(component, memory, &copy, out) : status;
    }
    const fk_status status =
        wrap(memory, &copy, clone_block(type, memory, block, is_partial, &copy), out);
    if (status == FK_OK) (*out)->is_partial = is_partial;
    return status;
}

// A byte delta shows where the old block differs, and only there need it be written.
static bool may_reuse_block(const fk_sent_component *component, const fk_container_snapshot *old,
                            fk_bytes block) {
    return old && old->size == block.size && is_undone_by_bytes(component) &&
           !component->is_lists && !fk_block_is_sparse(component->options->type, block.data);
}

static fk_status copy_later(fk_recycler *memory, fk_bytes block, fk_container_snapshot **out) {
    void *room = fk_allocate(fk_recycler_allocator(memory), block.size, fk_block_align(block.data));
    fk_container_snapshot *made = room ? fk_recycler_take(memory, sizeof *made) : NULL;
    if (!made) {
        fk_recycle(memory, room);
        return FK_NO_MEMORY;
    }
    *made = (fk_container_snapshot){(void *)block.data, block.size, room, .holders = 1,
                                    .is_partial = true};
    *out = made;
    return FK_OK;
}

void fk_snapshot_finish(const fk_sent_component *component, fk_container_snapshot *snapshot) {
    if (!snapshot->room) return;
    fk_copy_used_bytes(snapshot->room, component->options->type, fk_snapshot_block(snapshot),
                       FK_USED_BY_LOOKUPS);
    snapshot->bytes = snapshot->room;
    snapshot->room = NULL;
}

// With the same bytes, the next comparison is the quick one again. A byte delta that starts from
// the old ones gets a snapshot of those.
static void refresh(const fk_sent_component *component, fk_recycler *memory,
                    fk_container_snapshot *snapshot, fk_bytes block) {
    fk_container_snapshot *stale;
    if (fk_block_is_sparse(component->options->type, block.data) ||
        copy_block(component, memory, NULL, block, snapshot->is_partial, &stale) != FK_OK)
        return;
    void *fresh = stale->bytes;
    *stale = *snapshot;
    stale->holders = 1;
    stale->pins = 0;
    snapshot->bytes = fresh;
    snapshot->scratch = NULL;
    snapshot->size = block.size;
    if (!stale->older) {
        fk_snapshot_release(memory, stale);
        return;
    }
    stale->older->newer = stale;
    snapshot->older = NULL;
    snapshot->burden = 0;
    snapshot->holders--;
    fk_snapshot_succeed(component, memory, stale, snapshot);
}

static bool note_a_difference(void *differs, const fk_op *op, uint32_t run) {
    (void)op;
    (void)run;
    *(bool *)differs = true;
    return false;
}

bool fk_snapshot_may_differ(const fk_sent_component *component, fk_recycler *memory,
                            const fk_container_snapshot *snapshot, fk_bytes block) {
    const fk_type *type = component->options->type;
    const fk_bytes known = fk_snapshot_block(snapshot);
    if (fk_state_bytes_same(type, known, block)) return false;
    // The snapshot of a sparse block never has its bytes.
    bool differs =
        fk_block_verify_header(type, block) != FK_OK || !fk_block_is_sparse(type, block.data);
    return differs ||
           fk_visit_ops(component->codec, known, block, fk_recycler_allocator(memory),
                        note_a_difference, &differs) != FK_OK ||
           differs;
}

fk_status fk_snapshot_capture(const fk_sent_component *component, fk_recycler *memory,
                              fk_container_snapshot *old, fk_bytes block,
                              fk_container_snapshot **out, uint64_t *escapes) {
    const fk_type *type = component->options->type;
    const fk_bytes known = old ? fk_snapshot_block(old) : (fk_bytes){0};
    if (old && fk_state_bytes_same(type, known, block)) {
        (*out = old)->holders++;
        return FK_OK;
    }
    fk_findings found = {0};
    fk_container cleared = {0};
    fk_status status = fk_block_verify_header(type, block);
    if (status == FK_OK) status = fk_check_changes(component, memory, known, block, &found);
    if (status == FK_OK && found.has_local_ids) {
        const fk_id_mapping mapping = fk_without_local_ids();
        status = fk_map_ids_in_block(component->codec, block, &mapping,
                                     fk_recycler_allocator(memory), &cleared);
        if (cleared.block) block = fk_container_bytes(&cleared);
        if (status == FK_OK) status = fk_check_changes(component, memory, known, block, &found);
    }
    if (status == FK_OK && old && !found.differs) {
        refresh(component, memory, old, block);
        (*out = old)->holders++;
    } else if (status == FK_OK) {
        const bool may_be_edited = old && old->unrest && component->codec->ops->has_columns;
        status = !may_be_edited && !cleared.block && may_reuse_block(component, old, block)
                     ? copy_later(memory, block, out)
                     : copy_block(component, memory, old, block, !may_be_edited, out);
    }
    if (status == FK_OK) *escapes += found.escapes;
    fk_container_free(&cleared);
    return status;
}

// No data unless it takes less than `room`.
static fk_bytes write_byte_undo(const fk_type *type, fk_recycler *memory,
                                const fk_container_snapshot *newer,
                                const fk_container_snapshot *old, uint64_t room) {
    const fk_use use =
        old->is_partial || newer->is_partial ? FK_USED_BY_LOOKUPS : FK_USED_BY_ANYTHING;
    for (size_t size = FIRST_GUESS; newer->size == old->size;) {
        fk_writer out = fk_writer_to(fk_recycler_take(memory, size), size);
        if (!out.start) break;
        fk_write_byte_delta(&out, type, fk_snapshot_block(newer), fk_snapshot_block(old), use,
                            room);
        if (out.size < room && out.size <= size) return (fk_bytes){out.start, (size_t)out.size};
        fk_recycle(memory, out.start);
        if (out.size >= room) break;
        size = (size_t)out.size;
    }
    return (fk_bytes){0};
}

// What the deltas of a chain may take. Where they put entries in other places, and those decide the
// order of a packet's ops, it is the same on every platform.
static uint64_t weight_of(const fk_sent_component *component, fk_bytes block) {
    const fk_type *type = component->options->type;
    if (is_undone_by_bytes(component)) return fk_used_size(type, block);
    return fk_block_count(block) * component->entry_weight +
           (type->keying == FK_KEYING_SPAN ? fk_entries_of(type, block.data).usage->bytes_live : 0);
}

// Byte deltas are large while the entries keep shifting, as when they are sorted. An ordered kind
// can then have the other deltas, since its ops do not depend on where the entries lie.
static bool forgoes_bytes(const fk_sent_component *component, const fk_container_snapshot *old,
                          fk_container_snapshot *newer, bool has_shifted) {
    newer->unrest = (uint8_t)(has_shifted ? UNREST + fk_min_size(old->unrest, UNREST)
                                          : fk_max_size(old->unrest, 1) - 1);
    return newer->unrest > UNREST && !old->older && takes_edits(component, newer);
}

static void *brought_up_to(const fk_type *type, void *block, fk_bytes newer, fk_bytes undo) {
    fk_copy_newly_used_bytes(block, type, newer, FK_USED_BY_LOOKUPS);
    fk_revert_byte_delta(block, newer, undo);
    return block;
}

// The blocks of `old` differ from those that `newer` needs only where its byte delta says.
static void pass_blocks_on(const fk_type *type, fk_container_snapshot *old,
                           fk_container_snapshot *newer, fk_bytes undo) {
    if (old->scratch && newer->is_partial)
        newer->scratch = brought_up_to(type, take_scratch(old), fk_snapshot_block(newer), undo);
    if (!newer->room) return;
    newer->bytes = brought_up_to(type, old->bytes, fk_snapshot_block(newer), undo);
    old->bytes = newer->room;
    newer->room = NULL;
}

void fk_snapshot_succeed(const fk_sent_component *component, fk_recycler *memory,
                         fk_container_snapshot *old, fk_container_snapshot *newer) {
    const fk_bytes from = fk_snapshot_block(newer), to = fk_snapshot_block(old);
    const fk_header *block = to.data, *next = from.data;
    const uint64_t weight = weight_of(component, to);
    uint64_t burden = old->burden + SNAPSHOT_WEIGHT;
    newer->unrest = old->unrest;
    if (old->pins || newer->older || burden >= weight || block->entry_align > next->entry_align ||
        (takes_edits(component, old) && !takes_edits(component, newer)))
        return;
    bool is_by_bytes = is_undone_by_bytes(component);
    fk_bytes undo = {0};
    const bool has_choice = component->codec->family == FK_FAMILY_ORDERED;
    if (is_by_bytes)
        undo = write_byte_undo(component->options->type, memory, newer, old,
                               has_choice ? weight / 16 + LEAST_ROOM : weight - burden);
    if (!is_by_bytes || (has_choice && forgoes_bytes(component, old, newer, !undo.data))) {
        is_by_bytes = false;
        fk_recycle(memory, (void *)undo.data);
        if (fk_snapshot_encode(component, memory, from, to, &undo) != FK_OK) return;
    }
    burden += undo.size;
    void *kept = undo.data && burden < weight ? fk_recycler_take(memory, undo.size) : NULL;
    if (kept) {
        if (is_by_bytes && fk_block_align(block) == fk_block_align(next))
            pass_blocks_on(component->options->type, old, newer, undo);
        fk_recycle(memory, take_scratch(old));
        fk_recycle(memory, old->bytes);
        *old = (fk_container_snapshot){memcpy(kept, undo.data, undo.size),
                                       undo.size,
                                       NULL,
                                       newer,
                                       old->older,
                                       .holders = old->holders};
        if (is_by_bytes) newer->older = old;
        newer->holders++;
        newer->burden = burden > newer->burden ? burden : newer->burden;
    }
    fk_recycle(memory, (void *)undo.data);
}

void fk_snapshot_release(fk_recycler *memory, fk_container_snapshot *snapshot) {
    while (snapshot && --snapshot->holders == 0) {
        fk_container_snapshot *newer = snapshot->newer;
        if (newer && newer->older == snapshot) {
            newer->older = NULL;
            fk_recycle(memory, take_scratch(newer));
        }
        fk_recycle(memory, snapshot->room ? snapshot->room : snapshot->bytes);
        fk_recycle(memory, snapshot);
        snapshot = newer;
    }
}
