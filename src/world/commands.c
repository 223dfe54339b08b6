#include "world/entities.h"

typedef enum verb { SPAWN, SPAWN_LOCAL, DESTROY, ADD, REMOVE, SET_OWNER, SET_PARENT } verb;

// A placeholder has no generation, and the place of its spawn, from 1, for a slot.
typedef struct command {
    fk_entity entity; // Of a spawn, what it has made.
    uint64_t operand; // A component, an owner or a parent.
    verb verb;
    bool has_value;
} command;

#define FK_NAME command_list
#define FK_VALUE command
#include <firkin/array.h>

#define FK_NAME value_bytes
#define FK_VALUE uint8_t
#include <firkin/array.h>

struct fk_commands {
    fk_world *world;
    command_list list;
    value_bytes values;
    size_t done, values_done;
};

fk_status fk_commands_create(fk_commands **commands, fk_world *world, fk_allocator allocator) {
    if (!world->is_writable || !allocator.resize) return FK_INVALID;
    fk_commands *made = fk_allocate(allocator, sizeof *made, FK_ALIGNOF(fk_commands));
    if (!made) return FK_NO_MEMORY;
    *made = (fk_commands){.world = world};
    fk_status status = command_list_init(&made->list, allocator, 0);
    if (status == FK_OK) status = value_bytes_init(&made->values, allocator, 0);
    if (status == FK_OK) {
        *commands = made;
        return FK_OK;
    }
    command_list_free(&made->list);
    fk_deallocate(allocator, made, sizeof *made, FK_ALIGNOF(fk_commands));
    return status;
}

void fk_commands_free(fk_commands *commands) {
    if (!commands) return;
    const fk_allocator allocator = commands->list.base.allocator;
    value_bytes_free(&commands->values);
    command_list_free(&commands->list);
    fk_deallocate(allocator, commands, sizeof *commands, FK_ALIGNOF(fk_commands));
}

void fk_commands_clear(fk_commands *commands) {
    command_list_clear(&commands->list);
    value_bytes_clear(&commands->values);
    commands->done = commands->values_done = 0;
}

const fk_world *fk_world_of_commands(const fk_commands *commands) {
    return commands->world;
}

static fk_status push(fk_commands *commands, command next, fk_bytes value) {
    if (commands->done == command_list_count(&commands->list)) fk_commands_clear(commands);
    fk_status status = command_list_push(&commands->list, next);
    if (status != FK_OK || !value.data) return status;
    status = value_bytes_append(&commands->values, value.data, value.size);
    if (status != FK_OK) (void)command_list_pop(&commands->list, NULL);
    return status;
}

static fk_status push_plain(fk_commands *commands, verb what, fk_entity entity, uint64_t operand) {
    return push(commands, (command){entity, operand, what, false}, (fk_bytes){0});
}

static fk_entity push_spawn(fk_commands *commands, verb what) {
    const fk_status status = push_plain(commands, what, (fk_entity){0}, 0);
    return (fk_entity){status == FK_OK ? command_list_count(&commands->list) : 0};
}

fk_entity fk_commands_spawn(fk_commands *commands) {
    return push_spawn(commands, SPAWN);
}

fk_entity fk_commands_spawn_local(fk_commands *commands) {
    return push_spawn(commands, SPAWN_LOCAL);
}

fk_status fk_commands_destroy(fk_commands *commands, fk_entity entity) {
    return push_plain(commands, DESTROY, entity, 0);
}

fk_status fk_commands_add(fk_commands *commands, fk_entity entity, fk_component component,
                          const void *value) {
    const fk_component_options *options = fk_world_describe(commands->world, component);
    if (!options || (value && !options->schema)) return FK_INVALID;
    return push(commands, (command){entity, component.index, ADD, value != NULL},
                (fk_bytes){value, value ? options->schema->size : 0});
}

fk_status fk_commands_remove(fk_commands *commands, fk_entity entity, fk_component component) {
    return push_plain(commands, REMOVE, entity, component.index);
}

fk_status fk_commands_set_owner(fk_commands *commands, fk_entity entity, uint32_t owner) {
    return push_plain(commands, SET_OWNER, entity, owner);
}

fk_status fk_commands_set_parent(fk_commands *commands, fk_entity entity, fk_entity parent) {
    return push_plain(commands, SET_PARENT, entity, parent.bits);
}

fk_entity fk_commands_entity(const fk_commands *commands, fk_entity placeholder) {
    if (placeholder.bits - 1 >= command_list_count(&commands->list)) return placeholder;
    const command *own = command_list_at(&commands->list, (size_t)placeholder.bits - 1);
    return own->verb <= SPAWN_LOCAL ? own->entity : placeholder;
}

static fk_status spawn(fk_world *world, command *next) {
    next->entity = next->verb == SPAWN ? fk_world_spawn(world) : fk_world_spawn_local(world);
    return next->entity.bits ? FK_OK : FK_FULL;
}

static fk_status apply(const fk_commands *commands, command *next) {
    fk_world *world = commands->world;
    const fk_entity entity = fk_commands_entity(commands, next->entity);
    const fk_component component = {(uint32_t)next->operand};
    switch (next->verb) {
    case DESTROY: (void)fk_world_destroy(world, entity); return FK_OK;
    case REMOVE: (void)fk_world_remove(world, entity, component); return FK_OK;
    case SET_OWNER: return fk_world_set_owner(world, entity, (uint32_t)next->operand);
    case SET_PARENT:
        return fk_world_set_parent(world, entity,
                                   fk_commands_entity(commands, (fk_entity){next->operand}));
    case ADD:
        return fk_world_add(
            world, entity, component,
            next->has_value ? value_bytes_data(&commands->values) + commands->values_done : NULL);
    default: return spawn(world, next);
    }
}

fk_status fk_commands_apply(fk_commands *commands) {
    for (; commands->done < command_list_count(&commands->list); commands->done++) {
        command *next = command_list_at(&commands->list, commands->done);
        const fk_status status = apply(commands, next);
        if (status == FK_FULL || status == FK_NO_MEMORY) return status;
        if (next->has_value)
            commands->values_done += commands->world->registry->entries[next->operand].cell_size;
    }
    return FK_OK;
}
