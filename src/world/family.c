#include "world/family.h"

#include "world/room.h"

static const fk_field family_fields[] = {
    FK_FIELD_ENTITY(fk_relatives, parent),
    FK_FIELD_ENTITY(fk_relatives, first_child),
    FK_FIELD_ENTITY(fk_relatives, next),
    FK_FIELD_ENTITY(fk_relatives, previous),
};
const fk_schema fk_family_schema = {"family", sizeof(fk_relatives), 8, family_fields,
                                    .field_count = 4};

// These three are for an entity that has a family.

FK_INLINE uint32_t row_of(const fk_world *world, fk_entity entity) {
    const uint32_t slot = (uint32_t)entity.bits;
    return fk_page_of_holder(world, FK_FAMILIES, slot)->rows[slot % FK_PAGE_SLOTS];
}

FK_INLINE fk_relatives *known(const fk_world *world, fk_entity entity) {
    FK_ASSERT(fk_family_of(world, entity), "each link names an entity that has a row");
    return fk_family_in_row(world, row_of(world, entity));
}

FK_INLINE fk_relatives *edited(const fk_world *world, fk_entity entity) {
    fk_relatives *own = known(world, entity);
    fk_mark(world, own, sizeof *own);
    return own;
}

static bool is_shared(fk_entity entity) {
    return entity.bits && !fk_entity_is_local(entity);
}

// The first shared one in a ring of siblings, from `start` on. Null if there is none.
static fk_entity seek_shared(const fk_world *world, fk_entity start, bool goes_back) {
    fk_entity at = start;
    while (fk_entity_is_local(at)) {
        at = goes_back ? known(world, at)->previous : known(world, at)->next;
        if (at.bits == start.bits) return (fk_entity){0};
    }
    return at;
}

void fk_destroy_with_locals(fk_world *world, fk_entity entity) {
    for (fk_entity at = entity; at.bits;) {
        const fk_entity child = fk_world_first_child(world, at);
        if (fk_entity_is_local(child)) {
            at = child;
        } else if (child.bits) {
            fk_family_leave(world, child);
        } else {
            const fk_entity doomed = at;
            at = at.bits == entity.bits ? (fk_entity){0} : fk_world_parent(world, at);
            (void)fk_world_destroy(world, doomed);
        }
    }
}

fk_relatives fk_shared_relatives(const fk_world *world, fk_entity entity) {
    const fk_relatives *own = fk_family_of(world, entity);
    if (!own) return (fk_relatives){0};
    const fk_entity first_child = seek_shared(world, own->first_child, false);
    if (!is_shared(own->parent)) return (fk_relatives){.first_child = first_child};
    return (fk_relatives){own->parent, first_child, seek_shared(world, own->next, false),
                          seek_shared(world, own->previous, true)};
}

// `child` is where to start among its children.
static bool has_shared_relatives(const fk_world *world, fk_entity entity, fk_entity child) {
    return is_shared(known(world, entity)->parent) || seek_shared(world, child, false).bits;
}

bool fk_has_shared_relatives(const fk_world *world, fk_entity entity) {
    return has_shared_relatives(world, entity, known(world, entity)->first_child);
}

// Moves the entity's row to the end of the shared ones, or out of them.
static void set_row_shared(fk_world *world, fk_entity entity, bool is_to_be_shared) {
    uint32_t *count = &world->preamble->shared_families;
    const uint32_t row = row_of(world, entity);
    if ((row < *count) != is_to_be_shared)
        fk_storage_exchange(world, FK_FAMILIES, row, is_to_be_shared ? (*count)++ : --*count);
}

void fk_put_shared_rows_first(fk_world *world, uint32_t index) {
    uint32_t count = 0;
    for (uint32_t row = 0; row < fk_storage_count(world, index); row++)
        if (fk_row_is_shared(world, index, row)) fk_storage_exchange(world, index, row, count++);
    if (index == FK_FAMILIES) world->preamble->shared_families = count;
}

static void forget_if_alone(fk_world *world, fk_entity entity) {
    const fk_relatives *family = known(world, entity);
    if (!family->parent.bits && !family->first_child.bits)
        (void)fk_storage_remove(world, FK_FAMILIES, entity);
}

void fk_family_leave(fk_world *world, fk_entity entity) {
    if (!fk_world_parent(world, entity).bits) return;
    fk_relatives *own = edited(world, entity);
    const fk_relatives old = *own;
    fk_entity *first = &edited(world, old.parent)->first_child;
    edited(world, old.previous)->next = old.next;
    edited(world, old.next)->previous = old.previous;
    if (first->bits == entity.bits) first->bits = old.next.bits == entity.bits ? 0 : old.next.bits;
    *own = (fk_relatives){.first_child = old.first_child};
    if (is_shared(entity) && is_shared(old.parent)) {
        const fk_entity sibling = first->bits ? old.next : *first;
        set_row_shared(world, entity, fk_has_shared_relatives(world, entity));
        set_row_shared(world, old.parent, has_shared_relatives(world, old.parent, sibling));
    }
    forget_if_alone(world, entity);
    forget_if_alone(world, old.parent);
}

static fk_relatives *found_or_founded(fk_world *world, fk_entity entity) {
    if (fk_family_of(world, entity)) return edited(world, entity);
    fk_relatives *family =
        fk_storage_cell(world, FK_FAMILIES, fk_storage_insert(world, FK_FAMILIES, entity));
    return memset(family, 0, sizeof *family);
}

void fk_family_join(fk_world *world, fk_entity entity, fk_entity parent) {
    fk_relatives *own = found_or_founded(world, entity), *above = found_or_founded(world, parent);
    FK_ASSERT(!own->parent.bits, "an entity leaves one parent before it joins another");
    own->parent = parent;
    own->next = own->previous = entity;
    if (!above->first_child.bits) above->first_child = entity;
    fk_relatives *first = edited(world, above->first_child);
    own->previous = first->previous;
    own->next = above->first_child;
    edited(world, own->previous)->next = entity;
    first->previous = entity;
    if (!is_shared(entity) || !is_shared(parent)) return;
    set_row_shared(world, entity, true);
    set_row_shared(world, parent, true);
}

void fk_family_move_before(fk_world *world, fk_entity entity, fk_entity sibling) {
    fk_relatives *own = edited(world, entity), *next = edited(world, sibling);
    FK_ASSERT(own != next && own->parent.bits == next->parent.bits, "they are siblings");
    fk_entity *first = &edited(world, own->parent)->first_child;
    if (first->bits == entity.bits) *first = own->next;
    edited(world, own->previous)->next = own->next;
    edited(world, own->next)->previous = own->previous;
    own->previous = next->previous;
    own->next = sibling;
    edited(world, own->previous)->next = entity;
    next->previous = entity;
    if (first->bits == sibling.bits) *first = entity;
}

static bool is_or_descends_from(const fk_world *world, fk_entity entity, fk_entity ancestor) {
    // A long chain is built in linear time from either end.
    if (!fk_world_first_child(world, ancestor).bits) return entity.bits == ancestor.bits;
    while (entity.bits && entity.bits != ancestor.bits) entity = fk_world_parent(world, entity);
    return entity.bits != 0;
}

// The nearest shared one from `entity` up to `ancestor` whose parent is local, or null.
static fk_entity below_local_link(const fk_world *world, fk_entity entity, fk_entity ancestor) {
    for (; entity.bits != ancestor.bits; entity = fk_world_parent(world, entity))
        if (fk_entity_is_local(fk_world_parent(world, entity))) return entity;
    return (fk_entity){0};
}

static fk_status make_room_for_link(fk_world *world, void *context) {
    const fk_entity *pair = context;
    const size_t extra = (size_t)!fk_family_of(world, pair[0]) + !fk_family_of(world, pair[1]);
    const fk_status status = fk_storage_make_room(world, FK_FAMILIES, pair[0], extra);
    return status == FK_OK ? fk_storage_make_room(world, FK_FAMILIES, pair[1], extra) : status;
}

fk_status fk_world_set_parent(fk_world *world, fk_entity entity, fk_entity parent) {
    if (!world->is_writable || fk_is_singleton(entity) || fk_is_singleton(parent))
        return FK_INVALID;
    if (!fk_world_is_alive(world, entity) || (parent.bits && !fk_world_is_alive(world, parent)))
        return FK_NOT_FOUND;
    if (fk_world_parent(world, entity).bits == parent.bits) return FK_OK;
    if (parent.bits) {
        // A peer without the local entities would find no cycle, so their link gives way.
        fk_entity yielding = {0};
        if (is_or_descends_from(world, parent, entity)) {
            if (is_shared(entity) && is_shared(parent))
                yielding = below_local_link(world, parent, entity);
            if (!yielding.bits) return FK_INVALID;
        }
        const fk_status status = fk_attempt_with_reclaim(world, FK_MOVES_OWN, 0, make_room_for_link,
                                                         (fk_entity[]){entity, parent});
        if (status != FK_OK) return status;
        fk_family_leave(world, yielding);
    }
    fk_family_leave(world, entity);
    if (parent.bits) fk_family_join(world, entity, parent);
    return FK_OK;
}

fk_entity fk_world_parent(const fk_world *world, fk_entity entity) {
    const fk_relatives *family = fk_family_of(world, entity);
    return family ? family->parent : (fk_entity){0};
}

fk_entity fk_world_first_child(const fk_world *world, fk_entity entity) {
    const fk_relatives *family = fk_family_of(world, entity);
    return family ? family->first_child : (fk_entity){0};
}

fk_entity fk_world_next_sibling(const fk_world *world, fk_entity entity) {
    const fk_relatives *family = fk_family_of(world, entity);
    bool has_next = family && family->next.bits != fk_world_first_child(world, family->parent).bits;
    return has_next ? family->next : (fk_entity){0};
}

fk_entity fk_next_through_locals(const fk_world *world, fk_entity root, fk_entity at) {
    fk_entity next = {0};
    if (at.bits == root.bits || fk_entity_is_local(at)) next = fk_world_first_child(world, at);
    for (; !next.bits && at.bits != root.bits; at = fk_world_parent(world, at))
        next = fk_world_next_sibling(world, at);
    return next;
}

static bool links_answer(const fk_world *world, fk_entity entity) {
    const fk_relatives *own = known(world, entity), *next = fk_family_of(world, own->next);
    if (fk_is_singleton(entity) ||
        (own->first_child.bits && fk_world_parent(world, own->first_child).bits != entity.bits))
        return false;
    if (!own->parent.bits) return own->first_child.bits && !own->next.bits && !own->previous.bits;
    return next && next->previous.bits == entity.bits && next->parent.bits == own->parent.bits;
}

static size_t size_of_tree(const fk_world *world, fk_entity root) {
    size_t size = 0;
    for (fk_entity at = root; at.bits; size++) {
        fk_entity next = fk_world_first_child(world, at);
        for (; !next.bits && at.bits != root.bits; at = fk_world_parent(world, at))
            next = fk_world_next_sibling(world, at);
        at = next;
    }
    return size;
}

// Once every link is answered, walks from the roots end. They miss a cycle or a second ring.
bool fk_families_are_sound(const fk_world *world) {
    const uint32_t count = fk_storage_count(world, FK_FAMILIES);

    size_t reached = 0;
    for (uint32_t row = 0; row < count; row++)
        if (!links_answer(world, fk_storage_entity(world, FK_FAMILIES, row))) return false;
    for (uint32_t row = 0; row < count; row++) {
        const fk_entity entity = fk_storage_entity(world, FK_FAMILIES, row);
        if (!fk_world_parent(world, entity).bits) reached += size_of_tree(world, entity);
    }
    return reached == count;
}
