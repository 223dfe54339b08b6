// fk_decode_struct(). An input is the number of a struct, and its bytes.
#include "support/states.h"
#include "target.h"

static const fk_schema *const schemas[] = {&hero_schema, &mage_schema};

typedef union either {
    hero hero;
    mage mage;
} either;

void set_up_target(void) {}

void make_seeds(void (*keep)(fk_bytes)) {
    dice rng = {1};
    for (size_t number = 0; number < COUNT_OF(schemas); number++) {
        either value;
        memset(&value, 0, sizeof value);
        for (int i = 0; i < 60; i++) {
            unsigned char bytes[2 * sizeof value];
            size_t size = 0;
            number ? edit_mage(&rng, &value.mage) : edit_hero(&rng, &value.hero);
            assert_ok(fk_encode_struct(schemas[number], &value, bytes, sizeof bytes, &size));
            keep_numbered(keep, number, (fk_bytes){bytes, size});
        }
    }
}

bool try_input(fk_bytes input) {
    const fk_schema *schema = schemas[take_number(&input, 2) % COUNT_OF(schemas)];
    unsigned char before[sizeof(either)], again[2 * sizeof(either)];
    either value;
    memcpy(&value, memset(before, 0xAB, sizeof before), sizeof value);
    if (fk_decode_struct(schema, &value, input) != FK_OK) {
        assert_memory_equal(&value, before, sizeof value);
        return false;
    }
    size_t size = 0;
    assert_ok(fk_encode_struct(schema, &value, again, sizeof again, &size));
    assert_same_bytes((fk_bytes){again, size}, input);
    return true;
}
