#include "net/update.h"

#include "net/edition_delta.h"
#include "net/image_delta.h"

enum { NEW_OWNER = 1, NEW_PARENT = 2, NEW_COMPONENTS = 4 };

// What a spawn with no likeness is said against.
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

// `next` is one past the topic that last came or went.
static uint32_t toggle_context(const fk_protocol *protocol, uint32_t next) {
    return next ? protocol->topics[next - 1].context + FK_TOPIC_TOGGLE : FK_CONTEXT_FIRST_TOGGLE;
}

static unsigned distance_between(const fk_protocol *protocol, fk_view view, fk_view other,
                                 unsigned most) {
    const unsigned toggle_bits = 4;
    unsigned distance = 0;
    for (fk_piece_pairs at = fk_pairs_of(other, view); distance <= most && fk_pairs_next(&at);) {
        const fk_shape *shape = &protocol->topics[at.topic].shape;
        if (!at.old_piece || !at.new_piece) distance += toggle_bits;
        if (at.new_piece)
            distance +=
                fk_image_distance(shape, fk_piece_data(at.new_piece),
                                  at.old_piece ? fk_piece_data(at.old_piece) : shape->blank, most);
    }
    return distance;
}

static uint32_t most_alike(const fk_speaker *speaker, fk_view view) {
    uint32_t best = 0;
    unsigned least = UINT16_MAX;
    for (uint32_t i = 0; i <= company_size(speaker->company); i++) {
        const fk_view other = fk_view_for(companion(speaker->company, i), speaker->player);
        const unsigned distance =
            distance_between(speaker->protocol, view, other, least) + 2 * fk_bit_length(i);
        if (distance < least) best = i;
        if (distance < least) least = distance;
    }
    return best;
}

static unsigned news_of(fk_view view, fk_view base) {
    const fk_state *old = head_of(base.state);
    unsigned news = view.state->owner != old->owner ? NEW_OWNER : 0;
    if (view.state->parent.bits != old->parent.bits) news |= NEW_PARENT;
    for (fk_piece_pairs at = fk_pairs_of(base, view); fk_pairs_next(&at);)
        if (!at.old_piece || !at.new_piece) return news | NEW_COMPONENTS;
    return news;
}

static void say_news(fk_script *script, const fk_protocol *protocol, unsigned news, fk_view view,
                     fk_view base) {
    if (news & NEW_OWNER) fk_say_number(script, FK_CONTEXT_OWNER, view.state->owner);
    if (news & NEW_PARENT) {
        fk_say_number(script, FK_CONTEXT_PARENT_SLOT, (uint32_t)view.state->parent.bits);
        fk_say_number(script, FK_CONTEXT_PARENT_GENERATION, view.state->parent.bits >> 32);
    }
    if (!(news & NEW_COMPONENTS)) return;
    uint32_t next = 0;
    for (fk_piece_pairs at = fk_pairs_of(base, view); fk_pairs_next(&at);) {
        if (at.old_piece && at.new_piece) continue;
        fk_say_number(script, toggle_context(protocol, next), at.topic + 1 - next);
        next = at.topic + 1;
    }
    fk_say_number(script, toggle_context(protocol, next), 0);
}

// `prior` has no state if `base` is borrowed.
static bool say_pieces(fk_script *script, fk_speaker *speaker, fk_view view, fk_view base,
                       fk_view prior) {
    const fk_protocol *protocol = speaker->protocol;
    fk_pieces pieces = fk_pieces_of(view), olds = fk_pieces_of(base), olders = fk_pieces_of(prior);
    bool differs = false;
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;) {
        const fk_topic *topic = &protocol->topics[piece->topic];
        const fk_piece *old = fk_pieces_take(&olds, piece->topic);
        const fk_piece *older = fk_pieces_take(&olders, piece->topic);
        const bool is_own = old && prior.state;

        if (piece->is_container) {
            differs |= fk_say_edition(script, topic, protocol->memory, *fk_piece_edition(piece),
                                      is_own ? *fk_piece_edition(old) : NULL);
            speaker->topic_at_fault = piece->topic;
            if (script->status != FK_OK) break;
        } else {
            differs |= fk_say_image(script, &topic->shape, fk_piece_data(piece),
                                    old ? fk_piece_data(old) : topic->shape.blank,
                                    is_own ? fk_piece_data(older ? older : old) : NULL);
        }
    }

    return differs;
}

bool fk_say_update(fk_script *script, fk_speaker *speaker, const fk_state *state,
                   fk_baseline baseline) {
    if (!state) {
        fk_say(script, FK_CONTEXT_KIND, FK_UPDATE_ABSENT);
        return baseline.state != NULL;
    }
    const bool is_spawn = !fk_is_same_entity(state, baseline.state);
    const fk_view view = fk_view_for(state, speaker->player);
    const uint32_t likeness = is_spawn ? most_alike(speaker, view) : 0;
    const fk_view base = fk_view_for(
        is_spawn ? companion(speaker->company, likeness) : baseline.state, speaker->player);
    const fk_state *prior = baseline.prior ? baseline.prior : baseline.state;
    const unsigned news = news_of(view, base);
    fk_say(script, FK_CONTEXT_KIND,
           is_spawn ? FK_UPDATE_SPAWN : (news ? FK_UPDATE_RESHAPE : FK_UPDATE_CHANGE));
    if (is_spawn) {
        fk_say_number(script, FK_CONTEXT_GENERATION, state->generation);
        fk_say_number(script, FK_CONTEXT_LIKENESS, likeness);
    }
    if (is_spawn || news) fk_say(script, is_spawn ? FK_CONTEXT_SPAWN_NEWS : FK_CONTEXT_NEWS, news);
    say_news(script, speaker->protocol, news, view, base);
    return say_pieces(script, speaker, view, base,
                      fk_view_for(is_spawn ? NULL : prior, speaker->player)) ||
           is_spawn || news;
}

static void hear_family(fk_decoder *in, unsigned news, fk_state *state) {
    if (news & NEW_OWNER) state->owner = (uint32_t)fk_hear_number(in, FK_CONTEXT_OWNER, UINT32_MAX);
    if (!(news & NEW_PARENT)) return;
    const uint64_t slot = fk_hear_number(in, FK_CONTEXT_PARENT_SLOT, FK_ENTITY_LOCAL - 1);
    state->parent.bits = slot | fk_hear_number(in, FK_CONTEXT_PARENT_GENERATION, UINT32_MAX) << 32;
}

static uint32_t hear_toggle(fk_decoder *in, const fk_protocol *protocol, uint32_t next) {
    const uint64_t gap =
        fk_hear_number(in, toggle_context(protocol, next), protocol->topic_count - next);
    return gap ? next + (uint32_t)gap - 1 : FK_NO_TOPIC;
}

// Gives the new state its pieces, with the images that theirs are said against.
static void hear_components(fk_decoder *in, fk_workbench *bench, unsigned news,
                            const fk_state *base) {
    uint32_t toggle = news & NEW_COMPONENTS ? hear_toggle(in, bench->protocol, 0) : FK_NO_TOPIC;
    for (fk_pieces olds = fk_pieces_of(fk_whole_view(base));;) {
        const uint32_t topic = (uint32_t)fk_min_size(olds.at->topic, toggle);
        if (topic == FK_NO_TOPIC) return;
        const fk_piece *old = fk_pieces_take(&olds, topic);
        const fk_shape *shape = &bench->protocol->topics[topic].shape;
        const fk_piece *piece = old && topic == toggle ? NULL : fk_workbench_add(bench, topic);
        if (piece && shape->size)
            memcpy(fk_piece_data(piece), old ? fk_piece_data(old) : shape->blank, shape->size);
        if (topic == toggle) toggle = hear_toggle(in, bench->protocol, topic + 1);
    }
}

// `own` has no state in a spawn.
static void hear_pieces(fk_decoder *in, const fk_listener *listener, fk_baseline own) {
    const fk_protocol *protocol = listener->bench->protocol;
    fk_pieces pieces = fk_pieces_of(fk_whole_view(listener->bench->state));
    fk_pieces olds = fk_pieces_of(fk_whole_view(own.state));
    fk_pieces olders = fk_pieces_of(fk_whole_view(own.prior));
    for (const fk_piece *piece; in->status == FK_OK && (piece = fk_pieces_next(&pieces)) != NULL;) {
        const fk_topic *topic = &protocol->topics[piece->topic];
        const fk_piece *old = fk_pieces_take(&olds, piece->topic);
        const fk_piece *older = fk_pieces_take(&olders, piece->topic);
        if (piece->is_container)
            *fk_piece_edition(piece) = fk_hear_edition(
                in, topic, protocol->memory, old ? *fk_piece_edition(old) : NULL, listener->seed);
        else
            fk_hear_image(in, &topic->shape, fk_piece_data(piece),
                          old ? fk_piece_data(older ? older : old) : NULL);
    }
}

fk_baseline fk_hear_update(fk_decoder *in, const fk_listener *listener, unsigned kind,
                           fk_baseline baseline) {
    const bool is_spawn = kind == FK_UPDATE_SPAWN;
    if (kind == FK_UPDATE_ABSENT ||
        !fk_expect(in, is_spawn || (kind <= FK_UPDATE_RESHAPE && baseline.state), FK_CORRUPT))
        return (fk_baseline){0};
    fk_state *state = fk_workbench_begin(listener->bench);
    const fk_state *base = baseline.state;
    state->generation = head_of(base)->generation;
    if (is_spawn) {
        state->generation = (uint32_t)fk_hear_number(in, FK_CONTEXT_GENERATION, UINT32_MAX);
        base =
            companion(listener->company, (uint32_t)fk_hear_number(in, FK_CONTEXT_LIKENESS,
                                                                  company_size(listener->company)));
        baseline = (fk_baseline){0};
    }
    state->owner = head_of(base)->owner;
    state->parent = head_of(base)->parent;
    const unsigned news = kind == FK_UPDATE_CHANGE
                              ? 0
                              : fk_hear(in, is_spawn ? FK_CONTEXT_SPAWN_NEWS : FK_CONTEXT_NEWS);
    fk_expect(in, state->generation != 0 && news < 2 * NEW_COMPONENTS, FK_CORRUPT);
    hear_family(in, news, state);
    hear_components(in, listener->bench, news, base);
    hear_pieces(in, listener, baseline);
    if (in->status != FK_OK) {
        fk_workbench_abandon(listener->bench);
        return (fk_baseline){0};
    }
    state = fk_workbench_finish(listener->bench);
    if (!fk_expect(in, state != NULL, FK_NO_MEMORY)) return (fk_baseline){0};
    return (fk_baseline){state, fk_state_hold(baseline.state)};
}
