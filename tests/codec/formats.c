// Pins the formats. Every byte and hash here is worked out from docs/formats.md.
#include "support/family.h"
#include "support/hero.h"
#include "support/states.h"
#include "support/wire.h"

#define W(n) (n) & 0xFF, (n) >> 8 & 0xFF, (n) >> 16 & 0xFF, (n) >> 24 & 0xFF
#define LONG(n) W(n), 0, 0, 0, 0

static const fk_schema *const listed[] = {&hero_schema, &spot_schema};
static const fk_codec_options options = {
    .as_quantized = true, .schemas = listed, .schema_count = 2};

// Checks both directions, and returns the state as it now is.
static fk_container pin_payload(const fk_container *state, uint8_t count, fk_bytes body) {
    unsigned char payload[256] = {count, 0, 0, 0, W(0), (uint8_t)(16 + body.size), 0, 0,
                                  0,     0, 1, 0, 0};
    memcpy(payload + 16, body.data, body.size);
    fk_bytes expected = {payload, 16 + body.size};
    assert_same_bytes(payload_of(state, &options), expected);
    fk_container received = clone_of(state);
    (void)fk_container_clear(&received);
    assert_ok(receive(fk_decode, &received, expected, fk_heap(), &options));
    assert_string_equal(difference_of(&received, state, &options), "");
    fk_container_free(&received);
    return clone_of(state);
}

// Takes the delta of version 1, from which that of version 2 follows. Frees both states.
static void pin_delta(fk_container *from, fk_container *to, fk_bytes unchecked) {
    const unsigned char *bytes = unchecked.data;
    unsigned char checked[256] = {2, bytes[1]};
    fk_store(checked + 2, checksum_of(from, &options), 4);
    memcpy(checked + 6, bytes + 2, unchecked.size - 2);
    const fk_bytes expected[] = {{checked, unchecked.size + 4}, unchecked};
    for (size_t skips = 0; skips < 2; skips++) {
        fk_codec_options writing = options;
        writing.skips_state_check = skips;
        assert_same_bytes(delta_of(from, to, &writing), expected[skips]);
        fk_container received = clone_of(from);
        assert_ok(receive(fk_apply_delta, &received, expected[skips], fk_heap(), &options));
        assert_string_equal(difference_of(&received, to, &options), "");
        fk_container_free(&received);
    }
    fk_container_free(from);
    fk_container_free(to);
}

TEST(array) {
    ints a;
    assert_ok(ints_init(&a, fk_heap(), 0));
    assert_ok(ints_append(&a, (int32_t[]){1, -2}, 2));
    fk_container old = pin_payload(&a.base, 2, BYTES(W(1), 0xFE, 0xFF, 0xFF, 0xFF));
    assert_ok(ints_insert(&a, 0, 7));
    *ints_at(&a, 2) = 5;
    pin_delta(&old, &a.base, BYTES(1, 2, 1, 1, W(7), 8 * 1 + 2, W(5), 0));
}

TEST(string) {
    fk_string s;
    assert_ok(fk_string_init(&s, fk_heap(), 0));
    assert_ok(fk_string_append(&s, fk_text_of("a long tale is told")));
    fk_container old = pin_payload(&s.base, 19, (fk_bytes){"a long tale is told", 19});
    fk_string_clear(&s);
    assert_ok(fk_string_append(&s, fk_text_of("a long tale is to")));
    fk_container shorter = clone_of(&s.base), changed = clone_of(&s.base);
    assert_ok(fk_container_put(&changed, &(uint32_t){3}, "a"));
    assert_ok(fk_container_put(&changed, &(uint32_t){4}, "r"));
    pin_delta(&old, &s.base, BYTES(1, 19, 0x8B, 0x01, 2, 0));
    pin_delta(&shorter, &changed, BYTES(1, 17, 8 * 3 + 7, 2, 'a', 'r', 0));
}

TEST(map) {
    int_map m;
    assert_ok(int_map_init(&m, fk_heap(), 4));
    assert_ok(int_map_put_many(&m, (uint32_t[]){1, 3}, (uint32_t[]){2, 4}, 2));
    fk_container old = pin_payload(&m.base, 2, BYTES(W(1), W(3), W(2), W(4)));
    assert_true(int_map_remove(&m, 1));
    assert_ok(int_map_put_many(&m, (uint32_t[]){3, 300}, (uint32_t[]){5, 6}, 2));
    pin_delta(&old, &m.base, BYTES(1, 2, 3, W(1), 2, W(3), W(5), 1, W(300), W(6), 0));
}

TEST(set) {
    word_set s;
    assert_ok(word_set_init(&s, fk_heap(), 4));
    assert_ok(word_set_add_many(&s, (uint64_t[]){9, 8}, 2));
    fk_container old = pin_payload(&s.base, 2, BYTES(LONG(9), LONG(8)));
    word_set_clear(&s);
    assert_ok(word_set_add(&s, 7));
    pin_delta(&old, &s.base, BYTES(1, 2, 6, 1, LONG(7), 0));
}

TEST(ordered_map) {
    int_order m;
    assert_ok(int_order_init(&m, fk_heap(), 0));
    assert_ok(int_order_put_many(&m, (uint32_t[]){3, 1, 2}, (uint32_t[]){7, 8, 9}, 3));
    fk_container old = pin_payload(&m.base, 3, BYTES(W(3), W(1), W(2), W(7), W(8), W(9)));
    assert_ok(int_order_put_many(&m, (uint32_t[]){3, 0}, (uint32_t[]){6, 5}, 2));
    int_order_sort_keys(&m);
    pin_delta(&old, &m.base, BYTES(1, 3, 2, W(3), W(6), 1, W(0), W(5), 8 * 2 + 4, W(3), 0));
}

TEST(ordered_set) {
    byte_order s;
    assert_ok(byte_order_init(&s, fk_heap(), 0));
    assert_ok(byte_order_add_many(&s, (uint8_t[]){5, 6, 7, 1}, 4));
    fk_container old = pin_payload(&s.base, 4, BYTES(5, 6, 7, 1));
    assert_true(byte_order_remove(&s, 6));
    byte_order_sort_keys(&s);
    assert_ok(byte_order_add(&s, 2));
    pin_delta(&old, &s.base, BYTES(1, 4, 3, 6, 4, 1, 8 * 2 + 1, 2, 0));
}

TEST(multimap) {
    int_multi m;
    assert_ok(int_multi_init(&m, fk_heap(), 0));
    assert_ok(int_multi_add_many(&m, (uint32_t[]){1, 2, 1}, (uint32_t[]){10, 20, 11}, 3));
    fk_container old = pin_payload(&m.base, 3, BYTES(W(1), W(2), W(1), W(10), W(20), W(11)));
    assert_ok(fk_container_put_nth(&m.base, &(uint32_t){2}, 0, &(uint32_t){21}));
    assert_ok(int_multi_add(&m, 2, 22));
    assert_true(int_multi_remove_pair(&m, 1, 11));
    pin_delta(&old, &m.base, BYTES(1, 3, 2, W(2), W(21), 1, W(2), W(22), 8 * 1 + 3, W(1), 1, 0));
}

TEST(column_map) {
    players m;
    assert_ok(players_init(&m, fk_heap(), 0));
    assert_ok(players_put(&m, 4, 5, (players_columns){6, 7, 2.0, 0x109}));
    fk_container old =
        pin_payload(&m.base, 1, BYTES(W(4), W(5), W(6), 7, W(0), W(0x40000000), 9, 1));
    assert_true(players_set_team(&m, 4, 8));
    pin_delta(&old, &m.base, BYTES(1, 1, 2, W(4), 1 << 2, 8, 0));
}

static void intern(fk_interner *interner, const char *text) {
    uint32_t id;
    assert_ok(fk_interner_intern(interner, fk_text_of(text), &id));
}

TEST(interner) {
    fk_interner n;
    assert_ok(fk_interner_init(&n, fk_heap(), 0));
    intern(&n, "ox");
    intern(&n, "");
    fk_container old = pin_payload(&n.base, 2, BYTES(2, 'o', 'x', 0));
    fk_interner_clear(&n);
    intern(&n, "ox");
    intern(&n, "a");
    intern(&n, "");
    pin_delta(&old, &n.base, BYTES(1, 2, 8 * 1 + 3, 1, 1, 2, 1, 'a', 0, 0));
}

TEST(any_map) {
    fk_any_map m;
    assert_ok(fk_any_map_init(&m, fk_heap(), 0));
    assert_ok(fk_any_map_put_i16(&m, "n", -2));
    assert_ok(fk_any_map_put_bytes(&m, "b", BYTES(0, 9)));
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&m, "s", spot, &(spot){0, -8}));
    fk_container old = pin_payload(
        &m.base, 3,
        BYTES(1, 'n', 1, 'b', 1, 's', 0x22, 0xFE, 0xFF, 0xA0, 2, 0, 9, 0x90, 1, 0xFF, 0x07, 0xF8));
    assert_ok(fk_any_map_put_text(&m, "n", fk_text_of("no")));
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&m, "s", spot, &(spot){0, 7}));
    pin_delta(&old, &m.base, BYTES(1, 3, 2, 1, 'n', 0x60, 2, 'n', 'o', 2, 1, 's', 0, 2, 7, 0));
}

TEST(perfect_map) {
    int_perfect m;
    assert_ok(int_perfect_build(&m, fk_heap(), fk_heap(), (uint32_t[]){1}, (uint32_t[]){2}, 1));
    fk_container old = pin_payload(&m.base, 1, BYTES(W(1), W(2)));
    int_perfect_free(&m);
    assert_ok(
        int_perfect_build(&m, fk_heap(), fk_heap(), (uint32_t[]){1, 3}, (uint32_t[]){2, 4}, 2));
    pin_delta(&old, &m.base, BYTES(1, 1, 1, W(3), W(4), 0));
}

static int_slots three_slots(fk_handle handles[3]) {
    int_slots s;
    assert_ok(int_slots_init(&s, fk_heap(), 0));
    for (uint32_t i = 0; i < 3; i++) handles[i] = int_slots_insert(&s, 10 + i);
    assert_true(int_slots_remove(&s, handles[0]));
    return s;
}

TEST(slot_map) {
    fk_handle handles[3];
    int_slots s = three_slots(handles);
    fk_container old = pin_payload(&s.base, 2, BYTES(1, 0, 2, 2, 1, 0, 1, 1, 0, W(12), W(11)));
    assert_true(int_slots_remove(&s, handles[2]));
    pin_delta(&old, &s.base, BYTES(1, 2, 3, 2, 1, 4, 1, 1, 0, 8 * 1 + 5, 1, 2, 2, 0));
}

TEST(pool) {
    int_pool p;
    assert_ok(int_pool_init(&p, fk_heap(), 4));
    for (uint32_t i = 0; i < 4; i++) assert_ok(fk_container_put(&p.base, &i, &(uint32_t){10 + i}));
    assert_ok(int_pool_release(&p, 2));
    assert_ok(int_pool_release(&p, 0));
    fk_container old = pin_payload(&p.base, 2, BYTES(2, 2, 0, W(11), W(13)));
    assert_non_null(int_pool_acquire(&p, NULL));
    assert_ok(int_pool_release(&p, 3));
    pin_delta(&old, &p.base, BYTES(1, 2, 8 * 3 + 3, 1, W(0), 8 * 1 + 5, 1, 3, 0));
}

#define FK_NAME heroes
#define FK_VALUE hero
#define FK_VALUE_SCHEMA hero_schema
#include <firkin/array.h>

TEST(every_kind_of_field) {
    hero h = {true,          0xABCDE,  'Z',         AFRAID,      -2.0, 0.31,
              "Al",          {50, -1}, {1, 2, 511}, {{-100, 7}}, 1,    {{"Sir"}},
              {0x200000001}, {5},      99,          {0.5F},      1};
    heroes a;
    assert_ok(heroes_init(&a, fk_heap(), 0));
    assert_ok(heroes_push(&a, h));
    fk_container old = pin_payload(&a.base, 1,
                                   BYTES(1, 0xDE, 0xBC, 0x0A, 'Z', 2, W(0), W(0xC0000000), //
                                         8,                   // (0.31 - 0.1) * 31 / 0.8 is 8.1
                                         2, 'A', 'l',         // name
                                         0xFF, 0x0B, 0xFF,    // 2047 + 1023.5, rounded up; -1
                                         1, 0, 2, 0, 0xFF, 1, // skills
                                         1, 0, 0, 7,          // path
                                         3, 'S', 'i', 'r', 0, W(1), W(2), LONG(5)));
    h.skills[0] = h.skills[2] = 3;
    h.path[0].floor = 6;
    h.path[h.path_count++] = (spot){100, 0};
    h.target.bits = 6;
    h.secret = 6;
    *heroes_at(&a, 0) = h;
    pin_delta(&old, &a.base,
              BYTES(1, 1, 2, 0x00, 0x13,          // fields 8, 9 and 12 of the 13 that are sent
                    1, 3, 0, 2, 3, 0, 0,          // skills
                    2, 1, 2, 6, 0, 0xFE, 0x0F, 0, // path
                    LONG(6), 0));
}

static uint64_t mixed(uint64_t hash, const uint64_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) hash = fk_hash_u64(words[i], hash);
    return hash;
}

#define MIX(hash, ...)                                                                             \
    mixed(hash, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static uint64_t with_text(uint64_t hash, const char *text) {
    return fk_hash_bytes(text, strlen(text), hash);
}

#define FK_NAME places
#define FK_KEY fk_string32
#define FK_VALUE spot
#define FK_VALUE_SCHEMA spot_schema
#include <firkin/multimap.h>

TEST(checksum) {
    places m;
    assert_ok(places_init(&m, fk_heap(), 0));
    assert_ok(places_add(&m, (fk_string32){"inn"}, (spot){2, -1}));
    assert_ok(places_add(&m, (fk_string32){"inn"}, (spot){0, 3}));
    uint64_t first = with_text(MIX(FK_ROOT_23, 0), "inn"),
             second = with_text(MIX(FK_ROOT_23, 1), "inn");
    assert_int_equal(checksum_of(&m.base, NULL),
                     MIX(FK_ROOT_29, 2, MIX(first, 0x40000000, UINT64_MAX) + MIX(second, 0, 3)));
    assert_int_equal(checksum_of(&m.base, &options),
                     MIX(FK_ROOT_29, 2, MIX(first, 2047 + 41, UINT64_MAX) + MIX(second, 2047, 3)));
    places_free(&m);

    fk_handle handles[3];
    int_slots s = three_slots(handles);
    uint64_t sum = MIX(FK_ROOT_23, 0, 0x100000002, 2, 12) + MIX(FK_ROOT_23, 1, 0x100000001, 2, 11);
    assert_int_equal(checksum_of(&s.base, NULL), MIX(FK_ROOT_29, 2, sum, 0x200000000));
    int_slots_free(&s);

    fk_string text;
    assert_ok(fk_string_init(&text, fk_heap(), 0));
    assert_ok(fk_string_append(&text, fk_text_of("abc")));
    assert_int_equal(checksum_of(&text.base, NULL), MIX(FK_ROOT_29, 3, with_text(0, "abc")));
    fk_string_free(&text);
}

static uint64_t with_words(uint64_t hash, const fk_field *field, const unsigned char *whole) {
    for (size_t i = 0; i < fk_max_size(field->length, 1); i++) {
        const unsigned char *at = whole + field->offset + i * field->size;
        for (size_t m = 0; field->schema && m < field->schema->field_count; m++)
            hash = with_words(hash, &field->schema->fields[m], at);
        if (field->schema) continue;
        const uint64_t word = fk_load(at, field->size);
        hash =
            MIX(hash, field->kind == FK_DATA_SIGNED ? fk_sign_extend(word, 8 * field->size) : word);
    }
    return hash;
}

// Integers of any size and sign, arrays of them, and of `inner` if there is one.
static fk_schema random_words(dice *rng, fk_field *fields, uint32_t count, const fk_schema *inner) {
    static char names[48][3];
    uint32_t end = 0, align = 1;
    for (uint32_t i = 0; i < count; i++) {
        names[i][0] = (char)('a' + i / 8);
        names[i][1] = (char)('a' + i % 8);
        fields[i] = (fk_field){names[i], roll(rng, 2) ? FK_DATA_SIGNED : FK_DATA_UNSIGNED,
                               .size = 1U << roll(rng, 4)};
        if (inner && roll(rng, 4) == 0)
            fields[i] = (fk_field){names[i], FK_DATA_STRUCT, .size = inner->size, .schema = inner};
        const uint32_t own_align = fields[i].schema ? inner->align : fields[i].size;
        align = (uint32_t)fk_max_size(align, own_align);
        fields[i].length = (uint32_t)roll(rng, inner && !fields[i].schema ? 10 : 3);
        fields[i].offset = (uint32_t)fk_align_up(end, own_align);
        end = fields[i].offset + fields[i].size * (uint32_t)fk_max_size(fields[i].length, 1);
    }
    return (fk_schema){.name = "words",
                       .fields = fields,
                       .field_count = count,
                       .size = (uint32_t)fk_align_up(end, align),
                       .align = align};
}

static void assert_checksum_of_words(dice *rng, fk_kind kind, const fk_schema *schema,
                                     uint32_t count) {
    const bool has_keys = kind == FK_KIND_MAP || kind == FK_KIND_ORDERED_MAP;
    const fk_field key = {"key", FK_DATA_UNSIGNED, .size = 4},
                   value = {"value", FK_DATA_STRUCT, .size = schema->size, .schema = schema};
    fk_type type;
    fk_container state;
    assert_ok(fk_type_init(&type, kind, has_keys ? &key : NULL, &value));
    assert_ok(fk_container_init(&state, &type, fk_heap(), count));
    // The first few are removed again, so that an ordered map starts at a later place.
    const uint32_t removed = has_keys ? (uint32_t)roll(rng, 3) : 0;
    uint64_t sum = 0, bytes[1024];
    for (uint32_t i = 0; i < removed + count; i++) {
        for (size_t at = 0; at < schema->size; at++)
            ((unsigned char *)bytes)[at] = (unsigned char)roll(rng, 256);
        const uint64_t generation = 1 + roll(rng, 9), handle = generation << 32 | (count - 1 - i);
        assert_ok(
            fk_container_put(&state, kind == FK_KIND_SLOT_MAP ? (const void *)&handle : &i, bytes));
        uint64_t hash = MIX(FK_ROOT_23, kind == FK_KIND_MAP ? 0 : i - removed);
        if (kind == FK_KIND_SLOT_MAP) hash = MIX(hash, handle, generation + 1);
        if (i >= removed)
            sum += with_words(has_keys ? MIX(hash, i) : hash, &value, (const void *)bytes);
    }
    for (uint32_t i = 0; i < removed; i++) assert_ok(fk_container_remove(&state, &i));
    assert_int_equal(checksum_of(&state, NULL), MIX(FK_ROOT_29, count, sum));
    fk_container_free(&state);
}

TEST(checksum_of_any_number_of_plain_structs) {
    const fk_kind kinds[] = {FK_KIND_ARRAY, FK_KIND_MAP, FK_KIND_ORDERED_MAP, FK_KIND_SLOT_MAP,
                             FK_KIND_POOL};
    dice rng = {3};
    for (uint32_t round = 0; round < 400; round++) {
        fk_field inner_fields[3], fields[48];
        const fk_schema inner = random_words(&rng, inner_fields, 1 + (uint32_t)roll(&rng, 3), NULL);
        const fk_schema schema =
            random_words(&rng, fields, 1 + (uint32_t)roll(&rng, round % 3 ? 5 : 48), &inner);
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            assert_checksum_of_words(&rng, kinds[i], &schema, round % 2 ? round % 80 : round / 2);
    }
}

TEST(deque) {
    int_deque d;
    assert_ok(int_deque_init(&d, fk_heap(), 4));
    for (uint32_t i = 0; i < 6; i++) assert_ok(int_deque_push_ring(&d, 10 + i, 4));
    fk_container old = pin_payload(&d.base, 4, BYTES(W(12), W(13), W(14), W(15)));
    assert_int_equal(checksum_of(&d.base, NULL),
                     MIX(FK_ROOT_29, 4,
                         MIX(FK_ROOT_23, 0, 12) + MIX(FK_ROOT_23, 1, 13) + MIX(FK_ROOT_23, 2, 14) +
                             MIX(FK_ROOT_23, 3, 15)));
    assert_ok(int_deque_push_ring(&d, 16, 4));
    pin_delta(&old, &d.base, BYTES(1, 4, 3, 1, 8 * 3 + 1, 1, W(16), 0));
}

TEST(priority_queue) {
    int_queue q;
    assert_ok(int_queue_init(&q, fk_heap(), 4));
    const fk_handle first = int_queue_push(&q, 7, 70);
    fk_container old = pin_payload(&q.base, 1, BYTES(0, 0, 1, 0, W(70), W(7), W(1), W(0)));
    assert_true(int_queue_set_priority(&q, first, 9));
    assert_true(int_queue_push(&q, 3, 30).bits != 0);
    pin_delta(&old, &q.base,
              BYTES(1, 1, 2, 0, 1, 2, W(9), 8 * 1 + 1, 1, 1, 0, W(30), W(3), W(2), W(0), 0));
}

TEST(bit_set) {
    fk_bit_set s;
    assert_ok(fk_bit_set_init(&s, fk_heap(), 0));
    assert_ok(fk_bit_set_add(&s, 65));
    fk_container old = pin_payload(&s.base, 2, BYTES(W(0), W(0), W(2), W(0)));
    assert_ok(fk_bit_set_add(&s, 96));
    pin_delta(&old, &s.base, BYTES(1, 2, 8 * 1 + 2, W(2), W(1), 0));
}

TEST(sorted_map) {
    int_sorted m;
    assert_ok(int_sorted_init(&m, fk_heap(), 4));
    assert_ok(int_sorted_put_many(&m, (uint32_t[]){5, 2}, (uint32_t[]){50, 20}, 2));
    fk_container old = pin_payload(&m.base, 2, BYTES(W(2), W(5), W(20), W(50)));
    assert_int_equal(checksum_of(&m.base, NULL),
                     MIX(FK_ROOT_29, 2, MIX(FK_ROOT_23, 0, 2, 20) + MIX(FK_ROOT_23, 0, 5, 50)));
    assert_true(int_sorted_remove(&m, 5));
    assert_ok(int_sorted_put(&m, 1, 10));
    pin_delta(&old, &m.base, BYTES(1, 2, 3, W(5), 1, W(1), W(10), 0));
}

TEST(text_map) {
    int_by_text m;
    assert_ok(int_by_text_init(&m, fk_heap(), 4));
    assert_ok(int_by_text_put(&m, fk_text_of("ab"), 1));
    fk_container old = pin_payload(&m.base, 1, BYTES(2, 'a', 'b', W(1)));
    assert_int_equal(checksum_of(&m.base, NULL),
                     MIX(FK_ROOT_29, 1, MIX(with_text(MIX(FK_ROOT_23, 0), "ab"), 1)));
    assert_ok(int_by_text_put(&m, fk_text_of("ab"), 2));
    assert_ok(int_by_text_put(&m, fk_text_of("c"), 3));
    pin_delta(&old, &m.base, BYTES(1, 1, 2, 2, 'a', 'b', W(2), 1, 1, 'c', W(3), 0));
}

TEST(protocol_hash) {
    uint64_t expected = MIX(with_text(2, "multimap/field"), 6, 32, 9), hash = 0;
    expected = with_text(with_text(expected, "spot"), "x");
    expected = MIX(expected, 0, 3, 2, 12, 4, 0xC059000000000000, 0x4059000000000000);
    expected = MIX(with_text(expected, "floor"), 0, 2, 1, 4, 0, 0);
    assert_ok(fk_protocol_hash(places_type(), &hash, NULL));
    assert_int_equal(hash, expected);
    assert_ok(fk_protocol_hash(ints_type(), &hash, &(fk_codec_options){.mode = FK_MODE_RAW}));
    assert_int_equal(hash, MIX(with_text(2, "array/raw"), 0, 2, 4, 32, 0));
    assert_ok(fk_protocol_hash(ints_type(), &hash, &(fk_codec_options){.skips_state_check = true}));
    assert_int_equal(hash, MIX(with_text(1, "array/field"), 0, 2, 4, 32, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(array),
        cmocka_unit_test(string),
        cmocka_unit_test(map),
        cmocka_unit_test(set),
        cmocka_unit_test(ordered_map),
        cmocka_unit_test(ordered_set),
        cmocka_unit_test(multimap),
        cmocka_unit_test(column_map),
        cmocka_unit_test(interner),
        cmocka_unit_test(any_map),
        cmocka_unit_test(perfect_map),
        cmocka_unit_test(slot_map),
        cmocka_unit_test(pool),
        cmocka_unit_test(deque),
        cmocka_unit_test(priority_queue),
        cmocka_unit_test(bit_set),
        cmocka_unit_test(sorted_map),
        cmocka_unit_test(text_map),
        cmocka_unit_test(every_kind_of_field),
        cmocka_unit_test(checksum),
        cmocka_unit_test(protocol_hash),
        cmocka_unit_test(checksum_of_any_number_of_plain_structs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
