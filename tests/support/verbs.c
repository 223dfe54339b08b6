#include "support/verbs.h"

#include "support/family.h"

static const uint8_t KEYS = 24;

// Keeps the compiler from dropping a lookup.
static _Thread_local volatile uint64_t seen;

void use_reading_verbs(const fk_container *container) {
    const fk_type *type = container->type;
    const fk_bytes bytes = fk_container_bytes(container);
    size_t count = 0;
    for (fk_walk walk = fk_block_walk(type, bytes), found; fk_walk_next(&walk); count++) {
        assert_true(fk_field_same(&type->value, walk.value, walk.value));
        seen = fk_block_find(type, bytes, walk.key, &found);
    }
    assert_int_equal(count, fk_block_count(bytes));
    seen = fk_container_check(container);
}

#define THIN_OUT(name, container)                                                                  \
    for (name##_iter it = name##_iterate(container); name##_next(&it);)                            \
        if ((seen = seen + 1) % 3 == 0) name##_remove_at(&it)

// What the map and the ordered map share.
#define USE_MAP(name, map)                                                                         \
    for (uint32_t key = 0; key < KEYS; key++) {                                                    \
        seen = name##_get_or(map, key, 0) + name##_remove(map, key * 3);                           \
        seen = name##_get_or_add(map, key * 5, NULL) != NULL;                                      \
        seen = name##_put(map, key * 7, key) + name##_add(map, key * 9, key);                      \
    }                                                                                              \
    (void)name##_put_many(map, (uint32_t[]){1, 99, 1}, (uint32_t[]){1, 2, 3}, 3);                  \
    THIN_OUT(name, map)

#define USE_SET(name, set)                                                                         \
    for (uint8_t key = 0; key < KEYS; key++) {                                                     \
        seen = name##_contains(set, key) + name##_remove(set, (uint8_t)(key * 3));                 \
        seen = name##_add(set, (uint8_t)(key * 5));                                                \
    }                                                                                              \
    (void)name##_add_many(set, (name##_key_type[]){1, 99, 1}, 3);                                  \
    THIN_OUT(name, set)

static int by_size(const int32_t *a, const int32_t *b) {
    return (*a > *b) - (*a < *b);
}

static void use_array(ints *array) {
    int32_t last = 0;
    (void)ints_pop(array, &last);
    (void)ints_append(array, ints_data(array), ints_count(array) / 2);
    (void)ints_insert(array, ints_count(array) / 2, last);
    if (ints_push(array, last) == FK_OK) ints_swap_remove(array, 0);
    if (ints_push_zero(array)) ints_remove(array, 0);
    (void)ints_resize(array, ints_count(array) + 2);
    ints_sort(array, by_size);
    THIN_OUT(ints, array);
}

static void use_string(fk_string *string) {
    seen = strlen(fk_string_c_str(string));
    (void)fk_string_append(string, fk_string_text(string));
    (void)fk_string_appendf(string, "%d", 12345);
    fk_string_truncate(string, fk_string_count(string) / 2);
}

static void use_order(int_order *map) {
    for (uint32_t key = 0; key < KEYS; key++) (void)int_order_move_to_tail(map, key);
    assert_int_equal(int_order_first(map).key == NULL, int_order_last(map).key == NULL);
    USE_MAP(int_order, map);
    int_order_sort_keys(map);
}

static void use_ordered_set(byte_order *set) {
    for (uint8_t key = 0; key < KEYS; key++) seen = byte_order_move_to_tail(set, key);
    assert_int_equal(byte_order_first(set).key == NULL, byte_order_last(set).key == NULL);
    USE_SET(byte_order, set);
    byte_order_sort_keys(set);
}

static void use_multimap(int_multi *map) {
    (void)fk_container_remove_nth(int_multi_base(map), &(uint32_t){1}, 1);
    (void)fk_container_put_nth(int_multi_base(map), &(uint32_t){2}, 1, &(uint32_t){1});
    for (uint32_t key = 0; key < KEYS; key++) {
        for (int_multi_iter it = int_multi_find(map, key); int_multi_next(&it);)
            if (*it.value % 4 == 1) int_multi_remove_at(&it);
        seen = int_multi_count_key(map, key) + int_multi_remove_pair(map, key, key + 1);
        (void)int_multi_add_if_absent(map, key % 5, key);
    }
    (void)int_multi_add_many(map, (uint32_t[]){1, 99, 1}, (uint32_t[]){1, 2, 3}, 3);
    seen = int_multi_remove(map, 3);
    THIN_OUT(int_multi, map);
}

static void use_columns(players *map) {
    for (uint32_t key = 0; key < KEYS; key += 3) {
        (void)players_set_score(map, key, (int32_t)key % 5);
        (void)players_set_team(map, key + 1, (uint8_t)(key % 2));
        seen = players_count_room(map, (uint16_t)key) + players_remove(map, key * 7);
        (void)players_add(map, key * 5, key, (players_columns){3, 1, 0.5, 2});
        (void)players_put(map, key + 2, key, (players_columns){2, 0, -1, 3});
    }
    for (players_iter it = players_reverse_range_score(map, 1, 3); players_next(&it);)
        players_remove_at(&it);
    for (players_iter it = players_find_team(map, 1); players_next(&it);) players_remove_at(&it);
    for (players_iter it = players_ascending_time(map); players_next(&it);)
        if (*it.key % 2) players_remove_at(&it);
    for (players_iter it = players_descending_score(map); players_next(&it);) seen = *it.value;
    for (players_iter it = players_range_time(map, -9, -2); players_next(&it);) seen = *it.value;
    assert_int_equal(players_max_time(map).key == NULL, players_is_empty(map));
    assert_int_equal(players_min_score(map).key == NULL, players_is_empty(map));
    THIN_OUT(players, map);
}

static void use_interner(fk_interner *interner) {
    for (fk_interner_iter it = fk_interner_iterate(interner); fk_interner_next(&it);) seen = 1;
    for (uint32_t id = 1; id <= KEYS && id <= fk_interner_count(interner); id++) {
        const fk_text text = fk_interner_text(interner, id);
        uint32_t other;
        seen = fk_interner_find(interner, text) + strlen(text.data);
        (void)fk_interner_intern(interner, fk_text_slice(text, 0, text.size / 2), &other);
    }
}

static void use_any_map(fk_any_map *map) {
    for (uint32_t i = 0; i < 8; i++) {
        const char key[] = {'n', (char)('0' + i), 0};
        fk_text text;
        int64_t number;
        if (fk_any_map_get_text(map, key, &text) == FK_OK)
            (void)fk_any_map_put_text(map, "n2", text);
        if (fk_any_map_get_i64(map, key, &number) == FK_OK) seen = fk_any_map_remove(map, key);
        (void)fk_any_map_put_text(map, "n1", (fk_text){"12345678", i});
    }
    THIN_OUT(fk_any_map, map);
}

static void use_slots(int_slots *slots) {
    for (uint32_t i = 0; i < KEYS; i++) {
        const fk_handle guess = fk_handle_of(i, 1 + i % 3);
        seen = int_slots_get(slots, guess) != NULL && int_slots_remove(slots, guess);
        seen = i % 3 ? int_slots_insert(slots, i).bits : int_slots_insert_at(slots, guess, i);
    }
    for (size_t i = 0; i < int_slots_count(slots); i++)
        assert_ptr_equal(int_slots_get(slots, int_slots_handle_at(slots, i)),
                         int_slots_data(slots) + i);
    THIN_OUT(int_slots, slots);
}

static void use_pool(int_pool *pool) {
    for (size_t i = 0; i < KEYS; i++) {
        if (int_pool_in_use(pool, i * 2)) seen = *int_pool_at(pool, i * 2);
        (void)int_pool_release(pool, i * 3);
        seen = int_pool_acquire(pool, NULL) != NULL;
    }
    THIN_OUT(int_pool, pool);
}

static void use_deque(int_deque *deque) {
    for (uint32_t i = 0, value = 0; i < KEYS; i++) {
        (void)(i % 3 ? int_deque_push_back(deque, i) : int_deque_push_front(deque, i));
        (void)(i % 4 ? int_deque_pop_front(deque, &value) : int_deque_pop_back(deque, &value));
        (void)int_deque_push_ring(deque, value, KEYS + i % 3);
    }
    if (!int_deque_is_empty(deque)) int_deque_remove(deque, int_deque_adjacent(deque, 0) / 2);
    assert_int_equal(int_deque_first(deque) == NULL, int_deque_last(deque) == NULL);
    THIN_OUT(int_deque, deque);
}

static void use_queue(int_queue *queue) {
    for (uint32_t i = 0; i < KEYS; i++) {
        const fk_handle guess = fk_handle_of(i, 1 + i % 3);
        (void)(i % 2 ? int_queue_remove(queue, guess) : int_queue_set_priority(queue, guess, -1));
        seen = int_queue_push(queue, (int32_t)(i % 5), i).bits;
        if (i % 3 == 0) seen = int_queue_pop_up_to(queue, 2, NULL, NULL);
    }
    assert_int_equal(int_queue_contains(queue, int_queue_first(queue)), !int_queue_is_empty(queue));
    THIN_OUT(int_queue, queue);
}

static void use_bits(fk_bit_set *bits) {
    for (size_t i = 0; i < KEYS; i++) {
        seen = fk_bit_set_contains(bits, i * 61) && fk_bit_set_remove(bits, i * 67);
        seen = fk_bit_set_add(bits, i * 71) + fk_bit_set_flip_range(bits, i * 50, 3 * i);
        seen = fk_bit_set_find(bits, i * 90) + fk_bit_set_find_clear(bits, i * 90);
    }
    fk_bit_set_and(bits, bits);
    seen = fk_bit_set_count(bits) + fk_bit_set_is_subset(bits, bits);
    THIN_OUT(fk_bit_set, bits);
}

#define USE_RANKS(name, sorted)                                                                    \
    for (uint32_t key = 0; key < 9 * KEYS; key += 9) {                                             \
        seen = name##_rank(sorted, key) + (name##_at(sorted, key).key != NULL);                    \
        seen = name##_floor(sorted, key).key != name##_upper_bound(sorted, key).key;               \
        for (name##_iter it = name##_reverse_range(sorted, key, key + 3); name##_next(&it);)       \
            name##_remove_at(&it);                                                                 \
        for (name##_iter it = name##_range(sorted, key, key + key); name##_next(&it);)             \
            seen = *it.key;                                                                        \
    }                                                                                              \
    assert_int_equal(name##_first(sorted).key == NULL, name##_last(sorted).key == NULL)

static void use_sorted_map(int_sorted *map) {
    USE_RANKS(int_sorted, map);
    USE_MAP(int_sorted, map);
}

static void use_sorted_set(word_sorted *set) {
    USE_RANKS(word_sorted, set);
    USE_SET(word_sorted, set);
}

static void use_text_map(int_by_text *map) {
    for (uint32_t i = 0; i < KEYS; i++) {
        const char name[] = {'n', (char)('0' + i % 10), 'x', 'y'};
        seen = int_by_text_get_or(map, (fk_text){name, 2}, 0);
        seen = int_by_text_remove(map, (fk_text){name, 2 + i % 2});
        seen = int_by_text_put(map, (fk_text){name, i % 5}, i);
    }
    int_by_text_iter first = int_by_text_iterate(map);
    if (int_by_text_next(&first)) (void)int_by_text_add(map, fk_text_slice(*first.key, 0, 1), 1);
    THIN_OUT(int_by_text, map);
}

void use_stamped_verbs(fk_container *container) {
    const bool was_whole = fk_container_check(container) == FK_OK;
    switch (container->type->kind) {
    case FK_KIND_ARRAY: use_array((ints *)container); break;
    case FK_KIND_STRING: use_string((fk_string *)container); break;
    case FK_KIND_MAP: USE_MAP(int_map, (int_map *)container); break;
    case FK_KIND_SET: USE_SET(word_set, (word_set *)container); break;
    case FK_KIND_ORDERED_MAP: use_order((int_order *)container); break;
    case FK_KIND_ORDERED_SET: use_ordered_set((byte_order *)container); break;
    case FK_KIND_MULTIMAP: use_multimap((int_multi *)container); break;
    case FK_KIND_COLUMN_MAP: use_columns((players *)container); break;
    case FK_KIND_INTERNER: use_interner((fk_interner *)container); break;
    case FK_KIND_ANY_MAP: use_any_map((fk_any_map *)container); break;
    case FK_KIND_SLOT_MAP: use_slots((int_slots *)container); break;
    case FK_KIND_POOL: use_pool((int_pool *)container); break;
    case FK_KIND_DEQUE: use_deque((int_deque *)container); break;
    case FK_KIND_PRIORITY_QUEUE: use_queue((int_queue *)container); break;
    case FK_KIND_BIT_SET: use_bits((fk_bit_set *)container); break;
    case FK_KIND_SORTED_MAP: use_sorted_map((int_sorted *)container); break;
    case FK_KIND_SORTED_SET: use_sorted_set((word_sorted *)container); break;
    case FK_KIND_TEXT_MAP: use_text_map((int_by_text *)container); break;
    case FK_KIND_PERFECT_MAP:
        for (uint32_t key = 0; key < KEYS; key++)
            seen = int_perfect_get_or((int_perfect *)container, key, 0);
    }
    if (was_whole) assert_ok(fk_container_check(container));
}

void use_erased_verbs(fk_container *container, const fk_container *donor) {
    const bool was_whole = fk_container_check(container) == FK_OK;
    const size_t half = fk_block_count(fk_container_bytes(donor)) / 2;
    size_t number = 0;
    for (fk_walk at = fk_block_walk(donor->type, fk_container_bytes(donor)); fk_walk_next(&at);
         number++) {
        if (number % 3 == 1) (void)fk_container_remove(container, at.key);
        if (number % 3 != 2) (void)fk_container_put(container, at.key, at.value);
        if (number == half) (void)fk_container_shrink(container);
    }
    (void)fk_container_reserve(container, fk_block_of(container)->capacity + 1);
    use_reading_verbs(container);
    // Damage that left the block whole, such as to a value, must not spread.
    if (was_whole) assert_ok(fk_container_check(container));
    (void)fk_container_clear(container);
    use_reading_verbs(container);
}

static unsigned char wire[1 << 20];

// Hands the delta between two states to a clone of the first.
static void send_delta(const fk_container *from, const fk_container *to,
                       const fk_codec_options *options) {
    fk_container receiver;
    size_t size;
    if (fk_encode_delta(to->type, fk_container_bytes(from), fk_container_bytes(to), fk_heap(), wire,
                        sizeof wire, &size, options) != FK_OK)
        return;
    assert_ok(fk_container_clone(&receiver, fk_heap(), from));
    (void)fk_apply_delta(&receiver, (fk_bytes){wire, size}, fk_heap(), options);
    use_reading_verbs(&receiver);
    fk_container_free(&receiver);
}

void use_codec(fk_container *container, const fk_container *donor,
               const fk_codec_options *options) {
    const fk_type *type = container->type;
    const fk_bytes own = fk_container_bytes(container), other = fk_container_bytes(donor);
    fk_string text;
    uint64_t checksum;
    size_t size;
    assert_ok(fk_string_init(&text, fk_heap(), 0));
    (void)fk_encode(type, own, wire, sizeof wire, &size, options);
    (void)fk_checksum(type, own, &checksum, options);
    (void)fk_print_json(type, own, &text, options);
    (void)fk_first_difference(type, own, other, fk_heap(), "a", &text, options);
    (void)fk_print_differences(type, other, own, fk_heap(), "b", &text, options);
    fk_string_free(&text);
    send_delta(container, donor, options);
    send_delta(donor, container, options);
    assert_ok(fk_encode(type, other, wire, sizeof wire, &size, options));
    (void)fk_decode(container, (fk_bytes){wire, size}, fk_heap(), options);
    use_reading_verbs(container);
}
