#include "net/state/update.h"

#include "net/state/snapshot_delta.h"
#include "net/coder/image_delta.h"

enum { NEW_OWNER = 1, NEW_PARENT = 2, NEW_COMPONENTS = 4 };

// What a spawn with no likeness is written against.
static const fk_state nobody = {0};

static const fk_state *head_of(const fk_state *state) {
    return state ? state : &nobody;
}

// `distance` counts back from 1, and 0 is none.
static const fk_state *companion(const fk_company *company, uint32_t distance) {
    return distance ? company->states[(company->count - distance) % FK_COMPANY_SIZE] : NULL;
}

static uint32_t company_size(const fk_company *company) {
    return (uint32_t)fk_min_size(company->count, FK_COMPANY_SIZE);
}

// `next` is one past the sent component that last came or went.
static uint32_t toggle_context(const fk_protocol *protocol, uint32_t next) {
    return next ? protocol->components[next - 1].context + FK_SENT_COMPONENT_TOGGLE
                : FK_CONTEXT_FIRST_TOGGLE;
}

static unsigned distance_between(const fk_protocol *protocol, fk_view view, fk_view other,
                                 unsigned most) {
    const unsigned toggle_bits = 4;
    unsigned distance = 0;
    for (fk_piece_pairs at = fk_pairs_of(other, view); distance <= most && fk_pairs_next(&at);) {
        const fk_shape *shape = &protocol->components[at.component].shape;
        if (!at.old_piece || !at.new_piece) distance += toggle_bits;
        if (at.new_piece)
            distance +=
                fk_image_distance(shape, fk_piece_data(at.new_piece),
                                  at.old_piece ? fk_piece_data(at.old_piece) : shape->blank, most);
    }
    return distance;
}

static uint32_t most_alike(const fk_update_writer *writer, fk_view view) {
    uint32_t best = 0;
    unsigned least = UINT16_MAX;
    for (uint32_t i = 0; i <= company_size(writer->company); i++) {
        const fk_view other = fk_view_for(companion(writer->company, i), writer->player);
        const unsigned distance =
            distance_between(writer->protocol, view, other, least) + 2 * fk_bit_length(i);
        if (distance < least) best = i;
        if (distance < least) least = distance;
    }
    return best;
}

static unsigned structure_of(fk_view view, fk_view base) {
    const fk_state *old = head_of(base.state);
    unsigned structure = view.state->owner != old->owner ? NEW_OWNER : 0;
    if (view.state->parent.bits != old->parent.bits) structure |= NEW_PARENT;
    for (fk_piece_pairs at = fk_pairs_of(base, view); fk_pairs_next(&at);)
        if (!at.old_piece || !at.new_piece) return structure | NEW_COMPONENTS;
    return structure;
}

static void write_structure(fk_symbols *symbols, const fk_protocol *protocol, unsigned structure,
                            fk_view view, fk_view base) {
    if (structure & NEW_OWNER) fk_write_number(symbols, FK_CONTEXT_OWNER, view.state->owner);
    if (structure & NEW_PARENT) {
        fk_write_number(symbols, FK_CONTEXT_PARENT_SLOT, (uint32_t)view.state->parent.bits);
        fk_write_number(symbols, FK_CONTEXT_PARENT_GENERATION, view.state->parent.bits >> 32);
    }
    if (!(structure & NEW_COMPONENTS)) return;
    uint32_t next = 0;
    for (fk_piece_pairs at = fk_pairs_of(base, view); fk_pairs_next(&at);) {
        if (at.old_piece && at.new_piece) continue;
        fk_write_number(symbols, toggle_context(protocol, next), at.component + 1 - next);
        next = at.component + 1;
    }
    fk_write_number(symbols, toggle_context(protocol, next), 0);
}

// `prior` has no state if `base` is borrowed.
static bool write_pieces(fk_symbols *symbols, fk_update_writer *writer, fk_view view, fk_view base,
                         fk_view prior) {
    const fk_protocol *protocol = writer->protocol;
    fk_pieces pieces = fk_pieces_of(view), olds = fk_pieces_of(base), olders = fk_pieces_of(prior);
    bool differs = false;
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;) {
        const fk_sent_component *component = &protocol->components[piece->component];
        const fk_piece *old = fk_pieces_take(&olds, piece->component);
        const fk_piece *older = fk_pieces_take(&olders, piece->component);
        const bool is_own = old && prior.state;

        if (piece->is_container) {
            differs |=
                fk_write_snapshot(symbols, component, protocol->memory, *fk_piece_snapshot(piece),
                                  is_own ? *fk_piece_snapshot(old) : NULL);
            writer->component_at_fault = piece->component;
            if (symbols->status != FK_OK) break;
        } else {
            differs |= fk_write_image(symbols, &component->shape, fk_piece_data(piece),
                                      old ? fk_piece_data(old) : component->shape.blank,
                                      is_own ? fk_piece_data(older ? older : old) : NULL);
        }
    }

    return differs;
}

bool fk_write_update(fk_symbols *symbols, fk_update_writer *writer, const fk_state *state,
                     fk_baseline baseline) {
    if (!state) {
        fk_write_symbol(symbols, FK_CONTEXT_KIND, FK_UPDATE_ABSENT);
        return baseline.state != NULL;
    }
    const bool is_spawn = !fk_is_same_entity(state, baseline.state);
    const fk_view view = fk_view_for(state, writer->player);
    const uint32_t likeness = is_spawn ? most_alike(writer, view) : 0;
    const fk_view base = fk_view_for(
        is_spawn ? companion(writer->company, likeness) : baseline.state, writer->player);
    const fk_state *prior = baseline.prior ? baseline.prior : baseline.state;
    const unsigned structure = structure_of(view, base);
    fk_write_symbol(symbols, FK_CONTEXT_KIND,
                    is_spawn ? FK_UPDATE_SPAWN
                             : (structure ? FK_UPDATE_RESHAPE : FK_UPDATE_CHANGE));
    if (is_spawn) {
        fk_write_number(symbols, FK_CONTEXT_GENERATION, state->generation);
        fk_write_number(symbols, FK_CONTEXT_LIKENESS, likeness);
    }
    if (is_spawn || structure)
        fk_write_symbol(symbols, is_spawn ? FK_CONTEXT_SPAWN_STRUCTURE : FK_CONTEXT_STRUCTURE,
                        structure);
    write_structure(symbols, writer->protocol, structure, view, base);
    return write_pieces(symbols, writer, view, base,
                        fk_view_for(is_spawn ? NULL : prior, writer->player)) ||
           is_spawn || structure;
}

static void read_family(fk_decoder *in, unsigned structure, fk_state *state) {
    if (structure & NEW_OWNER)
        state->owner = (uint32_t)fk_read_number(in, FK_CONTEXT_OWNER, UINT32_MAX);
    if (!(structure & NEW_PARENT)) return;
    const uint64_t slot = fk_read_number(in, FK_CONTEXT_PARENT_SLOT, FK_ENTITY_LOCAL - 1);
    state->parent.bits = slot | fk_read_number(in, FK_CONTEXT_PARENT_GENERATION, UINT32_MAX) << 32;
}

static uint32_t read_toggle(fk_decoder *in, const fk_protocol *protocol, uint32_t next) {
    const uint64_t gap =
        fk_read_number(in, toggle_context(protocol, next), protocol->component_count - next);
    return gap ? next + (uint32_t)gap - 1 : FK_NO_SENT_COMPONENT;
}

// Gives the new state its pieces, with the images that theirs are written against.
static void read_components(fk_decoder *in, fk_state_builder *builder, unsigned structure,
                            const fk_state *base) {
    uint32_t toggle =
        structure & NEW_COMPONENTS ? read_toggle(in, builder->protocol, 0) : FK_NO_SENT_COMPONENT;
    for (fk_pieces olds = fk_pieces_of(fk_whole_view(base));;) {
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

// `own` has no state in a spawn.
static void read_pieces(fk_decoder *in, const fk_update_reader *reader, fk_baseline own) {
    const fk_protocol *protocol = reader->builder->protocol;
    fk_pieces pieces = fk_pieces_of(fk_whole_view(reader->builder->state));
    fk_pieces olds = fk_pieces_of(fk_whole_view(own.state));
    fk_pieces olders = fk_pieces_of(fk_whole_view(own.prior));
    for (const fk_piece *piece; in->status == FK_OK && (piece = fk_pieces_next(&pieces)) != NULL;) {
        const fk_sent_component *component = &protocol->components[piece->component];
        const fk_piece *old = fk_pieces_take(&olds, piece->component);
        const fk_piece *older = fk_pieces_take(&olders, piece->component);
        if (piece->is_container)
            *fk_piece_snapshot(piece) =
                fk_read_snapshot(in, component, protocol->memory,
                                 old ? *fk_piece_snapshot(old) : NULL, reader->seed);
        else
            fk_read_image(in, &component->shape, fk_piece_data(piece),
                          old ? fk_piece_data(older ? older : old) : NULL);
    }
}

fk_baseline fk_read_update(fk_decoder *in, const fk_update_reader *reader, unsigned kind,
                           fk_baseline baseline) {
    const bool is_spawn = kind == FK_UPDATE_SPAWN;
    if (kind == FK_UPDATE_ABSENT ||
        !fk_expect(in, is_spawn || (kind <= FK_UPDATE_RESHAPE && baseline.state), FK_CORRUPT))
        return (fk_baseline){0};
    fk_state *state = fk_state_builder_begin(reader->builder);
    const fk_state *base = baseline.state;
    state->generation = head_of(base)->generation;
    if (is_spawn) {
        state->generation = (uint32_t)fk_read_number(in, FK_CONTEXT_GENERATION, UINT32_MAX);
        base = companion(reader->company, (uint32_t)fk_read_number(in, FK_CONTEXT_LIKENESS,
                                                                   company_size(reader->company)));
        baseline = (fk_baseline){0};
    }
    state->owner = head_of(base)->owner;
    state->parent = head_of(base)->parent;
    const unsigned structure =
        kind == FK_UPDATE_CHANGE
            ? 0
            : fk_read_symbol(in, is_spawn ? FK_CONTEXT_SPAWN_STRUCTURE : FK_CONTEXT_STRUCTURE);
    fk_expect(in, state->generation != 0 && structure < 2 * NEW_COMPONENTS, FK_CORRUPT);
    read_family(in, structure, state);
    read_components(in, reader->builder, structure, base);
    read_pieces(in, reader, baseline);
    if (in->status != FK_OK) {
        fk_state_builder_abandon(reader->builder);
        return (fk_baseline){0};
    }
    state = fk_state_builder_finish(reader->builder);
    if (!fk_expect(in, state != NULL, FK_NO_MEMORY)) return (fk_baseline){0};
    return (fk_baseline){state, fk_state_hold(baseline.state)};
}
