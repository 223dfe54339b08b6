// Keys from someone who knows the default seed and this library, against a map with a secret one.
#include "support/support.h"

typedef struct quad {
    uint64_t first, second, third, fourth;
} quad;

#define FK_NAME words
#define FK_KEY uint64_t
#include <firkin/set.h>

#define FK_NAME quads
#define FK_KEY quad
#define FK_KEY_BYTES
#include <firkin/set.h>

enum { KEYS = 20000 };

typedef union key {
    uint64_t word;
    quad quad;
} key;

static uint64_t inverse_of(uint64_t odd) {
    uint64_t inverse = odd;
    for (int i = 0; i < 5; i++) inverse *= 2 - odd * inverse;
    return inverse;
}

// A word's hash is then `number`, whose high bits are 0. In a quad, both products are 0.
static key colliding_key(const fk_type *type, uint64_t seed, uint64_t number) {
    if (type->key.size == sizeof(uint64_t)) return (key){number * inverse_of(seed)};
    return (key){.quad = {number, seed + FK_ROOT_47, 0, seed + FK_ROOT_47}};
}

typedef struct victim {
    fk_container set;
    uint64_t seed;
    size_t rehashes, probes;
} victim;

static victim victim_with(const fk_type *type, uint64_t seed) {
    victim v = {0};
    assert_ok(fk_container_init_with(&v.set, type, fk_heap(),
                                     &(fk_options){(size_t)2 * KEYS, .seed = seed}));
    v.seed = fk_block_seed(fk_container_bytes(&v.set));
    return v;
}

static void add(victim *v, const key *chosen) {
    fk_walk at;
    assert_ok(fk_container_put(&v->set, chosen, NULL));
    const fk_bytes block = fk_container_bytes(&v->set);
    const fk_table table = fk_map_table(v->set.type, block.data);
    assert_true(fk_block_find(v->set.type, block, chosen, &at));
    const size_t place =
        (size_t)((const unsigned char *)at.key - table.first_slot) / table.slot_size;
    const size_t home = fk_table_home(&table, fk_table_hash(&table, chosen));
    v->probes += (place + table.slot_count - home) % table.slot_count;
    v->rehashes += fk_block_seed(block) != v->seed;
    v->seed = fk_block_seed(block);
}

// The stranger keeps a map like the victim's, and so follows each new seed that it derives.
static void attack(const fk_type *type, dice *rng) {
    victim known = victim_with(type, 0), secret = victim_with(type, roll_word(rng));
    for (uint64_t number = 1; number <= KEYS; number++) {
        const key chosen = colliding_key(type, known.seed, number);
        add(&known, &chosen);
        add(&secret, &chosen);
    }
    assert_true(known.rehashes > KEYS / 1000);
    assert_true(known.probes > (size_t)50 * KEYS);
    assert_in_range(secret.rehashes, 0, 1);
    assert_in_range(secret.probes, 0, KEYS);
    fk_container_free(&known.set);
    fk_container_free(&secret.set);
}

TEST(keys_that_collide_under_the_default_seed_are_harmless_under_a_secret_one) {
    dice rng = {1};
    for (int round = 0; round < 2; round++) {
        attack(words_type(), &rng);
        attack(quads_type(), &rng);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_that_collide_under_the_default_seed_are_harmless_under_a_secret_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
