// Writes how a state differs from its baseline.
#include "net/coder/image_delta.h"
#include "net/state/snapshot_delta.h"
#include "net/state/update.h"

// A step that lies further back says little about the next.
#define MOST_STEADY_TICKS 24

unsigned fk_spawn_distance(const fk_compiled_protocol *protocol, const fk_state *state,
                           const fk_state *lender, unsigned most) {
    const unsigned toggle_bits = 4;
    unsigned distance = 0;
    for (fk_piece_pairs at = fk_pairs_of(lender, state); distance <= most && fk_pairs_next(&at);) {
        const fk_shape *shape = &protocol->components[at.component].shape;
        if (!at.old_piece || !at.new_piece) distance += toggle_bits;
        if (at.new_piece)
            distance +=
                fk_image_distance(shape, fk_piece_data(at.new_piece),
                                  at.old_piece ? fk_piece_data(at.old_piece) : shape->blank, most);
    }
    return distance;
}

// All but the pieces.
FK_INLINE fk_state head_of(fk_view view) {
    fk_state head = view.state ? *view.state : (fk_state){0};
    if (view.is_parentless) head.parent.bits = head.order = 0;
    return head;
}

FK_INLINE bool have_same_components(const fk_state *a, const fk_state *b) {
    const fk_piece *x = fk_pieces_of(a).at, *y = fk_pieces_of(b).at;
    for (; x->component == y->component; x = fk_piece_after(x), y = fk_piece_after(y))
        if (x->component == FK_NO_SENT_COMPONENT) return true;
    return false;
}

FK_INLINE unsigned structure_of(fk_view view, fk_view base) {
    const fk_state now = head_of(view), old = head_of(base);
    return (now.owner != old.owner ? FK_NEW_OWNER : 0U) |
           (now.parent.bits != old.parent.bits ? FK_NEW_PARENT : 0U) |
           (now.order != old.order ? FK_NEW_ORDER : 0U) |
           (have_same_components(view.state, base.state) ? 0U : FK_NEW_COMPONENTS);
}

static void write_structure(fk_encoder *out, const fk_compiled_protocol *protocol,
                            unsigned structure, fk_view view, fk_view base) {
    const fk_state now = head_of(view);
    if (structure & FK_NEW_OWNER) fk_write_number(out, FK_CONTEXT_OWNER, now.owner);
    if (structure & FK_NEW_PARENT) {
        fk_write_number(out, FK_CONTEXT_PARENT_SLOT, (uint32_t)now.parent.bits);
        fk_write_number(out, FK_CONTEXT_PARENT_GENERATION, now.parent.bits >> 32);
    }
    if (structure & FK_NEW_ORDER)
        fk_write_number(out, FK_CONTEXT_ORDER, fk_zigzag(now.order - head_of(base).order));
    if (!(structure & FK_NEW_COMPONENTS)) return;
    uint32_t next = 0;
    for (fk_piece_pairs at = fk_pairs_of(base.state, view.state); fk_pairs_next(&at);) {
        if (at.old_piece && at.new_piece) continue;
        fk_write_number(out, fk_toggle_context(protocol, next), at.component + 1 - next);
        next = at.component + 1;
    }
    fk_write_number(out, fk_toggle_context(protocol, next), 0);
}

// Which of the next pieces that both states have differ, below a bit that ends the mask.
FK_INLINE unsigned changes_from(const fk_piece *piece, fk_pieces olds) {
    unsigned mask = 0, bit = 0;
    for (; bit < FK_MASK_BITS && piece->component != FK_NO_SENT_COMPONENT;
         piece = fk_piece_after(piece)) {
        const fk_piece *old = fk_pieces_take(&olds, piece->component);
        if (old) mask |= (unsigned)!fk_pieces_same(piece, old) << bit++;
    }
    return mask | 1U << bit;
}

FK_INLINE void write_changes(fk_encoder *out, unsigned changes) {
    const unsigned size = fk_highest_bit(changes);
    fk_write_symbol(out, FK_CONTEXT_PIECES + size - 1, changes - (1U << size));
}

// A struct with no `old` piece of its own is written against `lent`, or else a blank one.
FK_INLINE void write_piece(fk_encoder *out, const fk_compiled_protocol *protocol,
                           const fk_piece *piece, const fk_piece *old, const fk_piece *older,
                           const fk_piece *lent, uint32_t scale) {
    const fk_sent_component *component = &protocol->components[piece->component];
    const fk_accounts accounts = {fk_component_account(piece->component),
                                  fk_field_account(protocol, component->first_field)};
    const fk_piece *base = old ? old : lent;
    fk_skip_charge(out);
    if (piece->is_container)
        fk_write_snapshot(out, component, protocol->memory, *fk_piece_snapshot(piece),
                          old ? *fk_piece_snapshot(old) : NULL);
    else
        fk_write_image(out, &component->shape, fk_piece_data(piece),
                       base ? fk_piece_data(base) : component->shape.blank,
                       old ? fk_piece_data(older ? older : old) : NULL, scale, accounts);
    fk_charge_bits(out, accounts.whole);
}

void fk_write_pieces_of(fk_encoder *out, const fk_compiled_protocol *protocol, uint32_t component,
                        const fk_state *state, const fk_state *baseline) {
    for (const uint32_t end = fk_end_of_lists(protocol, component); component < end; component++) {
        const fk_piece *piece = fk_piece_in(state, component),
                       *old = fk_piece_in(baseline, component);
        if (piece && !fk_pieces_same(piece, old))
            write_piece(out, protocol, piece, old, NULL, NULL, 0);
    }
}

// Returns whether the piece is in a message.
static bool write_source(fk_encoder *out, const fk_compiled_protocol *protocol,
                         const fk_transferred *list, uint32_t component) {
    component -= protocol->components[component].is_lists;
    while (list && list->component != component) list = list->next;
    fk_put_bits(&out->bits, list != NULL, 1);
    if (list)
        fk_put_bits(&out->bits, fk_low_bits(list->message, FK_MESSAGE_NUMBER_BITS),
                    FK_MESSAGE_NUMBER_BITS);
    return list != NULL;
}

static void write_pieces(fk_encoder *out, const fk_compiled_protocol *protocol,
                         const fk_update *update, bool is_spawn, uint32_t scale) {
    fk_pieces olds = fk_pieces_of(is_spawn ? update->lender.state : update->baseline.state),
              olders = fk_pieces_of(update->prior);
    unsigned changes = 1; // What is left of the last mask.
    for (const fk_piece *piece = fk_pieces_of(update->target.state).at;
         piece->component != FK_NO_SENT_COMPONENT; piece = fk_piece_after(piece)) {
        const fk_piece *base = fk_pieces_take(&olds, piece->component),
                       *old = is_spawn ? NULL : base;
        if (old && changes == 1)
            write_changes(out, changes = changes_from(piece, (fk_pieces){old}));
        const bool has_changed = !old || changes & 1;
        changes >>= old != NULL;
        if (!has_changed || (update->transferred &&
                             write_source(out, protocol, update->transferred, piece->component)))
            continue;
        write_piece(out, protocol, piece, old, fk_pieces_take(&olders, piece->component), base,
                    scale);
    }
}

// The changed pieces of one mask, where the target and the baseline have the same components.
typedef struct changed_pieces {
    unsigned mask, count;
    const fk_piece *next; // The first after the mask's.
    const fk_piece *pieces[FK_MASK_BITS], *olds[FK_MASK_BITS], *olders[FK_MASK_BITS];
} changed_pieces;

FK_INLINE void find_changed_pieces(changed_pieces *found, const fk_update *update,
                                   fk_pieces *olders) {
    const fk_piece *piece = found->next;
    unsigned mask = 0, bit = 0, count = 0;
    for (; bit < FK_MASK_BITS && piece->component != FK_NO_SENT_COMPONENT;
         piece = fk_piece_after(piece), bit++) {
        const ptrdiff_t offset = (const char *)piece - (const char *)update->target.state;
        const fk_piece *old = (const void *)((const char *)update->baseline.state + offset);
        const unsigned has_changed = !fk_pieces_same(piece, old);
        found->pieces[count] = piece;
        found->olds[count] = old;
        found->olders[count] = fk_pieces_take(olders, piece->component);
        mask |= has_changed << bit;
        count += has_changed;
    }
    found->mask = mask | 1U << bit;
    found->count = count;
    found->next = piece;
}

FK_INLINE uint32_t usual_scale(const fk_update *update) {
    const uint32_t ticks = update->ticks_from_baseline;
    const bool is_steady = update->ticks_from_prior == 1 && ticks > 0 && ticks <= MOST_STEADY_TICKS;
    return FK_UNIT_SCALE * (is_steady ? ticks : 1);
}

// It goes by the ticks, unless one of the first structs that changed shows that its steps do not.
FK_INLINE uint32_t choose_scale(const fk_compiled_protocol *protocol, const changed_pieces *changed,
                                uint32_t usual) {
    uint32_t scale = 0;
    for (unsigned i = 0; i < changed->count && !scale; i++) {
        const fk_piece *piece = changed->pieces[i], *old = changed->olds[i],
                       *older = changed->olders[i];
        if (older && !older->is_container && !fk_pieces_same(old, older))
            scale =
                fk_fit_scale(&protocol->components[piece->component].shape, fk_piece_data(piece),
                             &(fk_past){fk_piece_data(old), fk_piece_data(older), false}, usual);
    }
    return scale && scale <= FK_MOST_SCALE ? scale : usual;
}

// Only values are new, which is so for most updates.
static void write_change(fk_encoder *out, const fk_compiled_protocol *protocol,
                         const fk_update *update) {
    const bool has_mask = !fk_is_one_struct(update->target.state);
    fk_pieces olders = fk_pieces_of(update->prior);
    changed_pieces changed;
    changed.next = fk_pieces_of(update->target.state).at;
    find_changed_pieces(&changed, update, &olders);
    if (!has_mask) changed.count = 1;
    const unsigned code =
        update->prior ? fk_code_of_scale(choose_scale(protocol, &changed, usual_scale(update))) : 0;
    const uint32_t scale = fk_scale_of_code(code);
    fk_write_symbol(out, FK_CONTEXT_KIND, FK_UPDATE_CHANGE + code);
    for (; changed.mask > 1; find_changed_pieces(&changed, update, &olders)) {
        if (has_mask) write_changes(out, changed.mask);
        for (unsigned i = 0; i < changed.count; i++)
            write_piece(out, protocol, changed.pieces[i], changed.olds[i], changed.olders[i], NULL,
                        scale);
    }
}

void fk_write_update(fk_encoder *out, const fk_compiled_protocol *protocol,
                     const fk_update *update) {
    const fk_state *state = update->target.state;
    if (!state) {
        fk_write_symbol(out, FK_CONTEXT_KIND,
                        update->is_hidden ? FK_UPDATE_HIDDEN : FK_UPDATE_DESTROYED);
        return;
    }
    const bool is_spawn = !fk_is_same_entity(state, update->baseline.state);
    const fk_view base = is_spawn ? update->lender : update->baseline;
    const unsigned structure =
        structure_of(update->target, base) | (update->transferred ? FK_USES_TRANSFERS : 0U);
    unsigned code = 0;
    if (is_spawn) {
        fk_write_symbol(out, FK_CONTEXT_KIND, FK_UPDATE_SPAWN);
        fk_write_number(out, FK_CONTEXT_GENERATION, state->generation);
        fk_write_number(out, FK_CONTEXT_LENDER, update->lender_distance);
        fk_write_symbol(out, FK_CONTEXT_SPAWN_STRUCTURE, structure);
    } else if (structure) {
        if (update->prior) code = fk_code_of_scale(usual_scale(update));
        fk_write_symbol(out, FK_CONTEXT_KIND, FK_UPDATE_RESHAPE);
        fk_write_symbol(out, FK_CONTEXT_STRUCTURE, structure);
        fk_write_symbol(out, FK_CONTEXT_KIND, FK_UPDATE_CHANGE + code);
    } else {
        write_change(out, protocol, update);
        return;
    }
    write_structure(out, protocol, structure, update->target, base);
    write_pieces(out, protocol, update, is_spawn, fk_scale_of_code(code));
}
