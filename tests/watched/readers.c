// Threads that read one world, one history and one save. ThreadSanitizer sees any write.
#include "support/family.h"
#include "support/verbs.h"
#include "support/zoo.h"

#include <pthread.h>

enum { THREADS = 4, WORLD_SIZE = 1 << 19 };
static zoo game;
static fk_world *world;
static fk_history *history;
static fk_save *save;
static fk_entity ark;
static int_map shared_view;
static fk_container samples[LAST_KIND];

static uint64_t read_container(const fk_container *now, const fk_container *then,
                               const fk_codec_options *options, fk_string *text) {
    const fk_bytes block = fk_container_bytes(now), old = fk_container_bytes(then);
    unsigned char wire[1 << 15];
    size_t sizes[2] = {0, 0};
    uint64_t checksum = 0;
    fk_container copy = clone_of(now);
    fk_container_free(&copy);
    use_reading_verbs(now);
    assert_ok(fk_block_verify(now->type, block));
    assert_ok(fk_encode(now->type, block, wire, sizeof wire, &sizes[0], options));
    assert_ok(
        fk_encode_delta(now->type, old, block, fk_heap(), wire, sizeof wire, &sizes[1], options));
    assert_ok(fk_checksum(now->type, block, &checksum, options));
    (void)fk_print_differences(now->type, old, block, fk_heap(), "it", text, options);
    return checksum + sizes[0] + sizes[1];
}

static uint64_t read_stamps(void) {
    const players *board = (const players *)&samples[FK_KIND_COLUMN_MAP - 1];
    uint64_t sum = 0;
    for (uint32_t key = 0; key < 50; key++) {
        sum += int_map_get_or(&shared_view, key, 1);
        sum += int_map_get_or((const int_map *)&samples[FK_KIND_MAP - 1], key, 1);
        sum += int_order_get_or((const int_order *)&samples[FK_KIND_ORDERED_MAP - 1], key, 1);
        sum += int_sorted_rank((const int_sorted *)&samples[FK_KIND_SORTED_MAP - 1], key);
        sum += int_multi_count_key((const int_multi *)&samples[FK_KIND_MULTIMAP - 1], key);
        sum += int_perfect_get_or((const int_perfect *)&samples[FK_KIND_PERFECT_MAP - 1], key, 1);
        sum += players_count_team(board, (uint8_t)key);
    }
    for (players_iter it = players_range_score(board, 1, 4); players_next(&it);) sum += *it.key;
    for (fk_query q = fk_world_query(world, &SPOT, 1); fk_query_next(&q);)
        sum += (uint64_t)spot_in(&q, SPOT)->floor + fk_world_parent(world, q.entity).bits;
    return sum;
}

static uint64_t read_whole(fk_string *text) {
    fk_world *own = new_zoo_world(&game, WORLD_SIZE), *view = NULL;
    fk_server *server = NULL;
    fk_save_free(save_of(&(fk_save_contents){.world = world}));
    assert_ok(fk_save_view_world(&view, save, own, fk_heap(), NULL));
    assert_ok(fk_save_print_json(save, text));
    assert_ok(fk_world_print_differences(view, fk_history_world(history, 1), fk_heap(), text));
    assert_ok(fk_world_load(own, save, fk_heap(), NULL));
    assert_ok(fk_world_copy_entities(own, world, &ark, 1));
    assert_ok(fk_server_create(&server, world, fk_heap(), NULL));
    assert_ok(fk_server_tick(server));
    const uint64_t sum = world_checksum(own) + 3 * world_checksum(world);
    fk_server_free(server);
    fk_world_free(view);
    fk_world_free(own);
    return sum;
}

static void *read_everything(void *result) {
    fk_string text;
    assert_ok(fk_string_init(&text, fk_heap(), 0));
    uint64_t sum = read_stamps() + read_whole(&text);
    for (fk_component c = {FIRST_CAGE}; c.index < ZOO_COMPONENTS; c.index++) {
        const fk_container now = block_on(world, ark, c),
                           then = block_on(fk_history_world(history, 1), ark, c);
        sum += read_container(&now, &then, &game.cages[c.index - FIRST_CAGE].options, &text);
    }
    FOR_EACH_KIND(kind) sum += read_container(&samples[kind - 1], &samples[kind - 1], NULL, &text);
    *(uint64_t *)result = fk_hash_text(fk_string_text(&text), sum);
    fk_string_free(&text);
    return NULL;
}

TEST(concurrent_readers_write_nothing_and_agree) {
    init_zoo(&game, 0);
    world = new_zoo_world(&game, WORLD_SIZE);
    fk_world *stage = new_stage(NULL);
    shared_view = bag_of(stage, spawn_walker(stage, 0, 30));
    ark = spawn_ark(&game, world, 20);
    assert_ok(fk_history_create(&history, world, fk_heap(), 2));
    assert_ok(fk_history_record(history, 1));
    for (fk_component c = {FIRST_CAGE}; c.index < ZOO_COMPONENTS; c.index++)
        edit_state_on(&game.cages[c.index - FIRST_CAGE], world, ark, c, 10);
    save = save_of(&(fk_save_contents){.world = world});
    FOR_EACH_KIND(kind) samples[kind - 1] = make_sample(kind, fk_heap(), 40);

    pthread_t threads[THREADS];
    uint64_t results[THREADS], alone;
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_everything, &results[i]), 0);
    for (size_t i = 0; i < THREADS; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
    (void)read_everything(&alone);
    for (size_t i = 0; i < THREADS; i++) assert_int_equal(results[i], alone);

    FOR_EACH_KIND(kind) fk_container_free(&samples[kind - 1]);
    fk_save_free(save);
    fk_history_free(history);
    fk_world_free(stage);
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concurrent_readers_write_nothing_and_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
