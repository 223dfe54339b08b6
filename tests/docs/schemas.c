// Runs the excerpts of docs/schemas.md.
#include "game.h"

typedef struct player {
    uint16_t ammo;
    uint8_t path_count;
    float health;
    vec3 position, path[4];
    fk_string32 password;
} player;

#include "schemas/1.h"

int main(void) {
#include "schemas/2.inc"
    assert_ok(fk_schema_check(&player_schema, &problem));
    assert_int_equal(fk_schema_gaps(&player_schema, &gap, 1), 0);

#include "schemas/3.inc"
    assert_ok(status);
    assert_ok(fk_container_put(&map, &(uint32_t){7}, &(uint16_t){100}));
}
