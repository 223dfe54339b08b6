// Runs the excerpts of docs/saves.md.
#include "game.h"

#include "saves/1.h"

#include "saves/2.h"

FK_STRUCT(position, (float, x));
FK_COMPONENT(position);

#include "saves/4.h"
#include "saves/5.h"
#include "saves/6.h"

#define FK_NAME items
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

int main(void) {
    fk_world *world = new_world();
    const fk_component stats_id = register_struct(world, &stats_schema);
    assert_ok(fk_world_add(world, fk_world_spawn(world), stats_id, NULL));
#include "saves/1.inc"
    assert_int_equal(((const stats *)fk_world_data(world, stats_id))->mana, 50);

#include "saves/3.inc"
    fk_world *later = NULL;
    assert_ok(fk_world_create(&later, &options));
    assert_int_equal(fk_world_load_file(later, "slot1.save", fk_heap(), NULL), FK_MISMATCH);

    const fk_component position_id = register_struct(world, &position_schema);
    assert_ok(position_add_to(world, fk_singleton(), position_id, (position){2}));
    fk_save *save;
#include "saves/6.inc"
    assert_int_equal(shown.seconds_played, 5400);
    assert_int_equal(game_version, 0);

#include "saves/4.inc"
#include "saves/5.inc"
    versioned.reporter = reporting.reporter;
    assert_ok(fk_world_create(&later, &versioned));
    register_struct(later, &stats_schema);
    register_struct(later, &position_schema);
    assert_ok(fk_world_load_file(later, "slot2.save", fk_heap(), NULL));
    assert_true(position_on(later, fk_singleton(), position_id)->x == 200);
    assert_int_equal(remove("slot2.save"), 0);

    items all, table;
    assert_ok(items_init(&all, fk_heap(), 0) || items_put(&all, 7, 70));
#include "saves/7.inc"
    assert_int_equal(items_get_or(&table, 7, 0), 70);
    assert_int_equal(remove("slot1.save"), 0);
    assert_int_equal(remove("tables.bin"), 0);
}
