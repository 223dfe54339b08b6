#include "net/server/server.h"

// A priority only orders updates, so it is not worth a long walk.
#define MOST_ANCESTORS_ASKED 16
// At the edge of a peer's sight, the priority is one part in so many.
#define FALLOFF 8

typedef struct review {
    const fk_capture *capture;
    fk_remote *remote;
} review;

fk_status fk_visibility_init(fk_visibility *v, fk_allocator allocator, bool hides_by_default) {
    v->default_priority = hides_by_default ? 0 : 1;
    v->has_had_hidden = hides_by_default;
    v->must_review_all = true;
    v->sphere.centre.axes[0] = FK_NOWHERE;
    v->old_sphere = v->viewpoint.sphere = v->sphere;
    fk_status status = fk_setting_map_init(&v->settings, allocator, 0);
    if (status == FK_OK) status = fk_room_set_init(&v->rooms, allocator, 0);
    if (status == FK_OK) status = fk_words32_init(&v->to_review, allocator, 0);
    return status == FK_OK ? fk_born_slots_init(&v->listed_early, allocator, 0) : status;
}

void fk_visibility_free(fk_visibility *v) {
    fk_setting_map_free(&v->settings);
    fk_room_set_free(&v->rooms);
    fk_words32_free(&v->to_review);
    fk_born_slots_free(&v->listed_early);
}

static const fk_node *node_at(const review *r, uint32_t slot) {
    return fk_node_of(&r->capture->nodes, slot);
}

static fk_peer_slot *own_at(const review *r, uint32_t slot) {
    return fk_peer_slot_of(&r->remote->slots, slot);
}

static bool is_owner(const fk_remote *remote, uint32_t owner) {
    return owner != FK_NO_OWNER && owner == remote->options.owner;
}

float fk_own_priority(const fk_capture *capture, const fk_visibility *v, uint32_t slot) {
    const fk_setting *setting =
        fk_setting_map_is_empty(&v->settings) ? NULL : fk_setting_map_find(&v->settings, slot);
    const fk_node *node = fk_node_of(&capture->nodes, slot);
    return setting ? fk_setting_priority(setting, node->generation, node->birth) : FK_INHERITED;
}

FK_INLINE fk_layer layer_for(const review *r, const fk_node *node) {
    const fk_compiled_protocol *protocol = r->capture->protocol;
    const bool owns = is_owner(r->remote, node->owner);
    if (owns && fk_has_layer(protocol, FK_OWNER_LAYER)) return FK_OWNER_LAYER;
    return (owns || (node->team && node->team == r->remote->visibility.team)) &&
                   fk_has_layer(protocol, FK_TEAM_LAYER)
               ? FK_TEAM_LAYER
               : FK_PUBLIC_LAYER;
}

typedef struct verdict {
    bool is_shown, is_in_range;
    bool is_granted; // For this entity alone, so that no later change brings it up again.
} verdict;

FK_INLINE verdict judge(const review *r, uint32_t slot, const fk_node *node,
                        const fk_peer_slot *own) {
    const fk_visibility *v = &r->remote->visibility;
    if (!node->generation) return (verdict){0};
    const float priority = fk_own_priority(r->capture, v, slot);
    if (priority >= 0) return (verdict){priority > 0, false, true};
    if (own && own->is_listed) return (verdict){true, false, true};
    if (node->is_room_in_doubt || (node->room && !fk_room_set_contains(&v->rooms, node->room)))
        return (verdict){0};
    if (node->parent) {
        const fk_peer_slot *parent = own_at(r, node->parent);
        return (verdict){parent && parent->is_shown, false, false};
    }
    if (!node->is_placed)
        return (verdict){node->room || slot == 0 || v->default_priority > 0, false, false};
    const bool is_in_range = fk_distance(&node->position, &v->sphere.centre) <=
                             (own && own->is_in_range ? v->sphere.far : v->sphere.near);
    return (verdict){is_in_range || is_owner(r->remote, node->owner), is_in_range, true};
}

static bool has_content_at(const review *r, uint32_t slot) {
    const fk_peer_slot *own = slot ? own_at(r, slot) : NULL;
    return own && own->has_content;
}

// It looks both ways from `child`, so hiding all the children in any order takes O(n log n).
FK_INLINE bool has_content(const review *r, uint32_t slot, const fk_node *node, bool is_shown,
                           uint32_t child) {
    if (slot == 0 || (is_shown && node->sends & fk_sends_of(layer_for(r, node)))) return true;
    for (uint32_t up = child, down = child; up || down;) {
        if (has_content_at(r, up) || has_content_at(r, down)) return true;
        if (up) up = node_at(r, up)->previous;
        if (down) down = node_at(r, down)->next;
    }
    return false;
}

// NULL if there is no memory.
static fk_peer_slot *add_own(const review *r, uint32_t slot) {
    fk_peer_slot *own = fk_peer_slots_add(&r->remote->slots, r->capture->protocol->memory, slot);
    r->remote->visibility.must_review_all |= !own;
    return own;
}

FK_INLINE void update_view(const review *r, uint32_t slot, const fk_node *node, fk_peer_slot *own) {
    unsigned view = own->view < FK_VIEW_DESTROYED ? FK_VIEW_HIDDEN : own->view;
    if (fk_is_sent(own))
        view =
            layer_for(r, node) +
            (node->has_shared_parent && !fk_is_sent(own_at(r, node->parent)) ? FK_PARENTLESS : 0U);
    if (view != own->view) fk_set_view(r->remote, own, slot, view);
    // A transfer may name it as a parent, though that is no longer its entity's.
    r->remote->transfers.needs_check |= view >= FK_VIEW_DESTROYED;
    fk_peer_slot_release(&r->remote->slots, own, slot);
}

// Goes up as far as anything changes, and then gives the views on the way, which need their
// parents'.
static void update_ancestors(const review *r, uint32_t start) {
    uint32_t child = start, slot;
    for (; (slot = node_at(r, child)->parent) != 0; child = slot) {
        fk_peer_slot *own = own_at(r, slot);
        const bool content = has_content(r, slot, node_at(r, slot), own && own->is_shown, child);
        if (content == (own && own->has_content) || (!own && (own = add_own(r, slot)) == NULL))
            break;
        own->has_content = content;
    }
    for (uint32_t at = node_at(r, start)->parent; at != slot; at = node_at(r, at)->parent)
        update_view(r, at, node_at(r, at), own_at(r, at));
}

// Returns whether it has been shown or hidden.
FK_INLINE bool review_one(const review *r, uint32_t slot, const fk_node *node,
                          bool may_have_moved) {
    fk_peer_slot *own = own_at(r, slot);
    const verdict now = judge(r, slot, node, own);
    const bool flips = now.is_shown != (own && own->is_shown);
    const bool content = flips || may_have_moved
                             ? has_content(r, slot, node, now.is_shown, node->first_child)
                             : own && own->has_content;
    if (!own && (content || (now.is_shown && (now.is_granted || node->first_child))))
        own = add_own(r, slot);
    if (!own) return false;
    const bool concerns_parent = content != own->has_content || (content && may_have_moved);
    own->is_shown = now.is_shown;
    own->is_in_range = now.is_in_range;
    own->has_content = content;
    if (node->parent && concerns_parent) {
        update_ancestors(r, slot);
        own = own_at(r, slot);
    }
    update_view(r, slot, node, own);
    return flips;
}

void fk_visibility_review(const fk_capture *capture, fk_remote *remote, uint32_t slot) {
    const review r = {capture, remote};
    remote->visibility.must_review_all |= !capture->is_complete;
    for (uint32_t at = slot; capture->is_complete;) {
        const fk_node *node = node_at(&r, at);
        if (review_one(&r, at, node, at == slot) && node->first_child) {
            at = node->first_child;
            continue;
        }
        while (at != slot && !node_at(&r, at)->next) at = node_at(&r, at)->parent;
        if (at == slot) return;
        at = node_at(&r, at)->next;
    }
}

// A quick test. It may be wrong only for a slot that the peer has, or that the grid brings up.
FK_INLINE bool may_be_shown(const fk_remote *remote, fk_restructured node) {
    if (node.is_placed)
        return is_owner(remote, node.owner) || fk_sees_all(&remote->visibility.sphere);
    if (node.room) return fk_room_set_contains(&remote->visibility.rooms, node.room);
    return node.has_parent || node.slot == 0 || remote->visibility.default_priority > 0;
}

static void review_crossing(void *context, uint32_t slot) {
    const review *r = context;
    fk_visibility_review(r->capture, r->remote, slot);
}

static void end_settings(const fk_capture *capture, fk_visibility *v, uint32_t slot) {
    fk_setting *setting =
        fk_setting_map_is_empty(&v->settings) ? NULL : fk_setting_map_find(&v->settings, slot);
    if (!setting) return;
    if (setting->ending) fk_setting_forget(setting, setting->ending);
    setting->ending = 0;
    fk_setting_expire(setting, fk_node_of(&capture->nodes, slot)->birth);
    if (fk_setting_is_empty(setting)) (void)fk_setting_map_remove(&v->settings, slot);
}

// Only the default decides on it, and no review of another slot reaches it.
FK_INLINE bool stands_alone(const fk_node *node) {
    return !(node->parent | node->first_child | node->room | node->is_placed |
             node->is_room_in_doubt);
}

// The fast path of a review, for such a slot that the peer sees and does not have yet.
FK_INLINE void show_alone(const review *r, uint32_t slot, const fk_node *node) {
    const fk_layer layer = layer_for(r, node);
    fk_peer_slot *own = node->sends & fk_sends_of(layer) ? add_own(r, slot) : NULL;
    if (!own) return;
    own->is_shown = own->has_content = true;
    fk_set_view(r->remote, own, slot, layer);
}

void fk_visibility_review_all(const fk_capture *capture, fk_remote *remote) {
    fk_visibility *v = &remote->visibility;
    if (!v->must_review_all || !capture->is_complete) return;
    v->must_review_all = false;
    for (fk_peer_slot_scan scan = {0}; fk_peer_slots_next(&remote->slots, &scan);)
        if (!fk_node_of(&capture->nodes, scan.slot)->generation)
            fk_visibility_review(capture, remote, scan.slot);
    const bool is_plain_joiner =
        !remote->slots.count && v->default_priority > 0 && fk_setting_map_is_empty(&v->settings);
    for (uint32_t slot = 0; fk_find_living(&capture->nodes, &slot) && !v->must_review_all; slot++) {
        const fk_node *node = fk_node_of(&capture->nodes, slot);
        if (is_plain_joiner && slot && stands_alone(node))
            show_alone(&(review){capture, remote}, slot, node);
        else
            fk_visibility_review(capture, remote, slot);
    }
}

bool fk_visibility_list(const fk_capture *capture, fk_remote *remote, uint32_t slot) {
    fk_visibility *v = &remote->visibility;
    fk_peer_slot *own = fk_peer_slot_of(&remote->slots, slot);
    if (!own && (own = fk_peer_slots_add(&remote->slots, capture->protocol->memory, slot)) == NULL)
        return false;
    own->list_parity = v->list_parity;
    if (own->is_listed) return true;
    own->is_listed = true;
    v->listed_count++;
    fk_visibility_review(capture, remote, slot);
    return true;
}

void fk_visibility_begin_tick(const fk_capture *capture, fk_remote *remote) {
    fk_visibility *v = &remote->visibility;
    // A peer that joins must not pair its next team with the entities' last ones.
    const uint32_t team = fk_team_map_is_empty(&capture->teams) || capture->checks_all
                              ? 0
                              : fk_team_map_get_or(&capture->teams, remote->options.owner, 0);
    v->must_review_all |= !capture->is_complete || team != v->team;
    v->team = team;
    const fk_born_slot followed = v->viewpoint.followed;
    const fk_node *node = fk_node_of(&capture->nodes, followed.slot);
    if (followed.slot && node->birth == followed.birth && capture->is_complete) {
        while (node->parent) node = fk_node_of(&capture->nodes, node->parent);
        if (node->is_placed) v->viewpoint.sphere.centre = node->position;
    }
    v->old_sphere = v->sphere;
    v->sphere = v->viewpoint.sphere;
    v->must_review_all |= fk_sees_all(&v->sphere) != fk_sees_all(&v->old_sphere);
}

void fk_visibility_update(const fk_capture *capture, fk_remote *remote) {
    fk_visibility *v = &remote->visibility;
    if (v->must_review_all)
        for (fk_setting_map_iter it = fk_setting_map_iterate(&v->settings);
             fk_setting_map_next(&it);)
            end_settings(capture, v, *it.key);
    for (size_t i = 0; i < fk_words32_count(&v->to_review); i++)
        end_settings(capture, v, *fk_words32_at(&v->to_review, i));
    for (size_t i = 0; i < fk_words32_count(&v->to_review) && !v->must_review_all; i++)
        fk_visibility_review(capture, remote, *fk_words32_at(&v->to_review, i));
    fk_words32_clear(&v->to_review);
    for (fk_born_slots_iter it = fk_born_slots_iterate(&v->listed_early); fk_born_slots_next(&it);)
        if (fk_node_of(&capture->nodes, it.value->slot)->birth == it.value->birth)
            (void)fk_visibility_list(capture, remote, it.value->slot);
    fk_born_slots_clear(&v->listed_early);

    const fk_restructured *nodes = fk_restructured_list_data(&capture->restructured);
    for (size_t i = 0;
         i < fk_restructured_list_count(&capture->restructured) && !v->must_review_all; i++)
        if (may_be_shown(remote, nodes[i])) fk_visibility_review(capture, remote, nodes[i].slot);
    if (capture->grid.component.index && !v->must_review_all && !fk_sees_all(&v->sphere))
        fk_grid_find_crossings(&capture->grid, &v->old_sphere, &v->sphere, review_crossing,
                               &(review){capture, remote});
    fk_visibility_review_all(capture, remote);
}

float fk_priority_of(const fk_capture *capture, const fk_remote *remote, uint32_t slot) {
    const fk_visibility *v = &remote->visibility;
    const float plain = v->default_priority > 0 ? v->default_priority : 1;
    for (int i = 0; i < MOST_ANCESTORS_ASKED; i++) {
        const float own = fk_own_priority(capture, v, slot);
        const fk_node *node = fk_node_of(&capture->nodes, slot);
        if (own > 0) return own;
        if (node->is_placed && !is_owner(remote, node->owner)) {
            const uint64_t part =
                fk_distance(&node->position, &v->sphere.centre) / (v->sphere.far / FALLOFF + 1);
            return part < FALLOFF ? plain / (float)(1 + part) : plain;
        }
        if ((slot = node->parent) == 0) break;
    }
    return plain;
}
