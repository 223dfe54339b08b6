// Runs the excerpts of docs/schemas.md.
#include "game.h"

#include "schemas/1.h"
#include "schemas/2.h"
#include "schemas/3.h"

typedef struct body {
    float mass, drag;
    weapon held;
    int samples[4], sample_count;
} body;

#include "schemas/4.h"

typedef struct wand {
    uint16_t charges;
    uint8_t runes[2];
    float wear;
} wand;

#include "schemas/5.h"

int main(void) {
    assert_string_equal(fk_enum_name(&element_enum, 10), "STORM");
#include "schemas/3.inc"
    size_t size;
    assert_int_equal(fk_encode_struct(&effect_schema, &hit, NULL, 0, &size), FK_FULL);
    assert_int_equal(size, 5);
    assert_int_equal(fk_schema_gaps(&body_schema, NULL, 0), 0);
    assert_int_equal(fk_schema_gaps(&wand_schema, NULL, 0), 0);

#include "schemas/6.inc"
    assert_ok(fk_schema_check(&player_schema, &problem));
    assert_int_equal(fk_schema_gaps(players_type()->value.schema, &gap, 1), 0);

#include "schemas/7.inc"
    assert_ok(status);
    assert_ok(fk_container_put(&map, &(uint32_t){7}, &(uint16_t){100}));
}
