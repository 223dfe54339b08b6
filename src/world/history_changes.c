// Visits what differs between a past tick and the present, among the rows that have marks.
#include "world/history.h"
#include "world/storage.h"

fk_status fk_history_changes(fk_change *change, const fk_history *history, uint64_t tick,
                             fk_component component) {
    *change = (fk_change){.world = NULL};
    const size_t place = fk_place_of_tick(history, tick);
    if (!fk_is_registered(history->world, component)) return FK_INVALID;
    if (place == history->count) return FK_NOT_FOUND;
    const fk_world *past = fk_history_world(history, tick);
    if (!past) return FK_NO_MEMORY;
    *change = (fk_change){.past = past,
                          .world = history->world,
                          .component = component,
                          .epoch = fk_snapshot_at(history, place)->epoch};
    if (fk_end_epoch(history->world->tlsf.marks) - change->epoch > INT32_MAX / 2) change->epoch = 0;
    return FK_OK;
}

// Moves on to the next row of that world which may differ in the other.
static bool next_row(fk_change *change, const fk_world *side) {
    const uint32_t index = change->component.index, count = fk_storage_count(side, index);
    if (change->row < fk_min_size(change->end_row, count)) return true;
    if (change->row >= count) return false;
    const size_t cell_size = side->registry->entries[index].cell_size;
    const bool goes_by_cells = side == change->world && cell_size;
    // With the epochs to come, since an edit during the visit replaces its line's mark.
    fk_epochs epochs =
        fk_epochs_between(change->world->tlsf.marks, change->epoch, change->epoch + INT32_MAX);
    if (goes_by_cells) epochs = fk_epochs_of_values(side, index, epochs);
    const void *array =
        goes_by_cells ? fk_storage_cell(side, index, 0) : fk_storage_slots(side, index);
    const fk_range rows =
        fk_next_marked_rows(epochs, fk_world_offset(side, array),
                            goes_by_cells ? cell_size : sizeof(uint32_t), change->row, count);
    change->row = (uint32_t)rows.start;
    change->end_row = (uint32_t)rows.end;
    return rows.start < rows.end;
}

bool fk_change_next(fk_change *change) {
    const fk_world *past = change->past, *world = change->world;
    const uint32_t index = change->component.index;
    if (!world) return false;
    while (change->kind <= FK_CHANGE_REMOVED && next_row(change, past)) {
        change->entity = fk_storage_entity(past, index, change->row++);
        change->kind = FK_CHANGE_REMOVED;
        if (!fk_world_has(world, change->entity, change->component)) return true;
    }
    if (change->kind <= FK_CHANGE_REMOVED) change->row = change->end_row = 0;
    change->kind = FK_CHANGE_EDITED;
    while (next_row(change, world)) {
        const fk_bytes now = fk_storage_value(world, index, change->row);
        change->entity = fk_storage_entity(world, index, change->row++);
        const fk_bytes then = fk_component_bytes(past, change->entity, change->component);
        if (!then.data) change->kind = FK_CHANGE_ADDED;
        if (!then.data || then.size != now.size || memcmp(then.data, now.data, now.size) != 0)
            return true;
    }
    return false;
}
