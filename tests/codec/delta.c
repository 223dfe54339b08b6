#include "support/family.h"
#include "support/hosts.h"
#include "support/samples.h"
#include "support/states.h"
#include "support/wire.h"

#include <ctype.h>
#include <stdio.h>

// Sends the change from `*known` to `now`, after which they are alike. Returns its size without
// the check.
static size_t catch_up(fk_container *known, const fk_container *now) {
    fk_bytes delta = delta_of(known, now, NULL);
    assert_ok(receive(fk_apply_delta, known, delta, fk_heap(), NULL));
    assert_string_equal(difference_of(known, now, &(fk_codec_options){.as_quantized = true}), "");
    return delta.size ? delta.size - 4 : 0;
}

#define FK_NAME levels
#define FK_KEY int32_t
#define FK_VALUE uint8_t
#include <firkin/map.h>

static levels many_levels(int32_t count) {
    levels map;
    assert_ok(levels_init(&map, fk_heap(), 0));
    for (int32_t key = 0; key < count; key++) assert_ok(levels_put(&map, key, (uint8_t)key));
    return map;
}

TEST(one_change_in_a_thousand_is_a_few_bytes_and_none_is_none) {
    levels map = many_levels(1000);
    fk_container known = clone_of(&map.base);
    assert_int_equal(payload_of(&map.base, NULL).size, 5016);
    assert_int_equal(catch_up(&known, &map.base), 0);
    assert_true(levels_remove(&map, 7));
    assert_ok(levels_reserve(&map, 9000));
    assert_ok(levels_put(&map, 7, 7));
    assert_int_equal(catch_up(&known, &map.base), 0);
    assert_ok(levels_put(&map, 500, 1));
    assert_in_range(catch_up(&known, &map.base), 1, 12);
    levels_clear(&map);
    assert_int_equal(catch_up(&known, &map.base), 5);
    levels_free(&map);
    fk_container_free(&known);
}

TEST(a_steady_state_has_its_sizes_and_allocates_nothing) {
    static unsigned char out[16 + 100000 * 5];
    for (int32_t step = 1; step <= 4; step += 3) {
        strict_host host = {0};
        fk_arena arena;
        levels map = many_levels(step == 4 ? 1024 : 100000), received;
        for (int32_t key = 0; key < 1024; key++)
            if (key % step) assert_true(levels_remove(&map, key));
        assert_ok(fk_arena_init_virtual(&arena, 1 << 23));
        assert_ok(levels_init(&received, strict_allocator(&host), levels_count(&map)));
        fk_allocator scratch = fk_arena_allocator(&arena);
        host.is_rationed = true;
        for (uint8_t tick = 1; tick <= 2; tick++) {
            size_t size;
            assert_ok(fk_encode(levels_type(), levels_bytes(&map), out, sizeof out, &size, NULL));
            assert_int_equal(size, step == 4 ? 1296 : 500016);
            assert_ok(fk_decode(&received.base, (fk_bytes){out, size}, scratch, NULL));
            assert_ok(levels_put(&map, 0, tick));
            // A small delta needs no scratch at all, however large the map.
            assert_ok(fk_encode_delta(levels_type(), levels_bytes(&received), levels_bytes(&map),
                                      fk_no_allocator(), out, sizeof out, &size, NULL));
            assert_ok(
                fk_apply_delta(&received.base, (fk_bytes){out, size}, fk_no_allocator(), NULL));
            assert_int_equal(levels_get_or(&received, 0, 0), tick);
        }
        assert_int_equal(host.refusals, 0);
        levels_free(&map);
        levels_free(&received);
        fk_arena_free(&arena);
    }
}

TEST(edits_of_an_array_cost_what_they_touch) {
    ints array;
    assert_ok(ints_init(&array, fk_heap(), 0));
    for (int32_t i = 0; i < 1000; i++) assert_ok(ints_push(&array, i));
    fk_container known = clone_of(&array.base);
    assert_ok(ints_insert(&array, 0, -1));
    assert_int_equal(catch_up(&known, &array.base), 4 + 6);
    ints_remove(&array, 500);
    *ints_at(&array, 3) = *ints_at(&array, 900) = -2;
    assert_int_equal(catch_up(&known, &array.base), 4 + 5 + 3 + 6);
    ints_remove(&array, 0);
    ints_remove(&array, 0);
    assert_ok(ints_append(&array, (int32_t[]){7, 8}, 2));
    assert_int_equal(catch_up(&known, &array.base), 4 + 2 + 11);
    ints_remove(&array, 0);
    *ints_at(&array, 0) = -3;
    assert_ok(ints_push(&array, 9));
    assert_int_equal(catch_up(&known, &array.base), 4 + 2 + 5 + 7);
    ints_swap_remove(&array, 10);
    assert_int_equal(catch_up(&known, &array.base), 4 + 5 + 3);
    ints_clear(&array);
    assert_int_equal(catch_up(&known, &array.base), 4 + 3);
    ints_free(&array);
    fk_container_free(&known);
}

typedef enum filling { DISTINCT, PERIODIC, FEW_VALUES, MOSTLY_ZEROS, LONG_RUNS, FILLINGS } filling;

static int32_t filler(filling how, dice *rng, int32_t index) {
    switch (how) {
    case PERIODIC: return index % 7;
    case FEW_VALUES: return (int32_t)roll(rng, 3);
    case MOSTLY_ZEROS: return roll(rng, 50) ? 0 : 1 + (int32_t)roll(rng, 3);
    case LONG_RUNS: return index / 100 % 4;
    default: return index;
    }
}

// An op takes up to 5 bytes with its run, and a value 4. Where values repeat, a few may be written
// that a longer search would have found in the old state.
TEST(splices_and_changes_that_lie_apart_cost_what_they_touch) {
    enum { COUNT = 20000 };
    for (uint64_t seed = 0; seed < 40 * (uint64_t)FILLINGS; seed++) {
        dice rng = {seed};
        const filling how = (filling)(seed % FILLINGS);
        ints array;
        assert_ok(ints_init(&array, fk_heap(), 0));
        for (int32_t i = 0; i < COUNT; i++) assert_ok(ints_push(&array, filler(how, &rng, i)));
        fk_container known = clone_of(&array.base);
        const uint32_t edits = 2 + roll(&rng, 6), spacing = COUNT / edits;
        size_t most = 5;
        for (uint32_t edit = edits; edit-- > 0;) {
            const size_t at = edit * spacing + roll(&rng, spacing / 2);
            const uint32_t sort = roll(&rng, 4), run = roll(&rng, 4) ? 1 : 1 + roll(&rng, 200);
            for (uint32_t i = 0; i < run; i++) {
                if (sort < 2) ints_remove(&array, at);
                if (sort == 2) assert_ok(ints_insert(&array, at, -1 - (int32_t)i));
                if (sort == 3) *ints_at(&array, at + i) = -1 - (int32_t)i;
            }
            most += 5 + (sort < 2 ? 0 : 4 * run) + (how == DISTINCT ? 0 : 16 + 8 * run);
        }
        const size_t size = catch_up(&known, &array.base);
        if (size > most) fail_msg("seed %d: %zu bytes, not %zu", (int)seed, size, most);
        ints_free(&array);
        fk_container_free(&known);
    }
}

TEST(splices_are_found_among_many_changes_and_many_splices) {
    ints array;
    assert_ok(ints_init(&array, fk_heap(), 0));
    for (int32_t i = 0; i < 20000; i++) assert_ok(ints_push(&array, i));
    fk_container known = clone_of(&array.base);
    for (size_t i = 0; i < 1000; i++) *ints_at(&array, 20 * i) = -1;
    ints_remove(&array, 15010);
    assert_ok(ints_insert(&array, 14810, -2));
    ints_remove(&array, 5010);
    assert_in_range(catch_up(&known, &array.base), 1, 5 + 1000 * 6 + 3 * 7);
    for (size_t i = 1000; i-- > 0;) ints_remove(&array, 19 * i);
    assert_in_range(catch_up(&known, &array.base), 1, 5 + 1000 * 3);
    ints_free(&array);
    fk_container_free(&known);
}

#define FK_NAME queues
#define FK_KEY uint8_t
#define FK_VALUE int32_t
#include <firkin/multimap.h>

TEST(removals_that_lie_apart_among_the_values_of_a_key_cost_what_they_touch) {
    queues map;
    assert_ok(queues_init(&map, fk_heap(), 0));
    for (int32_t i = 0; i <= 10000; i++) {
        const uint8_t key = (uint8_t)(i % 2);
        assert_ok(fk_container_put(&map.base, &key, &i));
    }
    fk_container known = clone_of(&map.base);
    const uint8_t key = 1;
    for (size_t i = 3; i-- > 0;)
        assert_ok(fk_container_remove_nth(&map.base, &key, 100 + 1000 * i));
    assert_ok(fk_container_put_nth(&map.base, &key, 500, &(int32_t){-1}));
    for (int32_t i = 0; i < 4; i++) assert_ok(fk_container_put(&map.base, &key, &i));
    size_t size;
    assert_int_equal(fk_encode_delta(known.type, fk_container_bytes(&known), queues_bytes(&map),
                                     fk_no_allocator(), NULL, 0, &size, NULL),
                     FK_FULL);
    assert_int_equal(size, delta_of(&known, &map.base, NULL).size);
    assert_in_range(catch_up(&known, &map.base), 1, 4 + 3 * 5 + 7 + 4 * 6);
    queues_free(&map);
    fk_container_free(&known);
}

static void write_log(fk_string *text, int first_line) {
    fk_string_clear(text);
    for (int line = first_line; line < first_line + 300; line++)
        assert_ok(fk_string_appendf(text, "the same words start each line: %07d\n", line * 37));
}

// Texts of one length leave the entries as they were, so only the chunks differ.
TEST(a_text_that_changes_in_place_is_found_wherever_it_lies) {
    enum { COUNT = 150 };
    fk_any_map map;
    fk_container known;
    char name[] = "000";
    assert_ok(fk_any_map_init(&map, fk_heap(), 0));
    for (int pass = 0; pass < 2; pass++) {
        if (pass) assert_ok(fk_container_clone(&known, fk_heap(), &map.base));
        for (int i = 0; i < COUNT; i++) {
            (void)snprintf(name, sizeof name, "%03u", (uint8_t)i);
            assert_ok(fk_any_map_put_text(&map, name, fk_text_of(pass ? "axf" : "axe")));
            if (pass) assert_in_range(catch_up(&known, &map.base), 1, 16);
        }
    }
    fk_container_free(&known);
    fk_any_map_free(&map);

    fk_interner words[2];
    for (uint32_t odd = 0; odd < COUNT; odd++) {
        for (size_t side = 0; side < 2; side++) {
            assert_ok(fk_interner_init(&words[side], fk_heap(), 0));
            for (uint32_t i = 0, id; i < COUNT; i++) {
                const char word[] = {(char)i, side && i == odd ? 'b' : 'a'};
                assert_ok(fk_interner_intern(&words[side], (fk_text){word, 2}, &id));
            }
        }
        assert_in_range(catch_up(&words[0].base, &words[1].base), 1, 16 + 3 * (COUNT - odd));
        assert_int_equal(fk_interner_text(&words[0], odd + 1).data[1], 'b');
        fk_interner_free(&words[0]);
        fk_interner_free(&words[1]);
    }
}

TEST(a_scrolling_log_costs_its_new_lines) {
    fk_string text;
    assert_ok(fk_string_init(&text, fk_heap(), 0));
    write_log(&text, 0);
    fk_container known = clone_of(&text.base);
    write_log(&text, 3);
    assert_in_range(catch_up(&known, &text.base), 3 * 40, 3 * 40 + 12);
    fk_string_clear(&text);
    for (int line = 3; line < 303; line++)
        if (line % 100 != 50)
            assert_ok(
                fk_string_appendf(&text, "the same words start each line: %07d\n", line * 37));
    assert_in_range(catch_up(&known, &text.base), 1, 40);
    fk_string_free(&text);
    fk_container_free(&known);
}

TEST(large_edits_need_no_more_scratch_than_a_block) {
    int_order map;
    ints array;
    assert_ok(int_order_init(&map, fk_heap(), 0));
    assert_ok(ints_init(&array, fk_heap(), 20000));
    for (uint32_t key = 1; key <= 20000; key++) assert_ok(int_order_put(&map, key, key));
    assert_ok(ints_resize(&array, 20000));
    fk_container known[] = {clone_of(&map.base), clone_of(&array.base)};
    assert_ok(int_order_put(&map, 0, 0));
    int_order_sort_keys(&map);
    for (ints_iter it = ints_iterate(&array); ints_next(&it);) *it.value = 1;
    fk_container now[] = {map.base, array.base};
    for (size_t i = 0; i < 2; i++) {
        fk_codec_options options = {.max_bytes = fk_container_bytes(&known[i]).size + 100};
        fk_bytes delta = delta_of(&known[i], &now[i], NULL);
        assert_ok(receive(fk_apply_delta, &known[i], delta, fk_heap(), &options));
        assert_true(is_received_state(&known[i], &now[i]));
        fk_container_free(&known[i]);
        fk_container_free(&now[i]);
    }
}

TEST(reordering_costs_the_entries_that_move) {
    int_order map;
    assert_ok(int_order_init(&map, fk_heap(), 0));
    for (uint32_t key = 1; key <= 1000; key++) assert_ok(int_order_put(&map, key, key));
    fk_container known = clone_of(&map.base);
    assert_true(int_order_remove(&map, 1));
    assert_ok(int_order_put(&map, 1, 1));
    assert_int_equal(catch_up(&known, &map.base), 4 + 6);
    int_order_sort_keys(&map);
    assert_int_equal(catch_up(&known, &map.base), 4 + 5);
    int_order_free(&map);
    fk_container_free(&known);
}

static bool count_move(void *moves, const fk_op *op) {
    *(size_t *)moves += op->kind == FK_OP_MOVE;
    return true;
}

// Each key is its place in the old order, so those that may stay are a rising sequence.
TEST(the_fewest_entries_move_wherever_the_holes_lie) {
    enum { COUNT = 400 };
    for (uint64_t seed = 0; seed < 60; seed++) {
        dice rng = {seed};
        int_order map;
        assert_ok(int_order_init(&map, fk_heap(), 2 * (size_t)COUNT));
        for (uint32_t key = 0; key < COUNT; key++) assert_ok(int_order_put(&map, key, key));
        for (uint32_t i = roll(&rng, 30); i > 0; i--)
            (void)int_order_remove(&map, roll(&rng, COUNT));
        fk_container known = clone_of(&map.base);
        for (uint32_t edits = 1 + roll(&rng, 4); edits > 0; edits--) {
            const uint32_t first = roll(&rng, COUNT), run = roll(&rng, 2) ? 1 : roll(&rng, COUNT);
            for (uint32_t key = first; key < first + run; key++)
                if (int_order_remove(&map, key)) assert_ok(int_order_put(&map, key, key));
        }
        size_t rising[COUNT] = {0}, longest = 0, moves = 0;
        for (int_order_iter it = int_order_iterate(&map); int_order_next(&it);) {
            for (uint32_t lower = 0; lower < *it.key; lower++)
                rising[*it.key] = fk_max_size(rising[*it.key], rising[lower]);
            longest = fk_max_size(longest, ++rising[*it.key]);
        }
        assert_ok(fk_diff(known.type, fk_container_bytes(&known), int_order_bytes(&map), fk_heap(),
                          count_move, &moves, NULL));
        assert_int_equal(moves, int_order_count(&map) - longest);
        (void)catch_up(&known, &map.base);
        int_order_free(&map);
        fk_container_free(&known);
    }
}

TEST(a_removal_among_many_free_slots_is_small) {
    for (fk_kind kind = FK_KIND_SLOT_MAP; kind <= FK_KIND_POOL; kind++) {
        fk_container slots = make_sample(kind, fk_heap(), 200), known = clone_of(&slots);
        sample_entry entry;
        make_sample_entry(kind, 150, &entry);
        assert_ok(fk_container_remove(&slots, entry.key));
        assert_in_range(catch_up(&known, &slots), 1, 24);
        fk_container_free(&slots);
        fk_container_free(&known);
    }
}

#define FK_NAME party
#define FK_KEY uint8_t
#define FK_VALUE hero
#define FK_VALUE_SCHEMA hero_schema
#include <firkin/ordered_map.h>

TEST(what_a_receiver_cannot_see_is_no_change) {
    party now;
    assert_ok(party_init(&now, fk_heap(), 0));
    assert_ok(party_put(&now, 1, (hero){.home.x = 10}));
    fk_container known = clone_of(&now.base);
    hero *h = party_find(&now, 1);
    assert_non_null(h);
    h->home.x += 0.001F;
    h->secret = 5;
    h->path[2].x = 50;
    h->name[3] = 'x';
    ((unsigned char *)h)[1] = 0xFF;
    assert_int_equal(catch_up(&known, &now.base), 0);
    h->home.x += 0.05F;
    assert_int_equal(catch_up(&known, &now.base), 3 + 2 + 2 + 1 + 2);
    party_free(&now);
    fk_container_free(&known);
}

TEST(an_entry_that_stays_keeps_the_receivers_own_members) {
    party now, known;
    assert_ok(party_init(&now, fk_heap(), 0));
    for (uint8_t key = 1; key <= 3; key++) assert_ok(party_put(&now, key, (hero){.secret = key}));
    assert_ok(party_clone(&known, fk_heap(), &now));
    party_clear(&now);
    const uint8_t keys[] = {0, 2, 3, 1};
    for (size_t i = 0; i < 4; i++)
        assert_ok(party_put(&now, keys[i], (hero){.gold = 9, .secret = 7}));
    assert_true(catch_up(&known.base, &now.base) > 0);
    for (party_iter it = party_iterate(&known); party_next(&it);) {
        assert_int_equal(it.value->gold, 9);
        assert_int_equal(it.value->secret, *it.key);
    }
    party_free(&now);
    party_free(&known);
}

typedef struct witness {
    const levels *map;
    int seen[FK_OP_REMOVE + 1], patience;
} witness;

static bool note_op(void *context, const fk_op *op) {
    witness *w = context;
    const uint8_t *was = op->old_value, *is = op->new_value;
    w->seen[op->kind] =
        *(const int32_t *)op->key * 10000 + (was ? *was : 99) * 100 + (is ? *is : 99);
    assert_true(levels_contains(w->map, 5));
    return --w->patience != 0;
}

TEST(ops_are_reported_with_both_values_once_all_are_applied) {
    for (int patience = 0; patience < 2; patience++) {
        levels now = many_levels(4), known = many_levels(4);
        assert_true(levels_remove(&now, 1));
        assert_ok(levels_put_many(&now, (int32_t[]){2, 5}, (uint8_t[]){20, 50}, 2));
        witness w = {&known, .patience = patience};
        fk_codec_options options = {.report = note_op, .context = &w};
        fk_bytes delta = delta_of(&known.base, &now.base, NULL);
        assert_int_equal(fk_apply_delta(&known.base, (fk_bytes){delta.data, delta.size - 1},
                                        fk_heap(), &options),
                         FK_CORRUPT);
        assert_int_equal(w.patience, patience);
        assert_ok(fk_apply_delta(&known.base, delta, fk_heap(), &options));
        assert_int_equal(w.seen[FK_OP_REMOVE], 10199);
        assert_int_equal(w.seen[FK_OP_CHANGE], patience ? 0 : 20220);
        assert_int_equal(w.seen[FK_OP_ADD], patience ? 0 : 59950);
        levels_free(&now);
        levels_free(&known);
    }
}

static uint64_t hash_letter(const char *letter) {
    return (uint64_t)tolower(*letter);
}

static bool same_letter(const char *a, const char *b) {
    return tolower(*a) == tolower(*b);
}

#define FK_NAME letters
#define FK_KEY char
#define FK_VALUE uint8_t
#define FK_HASH hash_letter
#define FK_EQUAL same_letter
#include <firkin/multimap.h>

TEST(a_key_that_the_user_calls_equal_arrives_as_it_is_spelled) {
    const char *spellings[] = {"aab", "aAb", "Ab", "Bab", "aab"};
    for (fk_kind kind = FK_KIND_MAP; kind <= FK_KIND_MULTIMAP; kind += 2) {
        fk_type type;
        assert_ok(fk_type_init(&type, kind, &letters_type()->key, &letters_type()->value));
        type.keying = FK_KEYING_CUSTOM;
        type.hash = letters_type()->hash;
        type.equal = letters_type()->equal;
        fk_container now, known;
        assert_ok(fk_container_init(&now, &type, fk_heap(), 0));
        known = clone_of(&now);
        for (size_t i = 0; i < COUNT_OF(spellings); i++) {
            assert_ok(fk_container_clear(&now));
            for (const char *key = spellings[i]; *key; key++)
                assert_ok(fk_container_put(&now, key, "v"));
            if (kind == FK_KIND_MULTIMAP && i == 1)
                assert_string_equal(difference_of(&known, &now, NULL),
                                    "bag[\"A\"][1].(key): \"a\" != \"A\"");
            (void)catch_up(&known, &now);
            assert_true(is_received_state(&known, &now));
        }
        fk_container_free(&now);
        fk_container_free(&known);
    }
}

#define K(n) n, 0, 0, 0

// Each sample has had the entries 0 to 3, and has lost the first unless it is an interner.
TEST(inconsistent_ops_are_refused) {
    const struct {
        fk_kind kind;
        fk_status status;
        fk_bytes delta;
    } cases[] = {
        {FK_KIND_MAP, FK_OK, BYTES(1, 3, 3, K(1), 1, K(1), K(5), 0)},
        {FK_KIND_MAP, FK_MISMATCH, BYTES(3, 3, 3, K(1), 0)},
        {FK_KIND_MAP, FK_MISMATCH, BYTES(2, 3, K(0), 3, K(1), 0)},
        {FK_KIND_MAP, FK_CORRUPT, BYTES(2, 3, 0, 0, 0)},
        {FK_KIND_MAP, FK_MISMATCH, BYTES(1, 4, 3, K(1), 0)},
        {FK_KIND_MAP, FK_MISMATCH, BYTES(1, 3, 3, K(1), 3, K(9), 0)},
        {FK_KIND_MAP, FK_MISMATCH, BYTES(1, 3, 1, K(1), K(5), 0)},
        {FK_KIND_MAP, FK_MISMATCH, BYTES(1, 3, 6, 2, K(1), K(5), 0)},
        {FK_KIND_MAP, FK_CORRUPT, BYTES(1, 3, 1, K(9), K(5), 1, K(9), K(6), 0)},
        {FK_KIND_MAP, FK_CORRUPT, BYTES(1, 3, 3, K(1), 3, K(1), 0)},
        {FK_KIND_MAP, FK_CORRUPT, BYTES(1, 3, 3, K(1), 0, 0)},
        {FK_KIND_MAP, FK_CORRUPT, BYTES(1, 0x83, 0, 3, K(1), 0)},
        {FK_KIND_MAP, FK_CORRUPT, BYTES(1, 3, 3, K(1), 6, 0)},
        {FK_KIND_MAP, FK_CORRUPT, BYTES(1, 3, 4, K(1), 0)},
        {FK_KIND_MAP, FK_CORRUPT, BYTES(1, 3, 7, 0)},
        {FK_KIND_MAP, FK_CORRUPT, BYTES(1, 3, 8, 0)},
        {FK_KIND_SET, FK_CORRUPT, BYTES(1, 3, 2, K(1), K(0), 0)},
        {FK_KIND_ORDERED_SET, FK_OK, BYTES(1, 3, 8 * 2 + 4, 1, 0)},
        {FK_KIND_ORDERED_SET, FK_CORRUPT, BYTES(1, 3, 8 * 3 + 4, 1, 0)},
        {FK_KIND_ARRAY, FK_OK, BYTES(1, 3, 8 * 1 + 3, 2, 0)},
        {FK_KIND_ARRAY, FK_CORRUPT, BYTES(1, 3, 8 * 1 + 3, 3, 0)},
        {FK_KIND_ARRAY, FK_CORRUPT, BYTES(1, 3, 8 * 4 + 1, 1, K(5), 0)},
        {FK_KIND_ARRAY, FK_CORRUPT, BYTES(1, 3, 1, 255, 255, 255, 255, 7, K(5), 0)},
        {FK_KIND_MULTIMAP, FK_MISMATCH, BYTES(1, 3, 3, K(1), 2, 0)},
        {FK_KIND_MULTIMAP, FK_CORRUPT, BYTES(1, 3, 3, K(1), 1, 3, K(2), 1, 3, K(1), 1, 0)},
        {FK_KIND_INTERNER, FK_CORRUPT, BYTES(1, 4, 3, 1, 0)},
        {FK_KIND_INTERNER, FK_MISMATCH, BYTES(1, 4, 8 * 4 + 1, 1, 2, 'n', '1', 0)},
        {FK_KIND_INTERNER, FK_CORRUPT, BYTES(1, 4, 8 * 4 + 1, 2, 1, 'x', 1, 'x', 0)},
        {FK_KIND_ANY_MAP, FK_CORRUPT, BYTES(1, 3, 1, 1, 0, 0x41, 1, 0)},
        {FK_KIND_ANY_MAP, FK_CORRUPT, BYTES(1, 3, 1, 1, 'x', 0x41, 2, 0)},
        {FK_KIND_ANY_MAP, FK_MISMATCH, BYTES(1, 3, 2, 2, 'n', '1', 0, 0, 0)},
        {FK_KIND_POOL, FK_OK, BYTES(1, 3, 8 * 1 + 3, 8 * 1 + 5, 1, 1, 0)},
        {FK_KIND_POOL, FK_MISMATCH, BYTES(1, 3, 8 * 1 + 3, 0)},
        {FK_KIND_POOL, FK_MISMATCH, BYTES(1, 3, 8 * 1 + 3, 8 * 1 + 5, 1, 2, 0)},
        {FK_KIND_POOL, FK_MISMATCH, BYTES(1, 3, 0xF9, 255, 255, 255, 0x3F, K(5), 5, 0, 0)},
        {FK_KIND_SLOT_MAP, FK_OK, BYTES(1, 3, 8 * 3 + 1, 0, 2, 0, K(5), 5, 0, 0)},
        {FK_KIND_SLOT_MAP, FK_MISMATCH, BYTES(1, 3, 8 * 2 + 1, 0, 2, 0, K(5), 5, 0, 0)},
        {FK_KIND_SLOT_MAP, FK_MISMATCH, BYTES(1, 3, 8 * 3 + 1, 1, 9, 0, K(5), 5, 0, 0)},
        {FK_KIND_SLOT_MAP, FK_CORRUPT, BYTES(1, 3, 8 * 3 + 1, 0, 0, 0, K(5), 5, 0, 0)},
        {FK_KIND_SLOT_MAP, FK_CORRUPT, BYTES(1, 3, 5, 2, 0, 2, 4, 0, 0)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fk_container target = make_sample(cases[i].kind, fk_heap(), 4);
        fk_status status = receive(fk_apply_delta, &target, cases[i].delta, fk_heap(), NULL);
        if (status != cases[i].status) fail_msg("case %zu: %s", i, fk_status_text(status));
        fk_container_free(&target);
    }
}

TEST(skipping_the_check_lets_a_delta_change_another_state) {
    const fk_codec_options skipping = {.skips_state_check = true};
    levels old = many_levels(4), now = many_levels(4), other = many_levels(4);
    assert_ok(levels_put(&now, 1, 10));
    assert_ok(levels_put(&other, 2, 20));
    const fk_bytes delta = delta_of(&old.base, &now.base, NULL);
    assert_int_equal(receive(fk_apply_delta, &other.base, delta, fk_heap(), NULL), FK_MISMATCH);
    assert_ok(receive(fk_apply_delta, &other.base, delta, fk_heap(), &skipping));
    assert_int_equal(levels_get_or(&other, 1, 0), 10);
    assert_int_equal(levels_get_or(&other, 2, 0), 20);
    levels_free(&old);
    levels_free(&now);
    levels_free(&other);
}

TEST(a_receiver_that_holds_an_unlisted_struct_is_in_another_state) {
    fk_any_map maps[3];
    for (size_t i = 0; i < 3; i++) assert_ok(fk_any_map_init(&maps[i], fk_heap(), 0));
    assert_ok(fk_any_map_put_i16(&maps[0], "n", 1));
    assert_ok(fk_any_map_put_i16(&maps[1], "n", 2));
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&maps[2], "n", spot, &(spot){0}));
    const fk_bytes delta = delta_of(&maps[0].base, &maps[1].base, NULL);
    assert_int_equal(receive(fk_apply_delta, &maps[2].base, delta, fk_heap(), NULL), FK_MISMATCH);
    for (size_t i = 0; i < 3; i++) fk_any_map_free(&maps[i]);
}

// Each of these has its own path to the receiver, where it could come to hash differently.
TEST(negative_zero_and_nan_in_keys_columns_and_values_match_after_a_payload) {
    const fk_field fields[] = {{"value", FK_DATA_FLOAT, 0, .size = 4},
                               {"hashed", FK_DATA_FLOAT, 4, .size = 4},
                               {"ordered", FK_DATA_FLOAT, 8, .size = 4}};
    const fk_schema row = {"row", 12, .fields = fields, .field_count = 3};
    const fk_field keys[] = {fields[0], fk_field_of_schema(&row)};
    const uint32_t odd[][3] = {{0x80000000, 0xFFC00001, 0x80000000},
                               {0xFF800001, 0x80000000, 0x7FC00002}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        fk_type type;
        fk_container old, received;
        assert_ok(fk_type_init_columns(&type, &keys[i], &row, 2));
        assert_ok(fk_container_init(&old, &type, fk_heap(), 0));
        assert_ok(fk_container_init(&received, &type, fk_heap(), 100));
        for (size_t n = 0; n < 2; n++) assert_ok(fk_container_put(&old, odd[n], odd[n]));
        assert_ok(fk_decode(&received, payload_of(&old, NULL), fk_heap(), NULL));
        fk_container now = clone_of(&old);
        assert_ok(fk_container_put(&now, odd[0], odd[1]));
        assert_ok(fk_apply_delta(&received, delta_of(&old, &now, NULL), fk_heap(), NULL));
        assert_ok(fk_apply_delta(&received, delta_of(&now, &old, NULL), fk_heap(), NULL));
        fk_container_free(&old);
        fk_container_free(&now);
        fk_container_free(&received);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_change_in_a_thousand_is_a_few_bytes_and_none_is_none),
        cmocka_unit_test(a_steady_state_has_its_sizes_and_allocates_nothing),
        cmocka_unit_test(edits_of_an_array_cost_what_they_touch),
        cmocka_unit_test(splices_and_changes_that_lie_apart_cost_what_they_touch),
        cmocka_unit_test(splices_are_found_among_many_changes_and_many_splices),
        cmocka_unit_test(removals_that_lie_apart_among_the_values_of_a_key_cost_what_they_touch),
        cmocka_unit_test(a_text_that_changes_in_place_is_found_wherever_it_lies),
        cmocka_unit_test(a_scrolling_log_costs_its_new_lines),
        cmocka_unit_test(large_edits_need_no_more_scratch_than_a_block),
        cmocka_unit_test(reordering_costs_the_entries_that_move),
        cmocka_unit_test(the_fewest_entries_move_wherever_the_holes_lie),
        cmocka_unit_test(a_removal_among_many_free_slots_is_small),
        cmocka_unit_test(what_a_receiver_cannot_see_is_no_change),
        cmocka_unit_test(an_entry_that_stays_keeps_the_receivers_own_members),
        cmocka_unit_test(ops_are_reported_with_both_values_once_all_are_applied),
        cmocka_unit_test(a_key_that_the_user_calls_equal_arrives_as_it_is_spelled),
        cmocka_unit_test(inconsistent_ops_are_refused),
        cmocka_unit_test(skipping_the_check_lets_a_delta_change_another_state),
        cmocka_unit_test(a_receiver_that_holds_an_unlisted_struct_is_in_another_state),
        cmocka_unit_test(negative_zero_and_nan_in_keys_columns_and_values_match_after_a_payload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
