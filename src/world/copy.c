// Copies chosen entities between worlds. All the room is taken first, and then nothing can fail.
#include "world/births.h"
#include "world/family.h"
#include "world/layout.h"

// What a block holds from its allocation until it is filled. No block is smaller.
typedef struct spare {
    uint32_t next;
    uint32_t index; // Of the component in `to`.
    uint32_t source;
    fk_entity entity;
} spare;

typedef struct copier {
    fk_world *to;
    const fk_world *from;
    const fk_entity *entities, *end;
    uint32_t spares;
    bool destroys;
} copier;

static spare take_spare(copier *c, uint32_t *offset) {
    spare taken;
    *offset = c->spares;
    memcpy(&taken, fk_world_block(c->to, *offset), sizeof taken);
    c->spares = taken.next;
    return taken;
}

static bool is_copied(const copier *c, fk_entity entity) {
    return fk_world_is_alive(c->from, entity);
}

// The entity of `to` that has to go on account of this one, or null.
static fk_entity doomed_by(const copier *c, fk_entity entity) {
    if (!is_copied(c, entity)) return fk_world_is_alive(c->to, entity) ? entity : (fk_entity){0};
    fk_entity holder = fk_entity_in_slot(c->to, (uint32_t)entity.bits);
    return holder.bits == entity.bits ? (fk_entity){0} : holder;
}

static fk_status prepare_entities(copier *c) {
    size_t spawns = 0, relatives = 0;
    fk_status status = FK_OK;
    for (const fk_entity *e = c->entities; e < c->end && status == FK_OK; e++) {
        c->destroys |= doomed_by(c, *e).bits != 0;
        if (!is_copied(c, *e)) continue;
        if (!fk_world_is_alive(c->to, *e)) status = fk_world_make_room_for(c->to, *e, ++spawns);
        const fk_entity pair[] = {*e, fk_world_parent(c->from, *e)};
        for (size_t i = 0; i < 2 && pair[1].bits && status == FK_OK; i++)
            status = fk_storage_make_room(c->to, FK_FAMILIES, pair[i],
                                          relatives += !fk_family_of(c->to, pair[i]));
    }
    return status;
}

static bool fits_in_place(const copier *c, uint32_t index, fk_entity entity, fk_bytes wanted) {
    return fk_storage_block_is_like(c->to, index, fk_storage_row(c->to, index, entity), wanted);
}

static fk_status prepare_component(copier *c, uint32_t index, uint32_t source) {
    const fk_component_options *options = fk_options_of(c->to, index);

    size_t additions = 0;
    for (const fk_entity *e = c->entities; e < c->end; e++) {
        const uint32_t row = fk_storage_row(c->from, source, *e);
        if (row == FK_NO_INDEX) continue;
        additions += fk_storage_row(c->to, index, *e) == FK_NO_INDEX;
        fk_status status = fk_storage_make_room(c->to, index, *e, additions);
        if (status != FK_OK) return status;
        if (!options->type) continue;
        fk_bytes block = fk_storage_block(c->from, source, row);
        if (fits_in_place(c, index, *e, block)) continue;
        void *room = fk_allocate(fk_world_allocator(c->to), block.size, fk_block_align(block.data));
        if (!room) return c->to->front.host.refusal;
        memcpy(room, &(spare){c->spares, index, fk_world_offset(c->from, block.data), *e},
               sizeof(spare));
        c->spares = fk_world_offset(c->to, room);
    }
    return FK_OK;
}

// Those that are copied leave their parents first, so that no destruction takes them along.
static void commit_entities(const copier *c) {
    const uint64_t last_birth = c->to->last_birth;
    for (const fk_entity *e = c->entities; e < c->end; e++)
        if (is_copied(c, *e) &&
            (c->destroys || fk_world_parent(c->to, *e).bits != fk_world_parent(c->from, *e).bits))
            fk_family_leave(c->to, *e);
    for (const fk_entity *e = c->entities; e < c->end && c->destroys; e++)
        (void)fk_world_destroy(c->to, doomed_by(c, *e));
    for (const fk_entity *e = c->entities; e < c->end; e++) {
        if (!is_copied(c, *e)) continue;
        if (!fk_world_is_alive(c->to, *e))
            fk_world_adopt(c->to, *e);
        else if (!fk_is_spawned_after(fk_world_birth(c->to, *e), last_birth))
            fk_renew_birth(c->to, c->from, *e);
        (void)fk_world_set_owner(c->to, *e, fk_world_owner(c->from, *e));
    }
    for (const fk_entity *e = c->entities; e < c->end; e++)
        if (is_copied(c, *e)) (void)fk_world_set_parent(c->to, *e, fk_world_parent(c->from, *e));
}

// Sets `*is_new`, and then the cell is not written.
static void *cell_for(fk_world *world, uint32_t index, fk_entity entity, bool *is_new) {
    uint32_t row = fk_storage_row(world, index, entity);
    *is_new = row == FK_NO_INDEX;
    return fk_storage_cell(world, index, *is_new ? fk_storage_insert(world, index, entity) : row);
}

static void commit_component(const copier *c, uint32_t index, uint32_t source) {
    const fk_registration *known = &c->to->registry->entries[index];
    for (const fk_entity *e = c->entities; e < c->end; e++) {
        const uint32_t row = fk_storage_row(c->from, source, *e);
        if (row == FK_NO_INDEX) {
            (void)fk_storage_remove(c->to, index, *e);
            continue;
        }
        bool is_new;
        void *cell = cell_for(c->to, index, *e, &is_new);
        if (!known->options.type) {
            memcpy(cell, fk_storage_cell(c->from, source, row), known->cell_size);
            continue;
        }
        fk_bytes block = fk_storage_block(c->from, source, row);
        uint32_t *offset = cell;
        if (is_new) *offset = 0; // Until its spare comes.
        if (*offset && fits_in_place(c, index, *e, block))
            memcpy(fk_world_block(c->to, *offset), block.data, block.size);
    }
}

static void commit_spare(copier *c) {
    uint32_t offset;
    const spare own = take_spare(c, &offset);
    fk_bytes block = fk_bytes_of_block(fk_options_of(c->to, own.index)->type,
                                       fk_world_block(c->from, own.source));
    memcpy(fk_world_block(c->to, offset), block.data, block.size);
    uint32_t *cell = fk_world_find_block(&c->to->front.host, own.entity, own.index);
    if (*cell) fk_tlsf_free(&c->to->tlsf, *cell);
    *cell = offset;
}

fk_status fk_world_copy_entities(fk_world *to, const fk_world *from, const fk_entity *entities,
                                 size_t count) {
    if (!to->is_writable || (count && !entities)) return FK_INVALID;
    if (to == from || count == 0) return FK_OK;
    // A list in one of its own components could move or be overwritten meanwhile.
    if ((uintptr_t)entities - (uintptr_t)to->front.host.base < fk_world_used(to)) return FK_INVALID;
    for (uint32_t index = 1, source; index < to->registry->count; index++)
        if ((source = fk_namesake(from, to, index)) != 0 &&
            !fk_layouts_match(fk_options_of(from, source), fk_options_of(to, index)))
            return FK_MISMATCH;
    copier c = {to, from, entities, entities + count, 0, false};
    fk_status status = prepare_entities(&c);
    for (uint32_t index = 1, source; index < to->registry->count && status == FK_OK; index++)
        if ((source = fk_namesake(from, to, index)) != 0)
            status = prepare_component(&c, index, source);
    if (status != FK_OK) {
        for (uint32_t offset; c.spares; fk_tlsf_free(&to->tlsf, offset))
            (void)take_spare(&c, &offset);
        fk_world_trim(to);
        return status;
    }

    commit_entities(&c);
    for (uint32_t index = 1, source; index < to->registry->count; index++)
        if ((source = fk_namesake(from, to, index)) != 0) commit_component(&c, index, source);
    while (c.spares) commit_spare(&c);
    return FK_OK;
}
