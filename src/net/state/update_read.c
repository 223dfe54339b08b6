// Makes a new state of an update and its baseline.
#include "net/coder/image_delta.h"
#include "net/state/payload.h"
#include "net/state/snapshot_delta.h"
#include "net/state/update.h"

// What an update's pieces are read against.
typedef struct piece_reader {
    fk_update_reader *reader;
    const fk_state *baseline, *prior; // NULL in a spawn.
    unsigned structure, changes;
    uint32_t scale;
    uint64_t message; // The one that the last transferred piece was in, and how far that is read.
    fk_decoder transferred;
} piece_reader;

static void read_family(fk_decoder *in, unsigned structure, fk_state *state) {
    if (structure & FK_NEW_OWNER)
        state->owner = (uint32_t)fk_read_number(in, FK_CONTEXT_OWNER, UINT32_MAX);
    if (structure & FK_NEW_PARENT) {
        const uint64_t slot = fk_read_number(in, FK_CONTEXT_PARENT_SLOT, FK_ENTITY_LOCAL - 1);
        state->parent.bits = slot | fk_read_number(in, FK_CONTEXT_PARENT_GENERATION, UINT32_MAX)
                                        << 32;
    }
    if (structure & FK_NEW_ORDER)
        state->order += fk_unzigzag(fk_read_number(in, FK_CONTEXT_ORDER, UINT64_MAX));
}

static uint32_t read_toggle(fk_decoder *in, const fk_compiled_protocol *protocol, uint32_t next) {
    const uint64_t gap =
        fk_read_number(in, fk_toggle_context(protocol, next), protocol->component_count - next);
    return gap ? next + (uint32_t)gap - 1 : FK_NO_SENT_COMPONENT;
}

// Gives the new state its pieces, with the images that theirs are written against.
static void read_components(fk_decoder *in, fk_state_builder *builder, unsigned structure,
                            const fk_state *base) {
    uint32_t toggle = structure & FK_NEW_COMPONENTS ? read_toggle(in, builder->protocol, 0)
                                                    : FK_NO_SENT_COMPONENT;
    for (fk_pieces olds = fk_pieces_of(base);;) {
        const uint32_t component = (uint32_t)fk_min_size(olds.at->component, toggle);
        if (component == FK_NO_SENT_COMPONENT) return;
        const fk_piece *old = fk_pieces_take(&olds, component);
        const fk_shape *shape = &builder->protocol->components[component].shape;
        const fk_piece *piece =
            old && component == toggle ? NULL : fk_state_builder_add(builder, component);
        if (piece && shape->size)
            memcpy(fk_piece_data(piece), old ? fk_piece_data(old) : shape->blank, shape->size);
        if (component == toggle) toggle = read_toggle(in, builder->protocol, component + 1);
    }
}

// A message is gone once a later packet has cancelled it, which makes this one a late one.
static fk_decoder *source_of_piece(fk_decoder *in, piece_reader *r) {
    if (!(r->structure & FK_USES_TRANSFERS) || !fk_read_bits(in, 1)) return in;
    const fk_streams *streams = r->reader->streams;
    const uint64_t first = streams->incoming[FK_TRANSFER_STREAM].first;
    const uint64_t number = first + fk_low_bits(fk_read_bits(in, FK_MESSAGE_NUMBER_BITS) - first,
                                                FK_MESSAGE_NUMBER_BITS);
    if (!r->transferred.model || number != r->message) {
        const fk_bytes bytes = fk_stream_peek(streams, FK_TRANSFER_STREAM, r->message = number);
        r->transferred = fk_decoder_of(bytes, r->reader->builder->protocol->built_in);
        fk_transfer_head unused;
        if (fk_expect(&r->transferred, bytes.data != NULL, FK_EXISTS))
            fk_expect(&r->transferred, !fk_read_transfer_head(&r->transferred, &unused),
                      FK_CORRUPT);
    }
    return &r->transferred;
}

// The mask of the next pieces that both states have, below a bit that ends it.
static unsigned read_changes(fk_decoder *in, const fk_piece *piece, fk_pieces olds) {
    unsigned count = 0;
    for (; count < FK_MASK_BITS && piece->component != FK_NO_SENT_COMPONENT;
         piece = fk_piece_after(piece))
        count += fk_pieces_take(&olds, piece->component) != NULL;
    const unsigned mask = fk_read_symbol(in, FK_CONTEXT_PIECES + count - 1);
    fk_expect(in, mask < 1U << count, FK_CORRUPT);
    return mask | 1U << count;
}

static void read_pieces(fk_decoder *in, piece_reader *r) {
    const fk_compiled_protocol *protocol = r->reader->builder->protocol;
    fk_pieces pieces = fk_pieces_of(r->reader->builder->state), olds = fk_pieces_of(r->baseline),
              olders = fk_pieces_of(r->prior);
    for (const fk_piece *piece; in->status == FK_OK && (piece = fk_pieces_next(&pieces)) != NULL;) {
        const fk_sent_component *component = &protocol->components[piece->component];
        const fk_piece *old = fk_pieces_take(&olds, piece->component),
                       *older = fk_pieces_take(&olders, piece->component);
        if (old && r->changes == 1) r->changes = read_changes(in, piece, (fk_pieces){old});
        const bool has_changed = !old || r->changes & 1;
        r->changes >>= old != NULL;
        fk_decoder *source = has_changed ? source_of_piece(in, r) : in;
        if (piece->is_container)
            *fk_piece_snapshot(piece) = fk_read_snapshot(source, component, protocol->memory,
                                                         old ? *fk_piece_snapshot(old) : NULL,
                                                         has_changed, r->reader->seed);
        else if (has_changed)
            fk_read_image(source, &component->shape, fk_piece_data(piece),
                          old ? fk_piece_data(older && source == in ? older : old) : NULL,
                          r->scale);
        fk_expect(in, source->status == FK_OK, source->status);
    }
}

// Returns the state that the new one starts as a copy of, which may be NULL.
static const fk_state *read_spawn(fk_decoder *in, piece_reader *r, uint32_t *generation) {
    const fk_update_reader *reader = r->reader;
    *generation = (uint32_t)fk_read_number(in, FK_CONTEXT_GENERATION, UINT32_MAX);
    const uint64_t distance =
        fk_read_number(in, FK_CONTEXT_LENDER, fk_min_size(reader->lender_count, FK_MOST_LENDERS));
    r->structure = fk_read_symbol(in, FK_CONTEXT_SPAWN_STRUCTURE);
    r->baseline = NULL;
    return distance ? reader->lenders[(reader->lender_count - distance) % FK_MOST_LENDERS] : NULL;
}

fk_state *fk_read_update(fk_decoder *in, fk_update_reader *reader, const fk_state *baseline,
                         const fk_state *prior, bool *is_hidden) {
    unsigned kind = fk_read_symbol(in, FK_CONTEXT_KIND);
    *is_hidden = kind == FK_UPDATE_HIDDEN;
    if (kind <= FK_UPDATE_HIDDEN) return NULL;
    piece_reader r = {reader, baseline, .changes = 1};
    const fk_state *base = baseline;
    uint32_t generation = base ? base->generation : 0;
    if (kind == FK_UPDATE_SPAWN) {
        base = read_spawn(in, &r, &generation);
    } else if (kind == FK_UPDATE_RESHAPE) {
        r.structure = fk_read_symbol(in, FK_CONTEXT_STRUCTURE);
        kind = fk_read_symbol(in, FK_CONTEXT_KIND);
        fk_expect(in, kind >= FK_UPDATE_CHANGE, FK_CORRUPT);
    }
    if (kind > FK_UPDATE_CHANGE) {
        r.prior = prior;
        r.scale = fk_scale_of_code(kind - FK_UPDATE_CHANGE);
        fk_expect(in, prior != NULL, FK_CORRUPT);
    }
    if (!fk_expect(in, generation != 0 && r.structure < 2 * FK_USES_TRANSFERS, FK_CORRUPT))
        return NULL;
    if (!r.structure && fk_is_one_struct(base)) r.changes = FK_ONE_CHANGE;

    fk_state *state = fk_state_builder_begin(reader->builder, base);
    state->generation = generation;
    read_family(in, r.structure, state);
    read_components(in, reader->builder, r.structure, base);
    read_pieces(in, &r);
    if (in->status != FK_OK) {
        fk_state_builder_abandon(reader->builder);
        return NULL;
    }
    state = fk_state_builder_finish(reader->builder);
    if (fk_expect(in, state != NULL, FK_NO_MEMORY))
        reader->lenders[reader->lender_count++ % FK_MOST_LENDERS] = state;
    return state;
}
