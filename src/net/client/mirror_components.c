// Writes the components of arrivals to the world, with the lists that they name.
#include "net/client/mirror.h"
#include "net/state/sent_lists.h"
#include "world/lists.h"
#include "world/shrink.h"

// The store that an entity is to have.
typedef struct fk_coming_store {
    struct fk_coming_store *next;
    const fk_arrival *arrival;
    fk_container store;
} fk_coming_store;

static fk_piece_pairs pairs_of(const fk_arrival *arrival) {
    const bool stays = fk_is_same_entity(arrival->old_state, arrival->new_state);
    return fk_pairs_of(stays ? arrival->old_state : NULL, arrival->new_state);
}

static fk_component component_of(const fk_mirror *m, uint32_t component) {
    return m->client->protocol.components[component].id;
}

static bool is_lists(const fk_mirror *m, uint32_t component) {
    return m->client->protocol.components[component].is_lists;
}

static bool is_written(const fk_mirror *m, const fk_arrival *arrival, const fk_piece_pairs *at) {
    return at->new_piece && !is_lists(m, at->component) &&
           (fk_overwrites_all(m, arrival) || !fk_pieces_same(at->old_piece, at->new_piece) ||
            !fk_world_has(m->world, fk_arriving_entity(arrival), component_of(m, at->component)));
}

static fk_bytes block_of(const fk_piece *piece) {
    return piece->is_container ? fk_snapshot_block(*fk_piece_snapshot(piece)) : (fk_bytes){0};
}

static fk_status reserve_scratch(fk_mirror *m, size_t size) {
    if (size <= m->scratch_size) return FK_OK;
    size = fk_max_size(size, 2 * m->scratch_size);
    void *larger = fk_workspace_take(m->memory, size, FK_MAX_ALIGN);
    if (!larger) return fk_recycler_cause(&m->client->memory, FK_NO_MEMORY);
    m->scratch = larger;
    m->scratch_size = size;
    return FK_OK;
}

// A snapshot may have more capacity than the server's container, and so not fit where that did.
static bool is_shrunk(const fk_mirror *m, const fk_piece *piece) {
    if (!m->client->shrinks_containers || !piece->is_container) return false;
    const fk_type *type = m->client->protocol.components[piece->component].options->type;
    const fk_header planned = fk_smallest_plan(type, block_of(piece).data, m->fixes_containers);
    return fk_block_size(type, &planned) < block_of(piece).size;
}

// It lasts until the scratch is next used.
static fk_bytes block_to_write(const fk_mirror *m, const fk_piece *piece) {
    const fk_bytes block = block_of(piece);
    if (!is_shrunk(m, piece)) return block;
    return fk_shrink_block(m->client->protocol.components[piece->component].options->type,
                           memcpy(m->scratch, block.data, block.size), m->fixes_containers);
}

// No data unless the piece is to be written, and may name lists. It lasts until the next call.
static fk_bytes value_with_lists(const fk_mirror *m, const fk_arrival *arrival,
                                 const fk_piece_pairs *at) {
    const fk_sent_component *sent = &m->client->protocol.components[at->component];
    if (!fk_has_lists(m->world, sent->id.index) || !is_written(m, arrival, at))
        return (fk_bytes){0};
    if (at->new_piece->is_container) return block_of(at->new_piece);
    fk_image_show(&sent->shape, fk_piece_data(at->new_piece), memset(m->scratch, 0, sent->size));
    return (fk_bytes){m->scratch, sent->size};
}

static bool lacks_lists(const fk_mirror *m, const fk_arrival *arrival) {
    const fk_entity entity = fk_arriving_entity(arrival);
    for (fk_piece_pairs at = pairs_of(arrival); fk_pairs_next(&at);) {
        const fk_bytes value = value_with_lists(m, arrival, &at);
        if (value.data && fk_missing_list(m->client->protocol.components[at.component].options,
                                          value, true, fk_store_of(m->world, entity)))
            return true;
    }
    return false;
}

// What the entity is to have of any component, with the game's own fields. It lasts until the
// scratch is next used.
static fk_bytes coming_value(const fk_mirror *m, const fk_arrival *arrival, uint32_t index) {
    const fk_bytes now =
        fk_component_bytes(m->world, fk_arriving_entity(arrival), (fk_component){index});
    for (fk_piece_pairs at = pairs_of(arrival); fk_pairs_next(&at);) {
        const fk_sent_component *sent = &m->client->protocol.components[at.component];
        if (sent->is_lists || sent->id.index != index) continue;
        if (!at.new_piece) return (fk_bytes){0};
        const fk_bytes written = value_with_lists(m, arrival, &at);
        if (!written.data) break;
        if (at.new_piece->is_container || !now.data) return written;
        fk_image_show(&sent->shape, fk_piece_data(at.new_piece),
                      memcpy(m->scratch, now.data, now.size));
        return written;
    }
    return now;
}

// It has just the lists that the entity's values will name, of which some are the game's own.
static fk_status make_store(const fk_mirror *m, const fk_arrival *arrival, fk_container *store) {
    const fk_header *old = fk_store_of(m->world, fk_arriving_entity(arrival));
    fk_container live;
    fk_status status = fk_store_init(&live, fk_workspace_allocator(m->memory), 0, 0);
    for (uint32_t index = 1; old && index < m->world->registry->count && status == FK_OK; index++) {
        if (!fk_has_lists(m->world, index)) continue;
        const fk_bytes value = coming_value(m, arrival, index);
        if (value.data)
            status = fk_collect_lists_of_value(&live, fk_options_of(m->world, index), value, old);
    }
    for (fk_piece_pairs at = pairs_of(arrival); status == FK_OK && fk_pairs_next(&at);) {
        const fk_bytes value = value_with_lists(m, arrival, &at);
        if (!value.data) continue;
        fk_pieces rest = at.new_pieces;
        const fk_piece *packed = fk_pieces_take(&rest, at.component + 1);
        status = fk_unpack_lists(&live, m->client->protocol.components[at.component].options, value,
                                 packed ? block_of(packed).data : NULL, m->memory);
    }
    if (status != FK_OK) return status;
    return fk_store_copy(store, fk_workspace_allocator(m->memory), live.block, 0, 0);
}

fk_status fk_plan_lists(fk_mirror *m) {
    if (!m->world->registry->lists) return FK_OK;
    const fk_compiled_protocol *protocol = &m->client->protocol;
    fk_status status = FK_OK;
    for (uint32_t i = 0; i < protocol->component_count && status == FK_OK; i++)
        if (fk_has_lists(m->world, component_of(m, i).index))
            status = reserve_scratch(m, protocol->components[i].size);
    fk_coming_store **end = &m->stores;
    FK_EACH_ARRIVAL (a, m) {
        if (status != FK_OK || !lacks_lists(m, a)) continue;
        fk_coming_store *made =
            fk_workspace_take(m->memory, sizeof *made, FK_ALIGNOF(fk_coming_store));
        if (!made) return FK_NO_MEMORY;
        *made = (fk_coming_store){.arrival = a};
        *end = made;
        end = &made->next;
        status = make_store(m, a, &made->store);
    }
    return status;
}

static fk_status reserve_piece(fk_mirror *m, fk_entity entity, const fk_piece *piece) {
    const fk_status status = is_shrunk(m, piece) ? reserve_scratch(m, block_of(piece).size) : FK_OK;
    if (status != FK_OK) return status;
    return fk_edit_reserve_component(&m->edit, entity, component_of(m, piece->component),
                                     block_to_write(m, piece));
}

fk_status fk_reserve_components(fk_mirror *m) {
    const fk_coming_store *coming = m->stores;
    FK_EACH_ARRIVAL (a, m) {
        const fk_entity entity = fk_arriving_entity(a);
        fk_status status = FK_OK;
        for (fk_piece_pairs at = pairs_of(a); status == FK_OK && fk_pairs_next(&at);)
            // A struct or a tag needs a row only where it is missing, and then it is written.
            if (at.new_piece && (!at.new_piece->is_container || is_written(m, a, &at)))
                status = reserve_piece(m, entity, at.new_piece);
        if (status == FK_OK && coming && coming->arrival == a) {
            status = fk_edit_reserve_component(&m->edit, entity,
                                               (fk_component){m->world->registry->lists},
                                               fk_container_bytes(&coming->store));
            coming = coming->next;
        }
        if (status != FK_OK) return status;
    }
    return FK_OK;
}

// Not by fk_world_remove(), which might free a store that is about to be overwritten.
static void remove_component(const fk_mirror *m, fk_entity entity, uint32_t component) {
    if (!is_lists(m, component))
        (void)fk_storage_remove(m->world, component_of(m, component).index, entity);
}

// Those that the game has added, or that the singleton has had since its registration.
static void remove_other_components(const fk_mirror *m, const fk_arrival *arrival) {
    if (!fk_overwrites_all(m, arrival) &&
        (arrival->slot != 0 || !arrival->old_state == !arrival->new_state))
        return;
    const fk_entity holder = fk_entity_in_slot(m->world, arrival->slot);
    fk_pieces pieces = fk_pieces_of(arrival->new_state);
    for (uint32_t component = 0; component < m->client->protocol.component_count; component++)
        if (!fk_pieces_take(&pieces, component)) remove_component(m, holder, component);
}

void fk_release_components(const fk_mirror *m) {
    FK_EACH_ARRIVAL (a, m) {
        remove_other_components(m, a);
        for (fk_piece_pairs at = pairs_of(a); fk_pairs_next(&at);)
            if (!at.new_piece || (at.new_piece->is_container && is_written(m, a, &at)))
                remove_component(m, fk_arriving_entity(a), at.component);
    }
    for (const fk_coming_store *coming = m->stores; coming; coming = coming->next)
        (void)fk_storage_remove(m->world, m->world->registry->lists,
                                fk_arriving_entity(coming->arrival));
}

static void commit_piece(fk_mirror *m, fk_entity entity, const fk_piece *piece) {
    const fk_sent_component *sent = &m->client->protocol.components[piece->component];
    if (piece->is_container) {
        fk_edit_put_container(&m->edit, entity, sent->id, block_to_write(m, piece));
        return;
    }
    void *value = fk_world_edit(m->world, entity, sent->id);
    if (!value) {
        value = fk_edit_put(&m->edit, entity, sent->id);
        if (!sent->options->schema) return;
        fk_schema_write_defaults(sent->options->schema, value);
    }
    fk_image_show(&sent->shape, fk_piece_data(piece), value);
}

void fk_commit_components(fk_mirror *m, const fk_arrival *arrival) {
    const fk_entity entity = fk_arriving_entity(arrival);
    remove_other_components(m, arrival);
    for (fk_piece_pairs at = pairs_of(arrival); fk_pairs_next(&at);) {
        if (!at.new_piece) remove_component(m, entity, at.component);
        if (is_written(m, arrival, &at)) commit_piece(m, entity, at.new_piece);
    }
    if (m->stores && m->stores->arrival == arrival) {
        fk_edit_put_container(&m->edit, entity, (fk_component){m->world->registry->lists},
                              fk_container_bytes(&m->stores->store));
        m->stores = m->stores->next;
    }
    if (m->world->registry->lists)
        fk_release_idle_store(m->world, arrival->slot ? entity : fk_singleton());
}
