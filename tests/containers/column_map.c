#include "support/family.h"
#include "support/model.h"

#include <math.h>

#define FK_NAME stock
#define FK_KEY char
#define FK_VALUE const char *
#define FK_COLUMNS(ORDERED, HASHED) ORDERED(float, weight) ORDERED(fk_string32, name)
#include <firkin/column_map.h>

static void assert_visits(stock_iter it, const char *keys) {
    while (stock_next(&it)) {
        assert_true(*keys != 0);
        assert_int_equal(*it.key, *keys++);
    }
    assert_string_equal(keys, "");
}

static stock weighed(const float *weights, size_t count) {
    stock map;
    assert_ok(stock_init(&map, fk_heap(), 0));
    for (size_t i = 0; i < count; i++)
        assert_ok(stock_add(&map, (char)('a' + i), "", (stock_columns){.weight = weights[i]}));
    return map;
}

TEST(equal_values_keep_the_order_of_insertion_through_changes) {
    stock map = weighed((float[]){2, 1, 2, 3, 2}, 5);
    assert_visits(stock_ascending_weight(&map), "baced");
    assert_visits(stock_descending_weight(&map), "decab");
    assert_true(stock_set_weight(&map, 'b', 2));
    assert_false(stock_set_weight(&map, 'z', 2));
    assert_visits(stock_find_weight(&map, 2), "abce");
    assert_ptr_equal(stock_min_weight(&map).value, stock_find(&map, 'a'));
    assert_ptr_equal(stock_max_weight(&map).columns, stock_entry_of(&map, 'd').columns);
    stock_free(&map);
}

TEST(a_range_includes_both_ends_and_may_be_empty) {
    stock map = weighed((float[]){10, 20, 30}, 3);
    assert_visits(stock_range_weight(&map, 10, 20), "ab");
    assert_visits(stock_reverse_range_weight(&map, 15, 99), "cb");
    assert_visits(stock_range_weight(&map, 21, 29), "");
    assert_visits(stock_reverse_range_weight(&map, 21, 29), "");
    assert_visits(stock_range_weight(&map, 30, 10), "");
    assert_visits(stock_range_weight(&map, 31, 40), "");
    assert_visits(stock_reverse_range_weight(&map, 1, 9), "");
    stock_clear(&map);
    assert_visits(stock_descending_weight(&map), "");
    assert_visits(stock_range_weight(&map, 0, 99), "");
    assert_null(stock_min_weight(&map).key);
    assert_null(stock_entry_of(&map, 'a').columns);
    stock_free(&map);
}

TEST(floats_order_by_value_with_one_zero_and_nans_last) {
    stock map = weighed((float[]){NAN, 0.0F, -INFINITY, -0.0F, -NAN, INFINITY, -1}, 7);
    assert_visits(stock_ascending_weight(&map), "cgbdfae");
    assert_visits(stock_find_weight(&map, -0.0F), "bd");
    stock_free(&map);
}

TEST(text_orders_by_content) {
    stock map = weighed((float[]){0, 0, 0, 0}, 4);
    assert_true(stock_set_name(&map, 'a', (fk_string32){"\xC3\xA9p\xC3\xA9\x65"}));
    assert_true(stock_set_name(&map, 'b', (fk_string32){"axe\0junk"}));
    assert_true(stock_set_name(&map, 'c', (fk_string32){"axe"}));
    assert_visits(stock_ascending_name(&map), "dbca");
    assert_visits(stock_range_name(&map, (fk_string32){"a"}, (fk_string32){"b"}), "bc");
    assert_visits(stock_range_name(&map, (fk_string32){"b"}, (fk_string32){"a"}), "");
    assert_ok(stock_check(&map));
    assert_false(fk_type_is_pointer_free(stock_type()));
    stock_free(&map);
}

TEST(a_chain_that_strays_from_its_tree_is_refused) {
    players map;
    assert_ok(players_init(&map, fk_heap(), 0));
    const int32_t scores[] = {3, 1, 2};
    for (uint32_t i = 0; i < 3; i++)
        assert_ok(players_add(&map, i, 0, (players_columns){.score = scores[i]}));
    fk_entries store = fk_entries_of(players_type(), map.base.block);
    fk_chain_link *chain = fk_column_chain(&store, 0);
    const uint32_t none = FK_NO_INDEX, neighbours[3][2] = {{2, none}, {none, 2}, {1, 0}};
    assert_memory_equal(chain, neighbours, sizeof neighbours);
    const uint32_t others[] = {0, 1, 2, 3, none};
    for (size_t word = 0; word < 6; word++) {
        uint32_t *link = &chain[word / 2].neighbour[word % 2], right = *link;
        for (size_t i = 0; i < COUNT_OF(others); i++) {
            *link = others[i];
            assert_int_equal(fk_block_verify(players_type(), players_bytes(&map)),
                             *link == right ? FK_OK : FK_CORRUPT);
        }
        *link = right;
    }
    players_free(&map);
}

// The check proves the trees balanced. Unbalanced, this would take 10^10 steps.
TEST(sorted_and_equal_values_keep_the_trees_shallow) {
    players map;
    assert_ok(players_init(&map, fk_heap(), 0));
    for (int32_t i = 0; i < 200000; i++)
        assert_ok(players_add(&map, (uint32_t)i, 0, (players_columns){.score = i}));
    for (uint32_t i = 0; i < 200000; i += 2) assert_true(players_remove(&map, i));
    assert_ok(players_check(&map));
    assert_int_equal(players_count_team(&map, 0), 100000);
    assert_ptr_equal(players_min_score(&map).value, players_find(&map, 1));
    players_free(&map);
}

#define FK_NAME tagged
#define FK_KEY uint32_t
#define FK_VALUE bool
#define FK_COLUMNS(ORDERED, HASHED) HASHED(uint32_t, tag) HASHED(bool, is_odd)
#include <firkin/column_map.h>

TEST(a_column_filled_in_the_order_of_a_map_calls_for_a_new_seed) {
    int_map source;
    tagged map;
    assert_ok(int_map_init(&source, fk_heap(), 0));
    assert_ok(tagged_init(&map, fk_heap(), 0));
    for (uint32_t key = 0; key < 98000; key++) assert_ok(int_map_put(&source, key, key));
    uint64_t seed = fk_block_seed(tagged_bytes(&map));
    uint32_t key = 0;
    for (int_map_iter it = int_map_iterate(&source); int_map_next(&it); key++)
        assert_ok(tagged_add(&map, key, true, (tagged_columns){*it.key, key % 2 != 0}));
    assert_int_not_equal(fk_block_seed(tagged_bytes(&map)), seed);
    assert_int_equal(tagged_count_is_odd(&map, true), 49000);
    assert_ok(tagged_check(&map));
    tagged_free(&map);
    int_map_free(&source);
}

// The model is a row for each key, with the time of its insertion.
enum { KEYS = 400, SCORES = 40, TEAMS = 5, ROOMS = 300 };

typedef struct table {
    uint32_t clock;
    uint32_t born[KEYS]; // 0 if the key is absent.
    players_row rows[KEYS];
} table;

typedef struct query {
    int32_t low, high;
    int direction;
} query;

static players_columns random_columns(dice *rng) {
    players_columns columns = {.score = (int32_t)roll(rng, SCORES) - SCORES / 2};
    columns.team = (uint8_t)roll(rng, TEAMS);
    columns.time = roll(rng, 1000) / 8.0 - 50;
    columns.room = (uint16_t)roll(rng, ROOMS);
    return columns;
}

static double score_of(const players_columns *columns) {
    return columns->score;
}

static double time_of(const players_columns *columns) {
    return columns->time;
}

static double team_of(const players_columns *columns) {
    return columns->team;
}

static double room_of(const players_columns *columns) {
    return columns->room;
}

static double nothing_of(const players_columns *columns) {
    return columns ? 0 : 1;
}

// Asserts that `it` visits the rows whose column is in range: in no order if `direction` is 0, and
// otherwise by the column and then by age. It removes those whose value is `doomed`.
static size_t visit(players_iter it, table *model, double (*column)(const players_columns *),
                    query range, uint32_t doomed) {
    size_t wanted = 0, seen = 0;
    for (uint32_t key = 0; key < KEYS; key++) {
        double value = column(&model->rows[key].columns);
        wanted += model->born[key] && value >= range.low && value <= range.high;
    }
    bool was_seen[KEYS] = {false};
    for (double last = 0, last_born = 0; players_next(&it); seen++) {
        const players_row *row = &model->rows[*it.key];
        double value = column(it.columns), born = model->born[*it.key];
        assert_true(born != 0);
        assert_false(was_seen[*it.key]);
        assert_int_equal(*it.value, row->value);
        assert_true(value == column(&row->columns));
        assert_true(value >= range.low);
        assert_true(value <= range.high);
        assert_true(seen == 0 ||
                    (value != last ? value - last : born - last_born) * range.direction >= 0);
        was_seen[*it.key] = true;
        last = value;
        last_born = born;
        if (*it.value != doomed) continue;
        model->born[*it.key] = 0;
        players_remove_at(&it);
    }
    assert_int_equal(seen, wanted);
    return seen;
}

static void visit_somehow(const players *map, table *model, dice *rng, uint32_t doomed) {
    players_columns a = random_columns(rng), b = random_columns(rng);
    query up = {a.score, b.score, 1}, down = {a.score, b.score, -1};
    size_t team = players_count_team(map, a.team), room = players_count_room(map, a.room);
    switch (roll(rng, 5)) {
    case 0: visit(players_range_score(map, a.score, b.score), model, score_of, up, doomed); break;
    case 1:
        visit(players_reverse_range_score(map, a.score, b.score), model, score_of, down, doomed);
        break;
    case 2:
        assert_int_equal(visit(players_find_team(map, a.team), model, team_of,
                               (query){a.team, a.team, 0}, doomed),
                         team);
        break;
    case 3:
        assert_int_equal(visit(players_find_room(map, a.room), model, room_of,
                               (query){a.room, a.room, 0}, doomed),
                         room);
        break;
    default: visit(players_iterate(map), model, nothing_of, (query){0, 0, 1}, doomed);
    }
}

static fk_status step(fk_container *container, void *erased, dice *rng, bool growing) {
    players *map = (players *)container;
    table *model = erased;
    uint32_t key = roll(rng, KEYS), value = roll(rng, 30), choice = roll(rng, 100);
    players_columns columns = random_columns(rng), *own = &model->rows[key].columns;
    bool is_there = model->born[key] != 0;
    if (choice < 3) {
        visit_somehow(map, model, rng, value);
    } else if (choice < 15) {
        assert_int_equal(players_set_score(map, key, own->score = columns.score), is_there);
    } else if (choice < 25) {
        assert_int_equal(players_set_team(map, key, own->team = columns.team), is_there);
    } else if (choice < (growing ? 40 : 90)) {
        assert_int_equal(players_remove(map, key), is_there);
        model->born[key] = 0;
    } else {
        fk_status status = (choice % 2 ? players_add : players_put)(map, key, value, columns);
        assert_int_equal(status == FK_EXISTS, choice % 2 && is_there);
        if (status != FK_OK) return status == FK_EXISTS ? FK_OK : status;
        model->rows[key] = (players_row){value, columns};
        if (!is_there) model->born[key] = ++model->clock;
    }
    return FK_OK;
}

static void compare(fk_container *container, const void *erased) {
    const players *map = (const players *)container;
    table model = *(const table *)erased;
    const uint32_t none = UINT32_MAX;
    query up = {-99, 99, 1}, down = {-99, 99, -1};
    assert_int_equal(visit(players_ascending_score(map), &model, score_of, up, none),
                     players_count(map));
    visit(players_descending_time(map), &model, time_of, down, none);
    dice rng = {model.clock};
    visit_somehow(map, &model, &rng, none);

    players_iter lowest = players_ascending_time(map), highest = players_descending_score(map);
    assert_ptr_equal(players_min_time(map).key, players_next(&lowest) ? lowest.key : NULL);
    assert_ptr_equal(players_max_score(map).key, players_next(&highest) ? highest.key : NULL);
    for (uint32_t key = 0; key < KEYS; key++) {
        players_entry entry = players_entry_of(map, key);
        assert_int_equal(entry.key != NULL, model.born[key] != 0);
        assert_ptr_equal(entry.value, players_find(map, key));
        assert_true(!entry.key || entry.columns->room == model.rows[key].columns.room);
    }
}

TEST(column_map_agrees_with_its_model) {
    run_model(&(model_subject){players_type(), sizeof(table), step, compare});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_values_keep_the_order_of_insertion_through_changes),
        cmocka_unit_test(a_range_includes_both_ends_and_may_be_empty),
        cmocka_unit_test(floats_order_by_value_with_one_zero_and_nans_last),
        cmocka_unit_test(text_orders_by_content),
        cmocka_unit_test(a_chain_that_strays_from_its_tree_is_refused),
        cmocka_unit_test(sorted_and_equal_values_keep_the_trees_shallow),
        cmocka_unit_test(a_column_filled_in_the_order_of_a_map_calls_for_a_new_seed),
        cmocka_unit_test(column_map_agrees_with_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
