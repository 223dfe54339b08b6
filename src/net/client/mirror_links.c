// Gives each entity its parent as soon as both are in the world, and keeps the server's children of
// a parent sorted by their order and then their slot. Other children stay where they are.
#include "containers/sort.h"
#include "net/client/mirror.h"

static int compare_places(const fk_link *a, const fk_link *b) {
    const uint32_t a_slot = (uint32_t)a->child.bits, b_slot = (uint32_t)b->child.bits;
    if (a->order != b->order) return a->order < b->order ? -1 : 1;
    return (a_slot > b_slot) - (a_slot < b_slot);
}

static int compare_links(const void *context, const void *first, const void *second) {
    (void)context;
    const fk_link *a = first, *b = second;
    if (a->parent.bits == b->parent.bits) return compare_places(a, b);
    return (uint32_t)a->parent.bits < (uint32_t)b->parent.bits ? -1 : 1;
}

// The link that the slot's entity is to have. It is null unless that entity will be in the world.
static fk_link coming_link(const fk_mirror *m, uint32_t slot) {
    const fk_record *record = fk_record_map_find(&m->client->records, slot);
    const fk_state *state = fk_coming_state(m->client, record);
    if (!state) return (fk_link){0};
    const fk_link link = {fk_entity_of_state(slot, state), state->parent, state->order};
    const bool is_there =
        fk_has_arrival(m->client, record) || fk_world_is_alive(m->world, link.child);
    return is_there ? link : (fk_link){0};
}

// The nearest of the server's children from `at` on, towards the first or the last child, by the
// family index. Its child is null if there is none.
static fk_link seek(const fk_mirror *m, fk_entity parent, fk_entity at, bool goes_back) {
    const fk_entity first = fk_world_first_child(m->world, parent);
    while (at.bits) {
        const fk_family_entry *entry =
            fk_family_index_find(&m->client->families, (uint32_t)at.bits);
        if (entry && entry->parent == (uint32_t)parent.bits)
            return (fk_link){at, parent, entry->order};
        if (goes_back && at.bits == first.bits) break;
        at = goes_back ? fk_family_of(m->world, at)->previous : fk_world_next_sibling(m->world, at);
    }
    return (fk_link){0};
}

// A null `child` stands for the end of the children.
static fk_link seek_before(const fk_mirror *m, fk_entity parent, fk_entity child) {
    const fk_entity first = fk_world_first_child(m->world, parent);
    if (child.bits == first.bits) return (fk_link){0};
    return seek(m, parent, fk_family_of(m->world, child.bits ? child : first)->previous, true);
}

static bool is_between_its_siblings(const fk_mirror *m, const fk_link *own) {
    const fk_link before = seek_before(m, own->parent, own->child),
                  after = seek(m, own->parent, fk_world_next_sibling(m->world, own->child), false);
    return (!before.child.bits || compare_places(&before, own) < 0) &&
           (!after.child.bits || compare_places(own, &after) < 0);
}

// It adds nothing unless both will be in the world.
static bool add_link(fk_mirror *m, fk_link link) {
    const uint32_t parent = (uint32_t)link.parent.bits;
    if (!parent || coming_link(m, parent).child.bits != link.parent.bits) return true;
    const fk_allocator allocator = fk_workspace_allocator(m->memory);
    return (m->links.base.block || (fk_link_list_init(&m->links, allocator, 0) == FK_OK &&
                                    fk_linked_set_init(&m->linked, allocator, 0) == FK_OK)) &&
           fk_link_list_push(&m->links, link) == FK_OK;
}

static bool plan_own_link(fk_mirror *m, const fk_arrival *arrival) {
    const fk_state *old = arrival->old_state, *now = arrival->new_state;
    if (!now || !now->parent.bits) return true;
    const fk_link link = {fk_arriving_entity(arrival), now->parent, now->order};
    if (!fk_is_same_entity(old, now) || old->parent.bits != now->parent.bits ||
        !fk_world_is_alive(m->world, link.child))
        return add_link(m, link);
    if (fk_world_parent(m->world, link.child).bits != now->parent.bits)
        return !fk_overwrites_all(m, arrival) || add_link(m, link);
    const bool is_in_place = old->order == now->order && (m->restores_all || arrival->version ||
                                                          is_between_its_siblings(m, &link));
    return is_in_place || add_link(m, link);
}

// For a parent that enters the world.
static bool plan_waiting_children(fk_mirror *m, fk_entity parent) {
    const fk_family_index *index = &m->client->families;
    for (uint32_t slot = fk_first_child_slot(index, (uint32_t)parent.bits); slot;
         slot = fk_next_child_slot(index, slot)) {
        const fk_link link = coming_link(m, slot);
        if (link.parent.bits == parent.bits && !add_link(m, link)) return false;
    }
    return true;
}

// What the game has put below an entity that goes returns to its own parent.
static bool plan_freed_descendants(fk_mirror *m, fk_entity doomed) {
    for (fk_entity at = doomed; (at = fk_next_through_locals(m->world, doomed, at)).bits;)
        if (!add_link(m, coming_link(m, (uint32_t)at.bits))) return false;
    return true;
}

// A world that was replaced may have them in any order.
static bool plan_misplaced_children(fk_mirror *m, fk_entity parent) {
    fk_link last = {0};
    for (fk_entity at = fk_world_first_child(m->world, parent); at.bits;
         at = fk_world_next_sibling(m->world, at)) {
        const fk_link link = coming_link(m, (uint32_t)at.bits);
        if (link.child.bits != at.bits || link.parent.bits != parent.bits) continue;
        if (compare_places(&last, &link) < 0)
            last = link;
        else if (!add_link(m, link))
            return false;
    }
    return true;
}

static bool plan_children(fk_mirror *m, const fk_arrival *arrival) {
    if (fk_family_index_is_empty(&m->client->families)) return true;
    const fk_entity entity = fk_arriving_entity(arrival),
                    holder = fk_entity_in_slot(m->world, arrival->slot);
    if (holder.bits == entity.bits && fk_is_same_entity(arrival->old_state, arrival->new_state))
        return !m->restores_all || plan_misplaced_children(m, entity);
    return (holder.bits == entity.bits || plan_freed_descendants(m, holder)) &&
           (!entity.bits || plan_waiting_children(m, entity));
}

static bool changes_index(const fk_arrival *arrival) {
    static const fk_state nobody = {0};
    const fk_state *old = arrival->old_state ? arrival->old_state : &nobody,
                   *now = arrival->new_state ? arrival->new_state : &nobody;
    return old->parent.bits != now->parent.bits || old->order != now->order;
}

static bool note_linked(fk_mirror *m, fk_entity entity) {
    const fk_status status = fk_linked_set_add(&m->linked, entity.bits);
    return status == FK_OK || status == FK_EXISTS;
}

// Sorts the links and drops the repeats, and makes room to note each as cyclic.
static bool finish_plan(fk_mirror *m) {
    fk_link *links = fk_link_list_data(&m->links);
    size_t count = 0;
    fk_sort(links, fk_link_list_count(&m->links), sizeof *links, compare_links, NULL);
    for (size_t i = 0; i < fk_link_list_count(&m->links); i++) {
        if (count && links[count - 1].child.bits == links[i].child.bits) continue;
        links[count++] = links[i];
        if (!note_linked(m, links[i].child) || !note_linked(m, links[i].parent)) return false;
    }
    (void)fk_link_list_resize(&m->links, count);
    return fk_words32_reserve(&m->client->cyclic, count) == FK_OK;
}

bool fk_plan_links(fk_mirror *m) {
    fk_family_index *index = &m->client->families;
    const fk_words32 *cyclic = &m->client->cyclic;
    size_t additions = 0;
    FK_EACH_ARRIVAL (a, m) {
        if (!plan_own_link(m, a) || !plan_children(m, a)) return false;
        if (!changes_index(a)) continue;
        m->changes_index = true;
        if (a->new_state && a->new_state->parent.bits) additions += 2;
    }
    for (size_t i = 0; i < fk_words32_count(cyclic); i++)
        if (!add_link(m, coming_link(m, *fk_words32_at(cyclic, i)))) return false;
    if (additions &&
        fk_family_index_reserve(index, fk_family_index_count(index) + additions) != FK_OK)
        return false;
    return !m->links.base.block || finish_plan(m);
}

fk_status fk_reserve_links(fk_mirror *m) {
    fk_status status = FK_OK;
    if (!m->links.base.block) return status;
    for (fk_linked_set_iter it = fk_linked_set_iterate(&m->linked);
         status == FK_OK && fk_linked_set_next(&it);)
        status = fk_edit_reserve_family(&m->edit, (fk_entity){*it.key});
    return status;
}

// Merges one parent's sorted links into its children from the back, so that appending is O(1).
static void merge(const fk_mirror *m, const fk_link *first, const fk_link *end) {
    const fk_entity parent = first->parent;
    for (const fk_link *link = first; link < end; link++)
        if (fk_world_parent(m->world, link->child).bits == parent.bits)
            fk_family_leave(m->world, link->child);
    fk_entity next = {0};
    fk_link before = seek_before(m, parent, next), front = {0};
    for (const fk_link *link = end; link-- > first;) {
        while (before.child.bits && compare_places(link, &before) < 0) {
            if (!front.child.bits)
                front = seek(m, parent, fk_world_first_child(m->world, parent), false);
            // What goes before all the others is O(1) too.
            next = compare_places(link, &front) < 0 ? front.child : before.child;
            before = seek_before(m, parent, next);
        }
        if (fk_world_set_parent(m->world, link->child, parent) != FK_OK) {
            (void)fk_words32_push(&m->client->cyclic, (uint32_t)link->child.bits);
            continue;
        }
        if (next.bits) fk_family_move_before(m->world, link->child, next);
        next = link->child;
    }
}

static void update_index(const fk_mirror *m) {
    FK_EACH_ARRIVAL (a, m) {
        const fk_state *now = a->new_state;
        if (changes_index(a))
            fk_family_index_set(&m->client->families, a->slot, now ? (uint32_t)now->parent.bits : 0,
                                now ? now->order : 0);
    }
}

void fk_commit_links(const fk_mirror *m) {
    if (m->changes_index) update_index(m);
    fk_words32_clear(&m->client->cyclic);
    if (!m->links.base.block) return;
    const fk_link *first = fk_link_list_data(&m->links),
                  *end = first + fk_link_list_count(&m->links);
    for (const fk_link *next = first; first < end; first = next) {
        while (next < end && next->parent.bits == first->parent.bits) next++;
        merge(m, first, next);
    }
}
