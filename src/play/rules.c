#include "play/rules.h"

static bool is_null_or_sent(const fk_world *world, fk_component component) {
    const fk_component_options *options = fk_world_describe(world, component);
    return !component.index || (options && options->send != FK_SEND_NOBODY);
}

fk_status fk_check_rules(const fk_rules *rules, const fk_world *world) {
    return rules && is_null_or_sent(world, rules->also_predicted) &&
                   is_null_or_sent(world, rules->never_predicted)
               ? FK_OK
               : FK_INVALID;
}

bool fk_is_predicted_by(const fk_rules *rules, const fk_world *world, fk_entity entity,
                        uint32_t player) {
    const bool is_own = player != FK_NO_OWNER && fk_world_owner(world, entity) == player;
    return (is_own || fk_world_has(world, entity, rules->also_predicted)) &&
           !fk_world_has(world, entity, rules->never_predicted);
}

const void *fk_tick_input(const fk_tick *tick, fk_entity entity) {
    return tick->source->input(tick->source, fk_world_owner(tick->world, entity));
}

const fk_world *fk_tick_seen(const fk_tick *tick, fk_entity entity) {
    return tick->source->seen(tick->source, fk_world_owner(tick->world, entity));
}
