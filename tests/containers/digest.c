// Prints the SIMD path, then digests of blocks and iteration orders that every path must agree on.
#include "support/samples.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FK_NAME numbers
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/map.h>

#define FK_NAME names
#define FK_KEY fk_string128
#include <firkin/set.h>

static uint64_t state = 1;

static uint64_t draw(uint64_t sides) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % sides;
}

static void must(fk_status status) {
    if (status != FK_OK && status != FK_EXISTS) exit(EXIT_FAILURE);
}

static void print_digest(const fk_container *container) {
    fk_bytes bytes = fk_container_bytes(container);
    uint64_t content = 0, order = 0;
    for (size_t i = 0; i < bytes.size; i++)
        content = content * 1000003 + ((const unsigned char *)bytes.data)[i];
    for (fk_walk walk = fk_block_walk(container->type, bytes); fk_walk_next(&walk);)
        order = order * 1000003 + walk.cursor.place;
    printf("%zu %016" PRIx64 " %016" PRIx64 "\n", fk_block_count(bytes), content, order);
}

int main(void) {
    puts(FK_SIMD_NAME);
    numbers map, merged;
    names set;
    must(numbers_init(&map, fk_heap(), 0));
    must(numbers_init(&merged, fk_heap(), 0));
    must(names_init_with(&set, fk_heap(), &(fk_options){.seed = 7}));
    for (uint64_t keys = 4; keys < 100000; keys += keys / 2) {
        for (uint64_t step = 0; step < 4 * keys; step++) {
            must(numbers_put(&map, draw(keys) << 20, step));
            if (draw(2)) (void)numbers_remove(&map, draw(keys) << 20);
        }
        for (numbers_iter it = numbers_iterate(&map); numbers_next(&it);) {
            must(numbers_put(&merged, *it.key, *it.value));
            if (draw(4) == 0) numbers_remove_at(&it);
        }
        for (int i = 0; i < 100; i++) {
            fk_string128 name = {""};
            for (uint64_t length = draw(128); length > 0; length--)
                name.c_str[length - 1] = (char)(1 + draw(255));
            must(names_add(&set, name));
        }
        print_digest(numbers_base(&map));
        print_digest(numbers_base(&merged));
        print_digest(names_base(&set));
        numbers_clear(&merged);
        must(numbers_shrink(&merged));
        must(numbers_shrink(&map));
    }
    numbers_free(&map);
    numbers_free(&merged);
    names_free(&set);

    FOR_EACH_KIND(kind) {
        fk_container sample = make_sample(kind, fk_heap(), 20000);
        print_digest(&sample);
        fk_container_free(&sample);
    }
    return 0;
}
