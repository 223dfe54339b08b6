// What both sides make of a game's rules.
#ifndef FK_PLAY_RULES_H
#define FK_PLAY_RULES_H

#include <firkin/play.h>

/// Answers a step's questions about an owner. It is the first member of what does that.
typedef struct fk_tick_source {
    const void *(*input)(const struct fk_tick_source *source, uint32_t owner);
    const fk_world *(*seen)(const struct fk_tick_source *source, uint32_t owner);
} fk_tick_source;

/// FK_INVALID if they name a component that is not sent.
fk_status fk_check_rules(const fk_rules *rules, const fk_world *world);

/// Whether that player's client predicts the entity.
bool fk_is_predicted_by(const fk_rules *rules, const fk_world *world, fk_entity entity,
                        uint32_t player);

#endif
