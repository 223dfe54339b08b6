#include "net/server/visibility.h"

#include "world/births.h"

// A priority only orders updates, so it is not worth a long walk.
#define MOST_ANCESTORS_ASKED 16

fk_status fk_visibility_init(fk_visibility *v, fk_allocator allocator) {
    fk_slot_set *sets[] = {&v->with_setting, &v->ending, &v->shown, &v->with_content};
    fk_status status = fk_setting_map_init(&v->settings, allocator, 0);
    for (size_t i = 0; i < sizeof sets / sizeof(fk_slot_set *) && status == FK_OK; i++)
        status = fk_words64_init(sets[i], allocator, 0);
    return status;
}

void fk_visibility_free(fk_visibility *v) {
    fk_setting_map_free(&v->settings);
    fk_words64_free(&v->with_setting);
    fk_words64_free(&v->ending);
    fk_words64_free(&v->shown);
    fk_words64_free(&v->with_content);
}

fk_status fk_visibility_reach(fk_visibility *v, size_t end) {
    fk_status status = fk_slot_set_reach(&v->with_setting, end);
    if (status == FK_OK) status = fk_slot_set_reach(&v->ending, end);
    if (status == FK_OK) status = fk_slot_set_reach(&v->shown, end);
    return status == FK_OK ? fk_slot_set_reach(&v->with_content, end) : status;
}

static const fk_node *node_at(const fk_visibility *v, uint32_t slot) {
    return fk_node_at(&v->capture->hierarchy, slot);
}

// NULL if there is none.
static fk_setting *setting_of(const fk_visibility *v, uint32_t slot) {
    return fk_slot_set_has(&v->with_setting, slot) ? fk_setting_map_find(&v->settings, slot) : NULL;
}

static float own_priority(const fk_visibility *v, uint32_t slot) {
    const fk_setting *setting = setting_of(v, slot);
    if (!setting) return FK_INHERITED;
    return fk_setting_priority(setting, fk_seen_at(v->capture, slot)->generation,
                               node_at(v, slot)->birth);
}

static bool should_show(const fk_visibility *v, uint32_t slot) {
    if (!fk_seen_at(v->capture, slot)->generation) return false;
    const float own = own_priority(v, slot);
    if (own >= 0) return own > 0;
    const uint32_t parent = node_at(v, slot)->parent;
    return parent ? fk_slot_set_has(&v->shown, parent) : slot == 0 || v->default_priority > 0;
}

// It looks both ways from `child`, so hiding all the children in any order takes O(n log n).
static bool has_content(const fk_visibility *v, uint32_t slot, uint32_t child) {
    const fk_node *own = node_at(v, slot);
    const fk_send hidden = fk_is_owner(v->player, own->owner) ? FK_SEND_OTHERS : FK_SEND_OWNER;
    if (slot == 0 || (own->sends & ~(1U << hidden) && fk_slot_set_has(&v->shown, slot)))
        return true;
    for (uint32_t up = child, down = child; up || down;) {
        if ((up && fk_slot_set_has(&v->with_content, up)) ||
            (down && fk_slot_set_has(&v->with_content, down)))
            return true;
        if (up) up = node_at(v, up)->previous;
        if (down) down = node_at(v, down)->next;
    }
    return false;
}

// Returns whether the bit has changed.
static bool put(const fk_visibility *v, fk_slot_set *set, uint32_t slot, bool is_in) {
    if (fk_slot_set_has(set, slot) == is_in) return false;
    const bool was_sent = fk_is_sent(v, slot);
    *fk_words64_at(set, slot / 64) ^= (uint64_t)1 << slot % 64;
    if (was_sent != fk_is_sent(v, slot)) fk_slot_set_add(v->pending, slot);
    return true;
}

static void refresh_content(fk_visibility *v, uint32_t slot) {
    uint32_t child = node_at(v, slot)->first_child;
    while (put(v, &v->with_content, slot, has_content(v, slot, child)) &&
           node_at(v, slot)->parent) {
        child = slot;
        slot = node_at(v, slot)->parent;
    }
}

// Goes down as far as anything changes.
static void refresh(fk_visibility *v, uint32_t root) {
    for (uint32_t at = root;;) {
        const bool has_flipped = put(v, &v->shown, at, should_show(v, at));
        if (has_flipped || at == root) refresh_content(v, at);
        if (at != root && fk_is_sent(v, at))
            fk_slot_set_add(v->pending, at); // For its parent's id.
        if (has_flipped && node_at(v, at)->first_child) {
            at = node_at(v, at)->first_child;
            continue;
        }
        while (at != root && !node_at(v, at)->next) at = node_at(v, at)->parent;
        if (at == root) return;
        at = node_at(v, at)->next;
    }
}

void fk_visibility_review(fk_visibility *v) {
    for (uint32_t slot = 0; slot < v->capture->updated_end; slot++) refresh(v, slot);
}

static void drop_if_empty(fk_visibility *v, const fk_setting *setting, uint32_t slot) {
    if (!fk_setting_is_empty(setting)) return;
    fk_slot_set_remove(&v->with_setting, slot);
    (void)fk_setting_map_remove(&v->settings, slot);
}

static void expire(fk_visibility *v, uint32_t slot) {
    fk_setting *setting = setting_of(v, slot);
    if (!setting) return;
    if (setting->ending) fk_setting_forget(setting, setting->ending);
    setting->ending = 0;
    fk_setting_expire(setting, node_at(v, slot)->birth);
    drop_if_empty(v, setting, slot);
}

void fk_visibility_update(fk_visibility *v) {
    const fk_slot_set *changed = &v->capture->hierarchy.changed;
    for (uint32_t word = 0; word < (v->capture->updated_end + 63) / 64; word++) {
        uint64_t *ending = fk_words64_at(&v->ending, word);
        for (uint64_t bits = *fk_words64_at(changed, word) | *ending; bits; bits &= bits - 1) {
            expire(v, 64 * word + fk_lowest_bit(bits));
            refresh(v, 64 * word + fk_lowest_bit(bits));
        }
        *ending = 0;
    }
}

// An entity of the latest tick stays hidden until the next, though the world has lost it.
static void forget_dead(fk_visibility *v, uint32_t slot, uint32_t generation) {
    fk_setting *setting = fk_setting_map_find(&v->settings, slot);
    if (!setting || !generation) return;
    if (slot < v->capture->updated_end && fk_seen_at(v->capture, slot)->generation == generation) {
        setting->ending = generation;
        fk_slot_set_add(&v->ending, slot);
    } else {
        fk_setting_forget(setting, generation);
        drop_if_empty(v, setting, slot);
    }
}

fk_status fk_visibility_set(fk_visibility *v, fk_entity entity, float priority) {
    const uint32_t slot = (uint32_t)entity.bits, generation = (uint32_t)(entity.bits >> 32);
    const fk_world *world = v->capture->world;
    if (!fk_world_is_alive(world, entity)) {
        if (priority >= 0) return FK_NOT_FOUND;
        forget_dead(v, slot, generation);
        return FK_OK;
    }
    fk_setting *setting = fk_setting_map_find(&v->settings, slot);
    if (!setting && priority < 0) return FK_OK;
    if (!setting && fk_slot_set_reach(&v->with_setting, (size_t)slot + 1) == FK_OK)
        setting = fk_setting_map_get_or_add(&v->settings, slot, NULL);
    if (!setting) return FK_NO_MEMORY;
    fk_slot_set_add(&v->with_setting, slot);
    fk_setting_make(setting, generation, fk_world_birth(world, entity), priority);
    drop_if_empty(v, setting, slot);
    if (slot >= v->capture->updated_end) return FK_OK;
    fk_slot_set_add(&v->ending, slot);
    refresh(v, slot);
    return FK_OK;
}

void fk_visibility_forget_all(fk_visibility *v) {
    for (fk_setting_map_iter it = fk_setting_map_iterate(&v->settings); fk_setting_map_next(&it);) {
        const uint32_t slot = *it.key;
        const bool hides = slot < v->capture->updated_end && own_priority(v, slot) == 0;
        const uint32_t generation = hides ? fk_seen_at(v->capture, slot)->generation : 0;
        *it.value =
            (fk_setting){hides ? node_at(v, slot)->birth : 0, generation, .ending = generation};
        if (hides) fk_slot_set_add(&v->ending, slot);
        drop_if_empty(v, it.value, slot);
    }
    fk_visibility_review(v);
}

float fk_visibility_priority(const fk_visibility *v, uint32_t slot) {
    for (int i = 0; i < MOST_ANCESTORS_ASKED && fk_slot_set_has(&v->shown, slot); i++) {
        const float own = own_priority(v, slot);
        if (own > 0) return own;
        slot = node_at(v, slot)->parent;
        if (!slot) break;
    }
    return v->default_priority > 0 ? v->default_priority : 1;
}
