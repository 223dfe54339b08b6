// Keeps the server's last worlds, and blends two of them as an interpolator would.
#include "net/server/server.h"
#include "play/blend.h"
#include "play/offset.h"
#include "play/rewinder.h"
#include "world/storage.h"

#include <firkin/history.h>

#define MOST_SECONDS 10

struct fk_rewinder {
    fk_server *server;
    fk_played_components components;
    fk_history *history;
    uint64_t origin; // A history's ticks cannot wrap, so they count from here.
    uint64_t most_ticks;
    fk_world *blended;
    fk_moment moment; // Of that world, unless the fraction is 0.
};

fk_status fk_rewinder_create(fk_rewinder **rewinder, fk_server *server, double seconds) {
    if (!(seconds > 0)) return FK_INVALID;
    if (seconds > MOST_SECONDS) return FK_TOO_LARGE;
    fk_rewinder *made = fk_recycler_take_zeroed(&server->memory, sizeof *made);
    if (!made) return FK_NO_MEMORY;
    fk_world *world = (fk_world *)server->capture.world;
    made->server = server;
    made->origin = fk_server_current_tick(server);
    made->most_ticks =
        (uint64_t)fk_floor(fk_ticks_in(seconds, server->protocol.declared.tick_rate));
    fk_status status = fk_played_components_init(&made->components, &server->protocol, world);
    if (status == FK_OK)
        status = fk_world_create_like(&made->blended, world, server->memory.source);
    // The present tick, and one before the oldest for telling a teleport.
    if (status == FK_OK)
        status = (fk_history_create)(&made->history, world, server->memory.source,
                                     (size_t)made->most_ticks + 2);
    if (status == FK_OK)
        *rewinder = made;
    else
        fk_rewinder_free(made);
    return status;
}

void fk_rewinder_free(fk_rewinder *rewinder) {
    if (!rewinder) return;
    fk_history_free(rewinder->history);
    fk_world_free(rewinder->blended);
    fk_played_components_free(&rewinder->components);
    fk_recycle(&rewinder->server->memory, rewinder);
}

fk_status fk_rewinder_record(fk_rewinder *rewinder) {
    rewinder->moment.fraction = 0;
    return fk_history_record(rewinder->history,
                             fk_server_current_tick(rewinder->server) - rewinder->origin);
}

static void blend_component(fk_rewinder *rewinder, const fk_world *const worlds[FK_BLEND_STATES],
                            uint32_t index) {
    fk_world *blended = rewinder->blended;
    for (size_t row = 0; row < fk_storage_count(blended, index); row++) {
        const fk_entity entity = fk_storage_entity(blended, index, row);
        fk_blend blend = {.ticks = {1, 1, 1}};
        for (size_t i = 0; i < FK_BLEND_STATES; i++)
            blend.states[i] =
                worlds[i] ? fk_world_get(worlds[i], entity, (fk_component){index}) : NULL;
        fk_add_motion(fk_played(&rewinder->components, index), &blend, rewinder->moment.fraction,
                      fk_storage_edit_cell(blended, index, row));
    }
}

static const fk_world *world_at(fk_rewinder *rewinder, fk_moment moment) {
    const fk_world *worlds[FK_BLEND_STATES];
    for (size_t i = 0; i < FK_BLEND_STATES; i++)
        worlds[i] =
            fk_history_world(rewinder->history, moment.tick - rewinder->origin + i - FK_FROM);
    if (!worlds[FK_FROM]) return rewinder->server->capture.world;
    if (moment.fraction == 0 || !worlds[FK_TO]) return worlds[FK_FROM];
    if (moment.tick == rewinder->moment.tick && moment.fraction == rewinder->moment.fraction)
        return rewinder->blended;
    if (fk_world_restore(rewinder->blended, fk_world_bytes(worlds[FK_FROM])) != FK_OK)
        return worlds[FK_FROM];
    rewinder->moment = moment;
    for (uint32_t index = 1; index < rewinder->components.count; index++)
        if (fk_played(&rewinder->components, index)->has_floats)
            blend_component(rewinder, worlds, index);
    return rewinder->blended;
}

const fk_world *fk_rewinder_world(fk_rewinder *rewinder, fk_peer peer) {
    const fk_input_info input = fk_server_input_info(rewinder->server, peer);
    const size_t count = fk_history_count(rewinder->history);
    if (!input.has_seen || count == 0) return rewinder->server->capture.world;
    const uint64_t newest = rewinder->origin + fk_history_tick_at(rewinder->history, 0),
                   oldest =
                       rewinder->origin +
                       fk_history_tick_at(rewinder->history,
                                          fk_min_size(count - 1, (size_t)rewinder->most_ticks));
    if (fk_is_before(input.seen.tick, oldest)) return world_at(rewinder, (fk_moment){oldest, 0});
    return world_at(rewinder,
                    fk_is_before(input.seen.tick, newest) ? input.seen : (fk_moment){newest, 0});
}

const fk_world *fk_rewinder_with_present(fk_rewinder *rewinder, const fk_world *past,
                                         const fk_entity *entities, size_t count) {
    const fk_world *present = rewinder->server->capture.world;
    if (past == present || count == 0) return past;
    rewinder->moment.fraction = 0;
    if (past != rewinder->blended &&
        fk_world_restore(rewinder->blended, fk_world_bytes(past)) != FK_OK)
        return past;
    (void)fk_world_copy_entities(rewinder->blended, present, entities, count);
    return rewinder->blended;
}
