// Runs the excerpts of docs/rollback.md.
#include "game.h"

#include "rollback/1.h"

typedef struct position {
    uint32_t x;
} position;
static const fk_field position_fields[] = {FK_FIELD_U32(position, x)};
FK_SCHEMA(position, position_fields);
FK_COMPONENT(position);

static fk_component position_id;

// The speed lives outside the world, and rises: a bug for the sync test to find.
static void step(void *speed, fk_world *world, uint64_t tick) {
    (void)tick;
    position_data(world, position_id)->x += ++*(uint32_t *)speed;
}

int main(void) {
    uint32_t speed = 0;
    void *game = &speed;
    fk_world *world = new_world();
    position_id = register_struct(world, &position_schema);
    const fk_entity victim = fk_world_spawn(world);
    assert_ok(position_add_to(world, victim, position_id, (position){10}));

    const uint64_t tick = 41, late = 41, shot_tick = 41;
#include "rollback/1.inc"
    assert_int_equal(position_data(world, position_id)->x, 12);

#include "rollback/2.inc"
    assert_true(target);
    assert_int_equal(target->x, 10);

    const fk_allocator scratch = fk_heap();
    fk_string report;
    assert_ok(fk_string_init(&report, fk_heap(), 0));
#include "rollback/3.inc"
    assert_string_equal(fk_string_c_str(&report), "tick 42: 1v1.position.x: 15 != 16");
}
