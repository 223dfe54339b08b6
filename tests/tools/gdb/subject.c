// Stops with containers of every kind in view. It is compiled as C and as C++.
#include "support/family.h"
#include "support/hero.h"

#include <firkin/world.h>

#include <stdio.h>
#include <stdlib.h>

#define FK_NAME spots
#define FK_KEY fk_string32
#define FK_VALUE spot
#define FK_VALUE_SCHEMA spot_schema
#include <firkin/ordered_map.h>

typedef struct wide {
    FK_ALIGNAS(64) temper mood;
} wide;

#define FK_NAME wides
#define FK_VALUE wide
#include <firkin/array.h>

static ints array;
static fk_string string;
static int_map map, large, view, gone, unborn, garbage, ones;
static word_set set;
static int_order order;
static byte_order bytes;
static int_multi multi;
static players columns;
static fk_interner names;
static fk_any_map any;
static int_perfect perfect;
static int_slots slots;
static int_pool pool;
static spots places;
static wides aligned;
static fk_container erased;
static fk_entity hero_id;

static void must(fk_status status) {
    if (status != FK_OK) abort();
}

static void start(fk_container *container, const fk_type *type) {
    must(fk_container_init(container, type, fk_heap(), 6));
}

// Each gets 1 to 3, and loses the 2.
static void fill_numbers(void) {
    start(&array.base, ints_type()), start(&set.base, word_set_type());
    start(&map.base, int_map_type()), start(&order.base, int_order_type());
    start(&bytes.base, byte_order_type()), start(&multi.base, int_multi_type());
    start(&columns.base, players_type()), start(&slots.base, int_slots_type());
    start(&pool.base, int_pool_type());
    for (uint32_t n = 1; n <= 3; n++) {
        const players_columns own = {-(int32_t)n, (uint8_t)n, n / 2.0, 7};
        must(ints_push(&array, -(int32_t)n)), must(word_set_add(&set, n));
        must(int_map_put(&map, n, 10 * n)), must(int_order_put(&order, 4 - n, n));
        must(byte_order_add(&bytes, (uint8_t)n)), must(int_multi_add(&multi, n % 2, n));
        must(players_add(&columns, n, 10 * n, own));
        (void)int_slots_insert(&slots, 10 * n);
        *int_pool_acquire(&pool, NULL) = 10 * n;
    }
    ints_remove(&array, 1), word_set_remove(&set, 2), int_map_remove(&map, 2);
    int_order_remove(&order, 2), byte_order_remove(&bytes, 2), int_multi_remove(&multi, 0);
    players_remove(&columns, 2), must(int_pool_release(&pool, 1));
    int_slots_remove(&slots, int_slots_handle_at(&slots, 1));
    (void)int_slots_insert(&slots, 40);
    const uint32_t key = 5, value = 50;
    must(int_perfect_build(&perfect, fk_heap(), fk_heap(), &key, &value, 1));
}

static void fill_texts_and_structs(void) {
    const spot home = {1.5F, -2};
    const wide angry = {ANGRY};
    const fk_string32 name = {"home"};
    uint32_t id;
    must(fk_string_init_c_str(&string, fk_heap(), "two\nlines"));
    start(&names.base, fk_interner_type()), start(&any.base, fk_any_map_type());
    must(fk_interner_intern(&names, fk_text_of("sword"), &id));
    must(fk_interner_intern(&names, fk_text_of(""), &id));
    must(fk_any_map_put_i16(&any, "lives", -3)), must(fk_any_map_put_bool(&any, "old", true));
    must(fk_any_map_put_f64(&any, "speed", 0.25));
    must(fk_any_map_put_text(&any, "name", fk_text_of("Ada")));
    must(fk_any_map_put_bytes(&any, "raw", (fk_bytes){"\1\377", 2}));
    fk_any_map_remove(&any, "old");
    start(&places.base, spots_type()), start(&aligned.base, wides_type());
    must(spots_put(&places, name, home)), must(wides_push(&aligned, angry));
    erased = places.base;
}

static int_deque deque;
static int_queue queue;
static fk_bit_set bits;
static int_sorted sorted;
static word_sorted ranked;
static int_by_text texts;

static void fill_queues_and_trees(void) {
    start(&deque.base, int_deque_type()), start(&queue.base, int_queue_type());
    start(&bits.base, fk_bit_set_type()), start(&texts.base, int_by_text_type());
    start(&sorted.base, int_sorted_type()), start(&ranked.base, word_sorted_type());
    for (uint32_t n = 0; n < 9; n++) must(int_deque_push_ring(&deque, n, 4));
    int_queue_push(&queue, 5, 50), int_queue_push(&queue, -2, 20);
    must(fk_bit_set_add(&bits, 3)), must(fk_bit_set_add(&bits, 130));
    must(int_sorted_put(&sorted, 3, 30)), must(int_sorted_put(&sorted, 1, 10));
    for (uint64_t n = 40; n > 0; n--) must(word_sorted_add(&ranked, n));
    must(int_by_text_put(&texts, fk_text_of("axe"), 7));
}

static void fill_a_world(void) {
    static fk_component_options options;
    fk_world *world;
    fk_component bag;
    options.name = "bag", options.type = int_map_type();
    static unsigned char memory[1 << 18]; // A default world would make the core dump large.
    static fk_world_options small;
    small.size = sizeof memory, small.buffer = memory;
    must(fk_world_create(&world, &small));
    must(fk_world_register(world, &options, &bag));
    const fk_entity first = fk_world_spawn(world);
    must(int_map_add_to(&gone, world, first, bag, NULL));
    fk_world_destroy(world, first);
    must(fk_world_add(world, fk_world_spawn(world), bag, NULL)); // In the same slot.
    for (int i = 0; i < 300; i++) hero_id = fk_world_spawn_local(world);
    must(int_map_add_to(&view, world, hero_id, bag, NULL));
    must(int_map_reserve(&view, 4)), must(int_map_put(&view, 7, 70));
}

int main(void) {
    fill_numbers(), fill_texts_and_structs(), fill_queues_and_trees(), fill_a_world();
    start(&large.base, int_map_type());
    for (uint32_t n = 0; n < 6000; n++) must(int_map_put(&large, n, n + 1));
    for (uint32_t n = 0; n < 6000; n += 2) int_map_remove(&large, n);
    memset(&garbage, 0x5A, sizeof garbage);
    ones.base.block = map.base.block, ones.base.host = (const struct fk_host *)1;
    return puts(unborn.base.block ? "" : "here") < 0;
}
