#include "support/samples.h"

#include "support/family.h"

#include <stdio.h>

const char *name_of_kind(fk_kind kind) {
    static const char *const names[] = {
        "array",       "string",     "map",        "set",      "ordered_map",
        "ordered_set", "multimap",   "column_map", "interner", "any_map",
        "perfect_map", "slot_map",   "pool",       "deque",    "priority_queue",
        "bit_set",     "sorted_map", "sorted_set", "text_map"};
    return names[kind - FK_KIND_ARRAY];
}

const fk_type *sample_type(fk_kind kind) {
    const fk_type *types[] = {
        ints_type(),        fk_string_type(),   int_map_type(),     word_set_type(),
        int_order_type(),   byte_order_type(),  int_multi_type(),   players_type(),
        fk_interner_type(), fk_any_map_type(),  int_perfect_type(), int_slots_type(),
        int_pool_type(),    int_deque_type(),   int_queue_type(),   fk_bit_set_type(),
        int_sorted_type(),  word_sorted_type(), int_by_text_type()};
    return types[kind - FK_KIND_ARRAY];
}

void make_sample_entry(fk_kind kind, uint32_t number, sample_entry *entry) {
    *entry = (sample_entry){.key = {number}, .value = {number % 100 + 1}};
    fk_text text = {entry->text, (size_t)snprintf(entry->text, sizeof entry->text, "n%u", number)};
    if (kind == FK_KIND_MULTIMAP) entry->key[0] = number % 4 ? number % 5 : number;
    if (kind == FK_KIND_SLOT_MAP || kind == FK_KIND_PRIORITY_QUEUE)
        entry->key[0] |= (uint64_t)(1 + number % 3) << 32;
    if (kind == FK_KIND_INTERNER) {
        entry->key[0]++;
        memcpy(entry->value, &text, sizeof text);
    }
    if (kind == FK_KIND_ANY_MAP) {
        fk_any any =
            number % 2 ? fk_any_of_text(text) : fk_any_of_scalar(FK_DATA_SIGNED, entry->text, 8);
        memcpy(entry->key, &text, sizeof text);
        memcpy(entry->value, &any, sizeof any);
    }
    if (kind == FK_KIND_TEXT_MAP) memcpy(entry->key, &text, sizeof text);
    if (kind == FK_KIND_BIT_SET) entry->value[0] *= 0x0100000400000101;
    if (kind == FK_KIND_PRIORITY_QUEUE) {
        int_queue_row row = {number, (int32_t)(number % 7) - 3, number + 1};
        memcpy(entry->value, &row, sizeof row);
    }
    if (kind == FK_KIND_COLUMN_MAP) {
        players_row row = {
            number,
            {(int32_t)(number % 7), (uint8_t)(number % 3), -1.0 * number, (uint16_t)number}};
        memcpy(entry->value, &row, sizeof row);
    }
}

fk_container make_sample(fk_kind kind, fk_allocator allocator, uint32_t count) {
    fk_container container;
    if (kind == FK_KIND_PERFECT_MAP) {
        fk_container source = make_sample(FK_KIND_MAP, fk_heap(), count);
        assert_ok(
            fk_container_build_from(&container, sample_type(kind), allocator, fk_heap(), &source));
        fk_container_free(&source);
        return container;
    }
    assert_ok(fk_container_init(&container, sample_type(kind), allocator, 0));
    sample_entry entry;
    for (uint32_t number = 0; number < count; number++) {
        make_sample_entry(kind, number, &entry);
        assert_ok(fk_container_put(&container, entry.key, entry.value));
    }
    for (uint32_t number = 0; number < count / 2 && kind != FK_KIND_INTERNER; number += 4) {
        make_sample_entry(kind, number, &entry);
        (void)fk_container_remove(&container, entry.key);
    }
    // A deque then wraps, whatever its capacity.
    int_deque *deque = (int_deque *)&container;
    for (uint32_t turn = 0, value; kind == FK_KIND_DEQUE && count > 2 && turn < count / 4 + 3;
         turn++)
        if (int_deque_pop_back(deque, &value)) assert_ok(int_deque_push_front(deque, value));
    return container;
}
