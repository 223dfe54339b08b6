// A tick's work on the nodes: ids, owners, families, rooms and positions.
#include "net/server/capture.h"

#include "base/errors/problem.h"
#include "net/server/sort_slots.h"
#include "world/births.h"
#include "world/entities.h"
#include "world/family.h"

// A slot's changes can put it and two parents on the list.
#define MOST_NOTES 3

static fk_status watch_components(fk_capture *capture) {
    const fk_compiled_protocol *protocol = capture->protocol;
    fk_status status = FK_OK;
    for (uint32_t i = 0; i < protocol->component_count && status == FK_OK; i++)
        status = fk_changes_watch(&capture->changes,
                                  protocol->components[i].is_lists
                                      ? (fk_component){capture->world->registry->lists}
                                      : protocol->components[i].id);
    if (status == FK_OK) status = fk_changes_watch(&capture->changes, (fk_component){0});
    const fk_component position = capture->grid.component;
    if (status != FK_OK || !position.index) return status;
    uint32_t number = 0;
    while (number < protocol->component_count &&
           protocol->components[number].id.index != position.index)
        number++;
    const bool is_sent = number < protocol->component_count;
    capture->grid_cause = fk_cause_of(number + !is_sent);
    return is_sent ? FK_OK : fk_changes_watch(&capture->changes, position);
}

fk_status fk_capture_init(fk_capture *capture, const fk_world *world,
                          const fk_compiled_protocol *protocol, const fk_server_options *options) {
    const fk_allocator allocator = fk_recycler_allocator(protocol->memory);
    *capture = (fk_capture){world, protocol, .tick = options->tick};
    fk_status status = fk_node_pages_init(&capture->nodes, allocator, 0);
    if (status != FK_OK) return status;
    capture->history = (fk_state_history){protocol, .nodes = &capture->nodes};
    status = fk_grid_init(&capture->grid, world, &options->grid, protocol->memory);
    if (status == FK_OK) status = fk_state_builder_init(&capture->whole, protocol);
    if (status == FK_OK) status = fk_state_builder_init(&capture->layer, protocol);
    if (status == FK_OK) status = fk_changes_init(&capture->changes, world, allocator);
    if (status == FK_OK) status = watch_components(capture);
    if (status == FK_OK) status = fk_rooms_init(&capture->rooms, allocator, 0);
    if (status == FK_OK) status = fk_team_map_init(&capture->teams, allocator, 0);
    if (status == FK_OK) status = fk_words16_init(&capture->changes_by_slot, allocator, 0);
    if (status == FK_OK) status = fk_words32_init(&capture->changed, allocator, 0);
    if (status == FK_OK) status = fk_words32_init(&capture->bucket_ends, allocator, 0);
    if (status == FK_OK) status = fk_words32_init(&capture->children, allocator, 0);
    return status == FK_OK ? fk_restructured_list_init(&capture->restructured, allocator, 0)
                           : status;
}

void fk_capture_free(fk_capture *capture) {
    if (!capture->history.nodes) return;
    fk_recycler *memory = capture->protocol->memory;
    fk_states_clear(&capture->history);
    fk_nodes_trim(&capture->nodes, memory, true);
    fk_node_pages_free(&capture->nodes);
    fk_grid_free(&capture->grid);
    fk_recycle(memory, capture->whole.state);
    fk_recycle(memory, capture->layer.state);
    fk_changes_free(&capture->changes);
    fk_rooms_free(&capture->rooms);
    fk_team_map_free(&capture->teams);
    fk_words16_free(&capture->changes_by_slot);
    fk_words32_free(&capture->changed);
    fk_words32_free(&capture->bucket_ends);
    fk_words32_free(&capture->children);
    fk_restructured_list_free(&capture->restructured);
}

// One that lies past the set is new, and so will be a suspect anyway.
void fk_capture_suspect(fk_capture *capture, uint32_t slot) {
    if (slot / 64 < fk_words64_count(&capture->changes.suspects))
        fk_suspect(&capture->changes, slot, FK_ANY_CAUSE);
}

static bool make_room_for_notes(fk_capture *capture) {
    const size_t count = fk_words32_count(&capture->changed);
    return count + MOST_NOTES <= fk_words32_capacity(&capture->changed) ||
           fk_words32_reserve(&capture->changed, 2 * count + 16) == FK_OK;
}

static uint32_t shared_slot_from(const fk_world *world, fk_entity ancestor) {
    while (fk_entity_is_local(ancestor)) ancestor = fk_world_parent(world, ancestor);
    return (uint32_t)ancestor.bits;
}

static uint32_t team_of(const fk_capture *capture, uint32_t owner) {
    return owner == FK_NO_OWNER ? 0 : fk_team_map_get_or(&capture->teams, owner, 0);
}

static fk_capture_job job_for(const fk_capture *capture, uint32_t slot) {
    const fk_entity entity = fk_entity_in_slot(capture->world, slot);
    return (fk_capture_job){slot, entity, .parent = fk_world_parent(capture->world, entity)};
}

static bool set_parent(fk_capture *capture, uint32_t slot, uint32_t parent) {
    const uint32_t old = fk_node_of(&capture->nodes, slot)->parent;
    if (old == parent) return true;
    if (parent && !fk_nodes_reach(&capture->nodes, capture->protocol->memory, parent)) return false;
    if (old) fk_note_change(capture, old, FK_RESTRUCTURED);
    if (parent) fk_note_change(capture, parent, FK_RESTRUCTURED);
    fk_note_change(capture, slot, FK_RESTRUCTURED);
    fk_node_set_parent(&capture->nodes, slot, parent);
    fk_node_to_edit(&capture->nodes, slot)->order = 0;
    return true;
}

static void update_identity(fk_capture *capture, const fk_capture_job *job) {
    fk_node *node = fk_node_to_edit(&capture->nodes, job->slot);
    const fk_world *world = capture->world;
    fk_node now = {(uint32_t)(job->entity.bits >> 32), fk_world_owner(world, job->entity),
                   .birth = fk_world_birth(world, job->entity)};
    now.team = team_of(capture, now.owner);
    now.has_shared_parent = job->parent.bits && !fk_entity_is_local(job->parent);
    fk_rooms_capture(&capture->rooms, job->slot, &now);
    const bool is_same_birth = now.birth == node->birth && now.generation == node->generation;
    const bool is_same_audience = now.owner == node->owner && now.team == node->team;
    if (is_same_birth && is_same_audience && now.room == node->room &&
        now.is_room_in_doubt == node->is_room_in_doubt &&
        now.has_shared_parent == node->has_shared_parent)
        return;
    fk_note_change(capture, job->slot,
                   FK_RESTRUCTURED | (is_same_birth ? 0U : FK_REBORN) |
                       (is_same_audience ? 0U : FK_NEW_AUDIENCE) |
                       (now.generation != node->generation ? FK_REPLACED : 0U));
    fk_page_of(&capture->nodes, job->slot)->users +=
        (uint32_t)(!node->generation - !now.generation);
    if (now.generation != node->generation) node->spawn_tick = (uint32_t)capture->tick;
    if (now.generation != node->generation || !now.has_shared_parent) node->order = 0;
    node->generation = now.generation;
    node->birth = now.birth;
    node->owner = now.owner;
    node->team = now.team;
    node->room = now.room;
    node->is_room_in_doubt = now.is_room_in_doubt;
    node->has_shared_parent = now.has_shared_parent;
}

// A child's position is commonly relative to its parent's, so it follows that one instead.
static bool update_position(fk_capture *capture, const fk_capture_job *job) {
    fk_grid *grid = &capture->grid;
    if (!grid->component.index) return true;
    const fk_node *node = fk_node_of(&capture->nodes, job->slot);
    const void *value = job->slot && !node->parent
                            ? fk_component_bytes(capture->world, job->entity, grid->component).data
                            : NULL;
    if (!value && !node->is_placed) return true;
    if (!value != !node->is_placed) fk_note_change(capture, job->slot, FK_RESTRUCTURED);
    return fk_grid_place(grid, &capture->nodes, job->slot, value,
                         fk_changes_of(capture, job->slot) & FK_RESTRUCTURED);
}

static fk_status finish_slot(fk_capture *capture, const fk_capture_job *job, fk_problem *problem) {
    const fk_status status = fk_capture_states(capture, job, problem);
    // No row of its own shows that a local parent has moved.
    if (status == FK_OK && !fk_entity_is_local(job->parent))
        fk_clear_suspect(&capture->changes, job->slot);
    else
        fk_suspect(&capture->changes, job->slot, FK_ANY_CAUSE);
    return status;
}

// Most suspects have only new values, which leave their nodes and their other pieces as they are.
static fk_status capture_values(fk_capture *capture, uint32_t slot, const fk_state *last,
                                unsigned causes, fk_problem *problem) {
    const fk_capture_job job = {slot, fk_entity_of_state(slot, last), last->parent, last, causes};
    capture->is_complete = make_room_for_notes(capture) &&
                           (!(causes & capture->grid_cause) || update_position(capture, &job));
    return capture->is_complete ? finish_slot(capture, &job, problem) : FK_NO_MEMORY;
}

static bool sort_later(fk_capture *capture, uint32_t slot) {
    fk_capture_suspect(capture, slot);
    fk_node_to_edit(&capture->nodes, slot)->is_unsorted = true;
    return fk_words32_push(&capture->children, slot) == FK_OK;
}

// Siblings form a ring, so none of their own links changes when the first becomes the last.
static bool update_first_in_order(fk_capture *capture, const fk_capture_job *job) {
    fk_node *node = fk_node_to_edit(&capture->nodes, job->slot);
    const uint32_t old = node->first_in_order;
    node->first_in_order =
        node->generation
            ? (uint32_t)fk_shared_relatives(capture->world, job->entity).first_child.bits
            : 0;
    const fk_node *child = fk_node_of(&capture->nodes, old);
    return old == node->first_in_order || !child->has_shared_parent || child->parent != job->slot ||
           *fk_words16_at(&capture->changes.causes, old) == FK_ANY_CAUSE ||
           sort_later(capture, old);
}

static fk_status capture_slot(fk_capture *capture, uint32_t slot, fk_problem *problem) {
    const unsigned causes = *fk_words16_at(&capture->changes.causes, slot);
    const fk_state *last = causes == FK_ANY_CAUSE
                               ? NULL
                               : &fk_present_state(&capture->nodes, slot, FK_PUBLIC_LAYER)->state;
    if (last && !fk_is_layered(capture->protocol, last))
        return capture_values(capture, slot, last, causes, problem);
    fk_suspect(&capture->changes, slot, FK_ANY_CAUSE);
    const fk_capture_job job = job_for(capture, slot);
    capture->is_complete = make_room_for_notes(capture) &&
                           fk_nodes_reach(&capture->nodes, capture->protocol->memory, slot) &&
                           set_parent(capture, slot, shared_slot_from(capture->world, job.parent));
    if (!capture->is_complete) return FK_NO_MEMORY;
    update_identity(capture, &job);
    capture->is_complete = update_position(capture, &job) && update_first_in_order(capture, &job);
    if (!capture->is_complete) return FK_NO_MEMORY;
    if (!fk_node_of(&capture->nodes, slot)->has_shared_parent)
        return finish_slot(capture, &job, problem);
    capture->is_complete = sort_later(capture, slot);
    return capture->is_complete ? FK_OK : FK_NO_MEMORY;
}

// 0 at either end.
static uint32_t sibling_of(const fk_capture *capture, uint32_t slot, bool is_next) {
    const fk_entity entity = fk_entity_in_slot(capture->world, slot);
    const fk_relatives own = fk_shared_relatives(capture->world, entity);
    const fk_entity first = fk_shared_relatives(capture->world, own.parent).first_child;
    if (is_next) return own.next.bits == first.bits ? 0 : (uint32_t)own.next.bits;
    return entity.bits == first.bits ? 0 : (uint32_t)own.previous.bits;
}

// Orders only rise, and only where they must, so that adding a last child changes no other.
static bool sort_siblings(fk_capture *capture, uint32_t slot) {
    const fk_nodes *nodes = &capture->nodes;
    uint32_t previous;
    while ((previous = sibling_of(capture, slot, false)) != 0 &&
           fk_node_of(nodes, previous)->is_unsorted)
        slot = previous;
    for (uint64_t least = fk_node_of(nodes, previous)->order + 1; slot;
         slot = sibling_of(capture, slot, true)) {
        fk_node *node = fk_node_to_edit(nodes, slot);
        if (!node->is_unsorted && node->order >= least) break;
        fk_capture_suspect(capture, slot);
        if (!node->is_unsorted && fk_words32_push(&capture->children, slot) != FK_OK) return false;
        node->is_unsorted = false;
        if (node->order < least) node->order = least;
        least = node->order + 1;
    }
    return true;
}

static fk_status capture_children(fk_capture *capture, fk_status first, fk_problem *problem) {
    for (size_t i = 0; i < fk_words32_count(&capture->children) && capture->is_complete; i++) {
        const uint32_t slot = *fk_words32_at(&capture->children, i);
        if (fk_node_of(&capture->nodes, slot)->is_unsorted)
            capture->is_complete = sort_siblings(capture, slot);
    }
    for (size_t i = 0; i < fk_words32_count(&capture->children) && capture->is_complete; i++) {
        const fk_capture_job job = job_for(capture, *fk_words32_at(&capture->children, i));
        capture->is_complete = make_room_for_notes(capture);
        const fk_status status = capture->is_complete
                                     ? finish_slot(capture, &job, first ? NULL : problem)
                                     : FK_NO_MEMORY;
        if (first == FK_OK) first = status;
    }
    return first;
}

static void suspect_unwatched_changes(fk_capture *capture) {
    for (uint32_t slot = 0; fk_find_living(&capture->nodes, &slot); slot++) {
        const fk_node *node = fk_node_of(&capture->nodes, slot);
        const fk_entity entity = {fk_handle_of(slot, node->generation).bits};
        if (node->birth != fk_world_birth(capture->world, entity) ||
            (capture->checks_all &&
             (node->room || node->is_room_in_doubt || node->team != team_of(capture, node->owner))))
            fk_capture_suspect(capture, slot);
    }
    capture->checks_all = false;
}

// The next word's states, and where those of the one after it are found.
FK_INLINE void prefetch_slots(const fk_capture *capture, const uint64_t *words, uint32_t word,
                              uint32_t count) {
    const fk_node_page *page =
        word + 1 < count ? fk_page_of(&capture->nodes, 64 * (word + 1)) : NULL;
    for (uint64_t bits = page ? words[word + 1] : 0; bits; bits &= bits - 1) {
        fk_prefetch_timed_state(page->states[FK_PUBLIC_LAYER][fk_lowest_bit(bits)]);
        if (!capture->grid_cause) continue;
        FK_PREFETCH(&page->nodes[fk_lowest_bit(bits)].parent);
        FK_PREFETCH(&page->nodes[fk_lowest_bit(bits)].position.axes[2]);
    }
    if (page) fk_changes_prefetch(&capture->changes, word + 1);
    page =
        word + 2 < count && words[word + 2] ? fk_page_of(&capture->nodes, 64 * (word + 2)) : NULL;
    for (size_t slot = 0; page && slot < FK_NODES_IN_A_PAGE; slot += 8)
        FK_PREFETCH(&page->states[FK_PUBLIC_LAYER][slot]);
}

static fk_status capture_suspects(fk_capture *capture, fk_problem *problem) {
    const uint64_t *words = fk_words64_data(&capture->changes.suspects);
    const uint32_t count = (uint32_t)fk_words64_count(&capture->changes.suspects);
    fk_status first = FK_OK;
    fk_words32_clear(&capture->children);
    for (uint32_t word = 0; word < count; word++) {
        if (!words[word]) continue;
        prefetch_slots(capture, words, word, count);
        for (uint64_t bits = words[word]; bits; bits &= bits - 1) {
            const fk_status status =
                capture_slot(capture, 64 * word + fk_lowest_bit(bits), first ? NULL : problem);
            if (!capture->is_complete) return FK_NO_MEMORY;
            if (first == FK_OK) first = status;
        }
    }
    return capture_children(capture, first, problem);
}

static bool list_changes(fk_capture *capture) {
    const size_t count = fk_words32_count(&capture->changed);
    uint32_t *slots = fk_words32_data(&capture->changed);
    fk_sort_slots(slots, count, capture->changed.base.allocator);
    fk_restructured_list_clear(&capture->restructured);
    fk_words32_clear(&capture->bucket_ends);
    for (size_t i = 0; i < count; i++) {
        if ((i + 1 == count || (slots[i] ^ slots[i + 1]) >> FK_BUCKET_BITS) &&
            fk_words32_push(&capture->bucket_ends, (uint32_t)i + 1) != FK_OK)
            return false;
        if (!(fk_changes_of(capture, slots[i]) & FK_RESTRUCTURED)) continue;
        const fk_node *node = fk_node_of(&capture->nodes, slots[i]);
        const fk_restructured entry = {slots[i], node->owner, node->room, node->is_placed,
                                       node->parent != 0};
        if (node->generation && fk_restructured_list_push(&capture->restructured, entry) != FK_OK)
            return false;
    }
    return true;
}

static void forget_changes(fk_capture *capture) {
    for (fk_words32_iter it = fk_words32_iterate(&capture->changed); fk_words32_next(&it);)
        *fk_words16_at(&capture->changes_by_slot, *it.value) = 0;
    if (capture->tick % FK_TRIM_TICKS == 0) {
        fk_nodes_trim(&capture->nodes, capture->protocol->memory, false);
        fk_trim_list(&capture->changed.base);
        fk_trim_list(&capture->children.base);
        fk_trim_list(&capture->restructured.base);
        fk_trim_list(&capture->rooms.base);
        fk_trim_list(&capture->grid.busy_cells.base);
        fk_trim_list(&capture->grid.cells.base);
    }
    fk_words32_clear(&capture->changed);
}

fk_status fk_capture_tick(fk_capture *capture, fk_problem *problem) {
    capture->tick++;
    if (capture->is_complete) forget_changes(capture);
    fk_grid_clear_moves(&capture->grid);
    capture->is_complete =
        fk_changes_prepare(&capture->changes) == FK_OK &&
        fk_words16_resize(&capture->changes_by_slot,
                          64 * fk_words64_count(&capture->changes.suspects)) == FK_OK;
    if (!capture->is_complete) return fk_explain(problem, FK_NO_MEMORY);
    fk_changes_find(&capture->changes, fk_captured_container_differs, capture);
    if (capture->changes.has_renewals || capture->checks_all) suspect_unwatched_changes(capture);
    const fk_status status = capture_suspects(capture, problem);
    capture->is_complete = capture->is_complete && list_changes(capture);
    return capture->is_complete ? status : fk_explain(problem, FK_NO_MEMORY);
}
