#include "support/family.h"
#include "support/hosts.h"
#include "support/model.h"

#include <stdio.h>

static uint32_t intern(fk_interner *names, const char *data, size_t size) {
    uint32_t id;
    assert_ok(fk_interner_intern(names, (fk_text){data, size}, &id));
    return id;
}

TEST(ids_are_dense_from_one_and_nuls_are_text) {
    fk_interner names;
    assert_ok(fk_interner_init(&names, fk_heap(), 0));
    assert_int_equal(fk_interner_find(&names, fk_text_of("")), 0);
    assert_int_equal(intern(&names, NULL, 0), 1);
    assert_int_equal(intern(&names, "a\0b", 3), 2);
    assert_int_equal(intern(&names, "a\0c", 3), 3);
    assert_int_equal(intern(&names, "abc", 1), 4);
    assert_int_equal(intern(&names, "\0", 1), 5);
    assert_int_equal(intern(&names, "", 0), 1);
    assert_int_equal(fk_interner_find(&names, fk_text_of("b")), 0);
    assert_int_equal(fk_interner_count(&names), 5);
    assert_true(fk_text_equal(fk_interner_text(&names, 3), (fk_text){"a\0c", 3}));
    assert_string_equal(fk_interner_text(&names, 4).data, "a");
    assert_non_null(fk_interner_text(&names, 1).data);
    assert_null(fk_interner_text(&names, 0).data);
    assert_null(fk_interner_text(&names, 6).data);
    fk_interner_free(&names);
}

TEST(its_own_text_can_be_interned_across_growth) {
    strict_host host = {0};
    fk_interner names;
    char text[300];
    for (size_t i = 0; i < sizeof text; i++) text[i] = (char)i;
    assert_ok(fk_interner_init(&names, strict_allocator(&host), 0));
    for (uint32_t id = intern(&names, text, sizeof text); id < sizeof text; id++) {
        fk_text own = fk_interner_text(&names, id);
        assert_int_equal(intern(&names, own.data + 1, own.size - 1), id + 1);
        assert_memory_equal(fk_interner_text(&names, id + 1).data, text + id, sizeof text - id);
    }
    fk_bytes whole = fk_interner_bytes(&names);
    assert_int_equal(fk_interner_intern(&names, (fk_text){whole.data, whole.size}, &(uint32_t){0}),
                     FK_INVALID);
    fk_interner_free(&names);
}

TEST(both_capacities_are_kept_exactly) {
    fk_interner names;
    uint32_t id = 9;
    fk_options options = {.capacity = 2, .byte_capacity = 8, .fixed = true};
    assert_ok(fk_interner_init_with(&names, fk_heap(), &options));
    assert_int_equal(intern(&names, "four", 4), 1);
    assert_int_equal(fk_interner_intern(&names, fk_text_of("one"), &id), FK_FULL);
    assert_int_equal(id, 0);
    assert_int_equal(intern(&names, "ab", 2), 2);
    assert_int_equal(intern(&names, "four", 4), 1);
    assert_int_equal(fk_interner_byte_count(&names), 8);
    fk_interner_free(&names);

    strict_host host = {0};
    assert_ok(fk_interner_init(&names, strict_allocator(&host), 10));
    assert_ok(fk_interner_reserve(&names, 1000));
    for (int i = 0; i < 1000; i++) {
        char name[16];
        intern(&names, name, (size_t)snprintf(name, sizeof name, "%015d", i));
    }
    assert_int_equal(host.requests, 2);
    assert_ok(fk_interner_reserve_bytes(&names, 20000));
    assert_int_equal(fk_interner_byte_capacity(&names), 20000);
    assert_int_equal(fk_interner_reserve_bytes(&names, (size_t)FK_MAX_BYTE_CAPACITY + 1),
                     FK_TOO_LARGE);
    assert_int_equal(fk_interner_intern(&names, (fk_text){"", SIZE_MAX}, &id), FK_TOO_LARGE);
    assert_ok(fk_interner_shrink(&names));
    assert_int_equal(fk_interner_byte_capacity(&names), 16000);
    fk_interner_free(&names);
}

TEST(the_erased_interface_keeps_ids_dense_and_texts_distinct) {
    fk_interner names;
    assert_ok(fk_interner_init(&names, fk_heap(), 0));
    fk_container *erased = fk_interner_base(&names);
    fk_text a = fk_text_of("a"), b = fk_text_of("b");
    const uint32_t ids[] = {0, 1, 2, 3};
    assert_int_equal(fk_container_put(erased, &ids[0], &a), FK_INVALID);
    assert_int_equal(fk_container_put(erased, &ids[2], &a), FK_INVALID);
    assert_ok(fk_container_put(erased, &ids[1], &a));
    assert_ok(fk_container_put(erased, &ids[1], &a));
    assert_int_equal(fk_container_put(erased, &ids[1], &b), FK_EXISTS);
    assert_int_equal(fk_container_put(erased, &ids[2], &a), FK_EXISTS);
    assert_ok(fk_container_put(erased, &ids[2], &b));
    assert_int_equal(fk_container_remove(erased, &ids[1]), FK_INVALID);
    assert_int_equal(fk_container_remove(erased, &ids[3]), FK_NOT_FOUND);
    assert_int_equal(fk_container_remove(erased, &ids[0]), FK_NOT_FOUND);
    fk_interner_free(&names);
}

// The model lists the numbers that texts are made from.
enum { NUMBERS = 600, LONGEST = 40 };

typedef struct list {
    uint32_t count, numbers[NUMBERS];
} list;

static fk_text text_for(uint32_t number, char *buffer) {
    memset(buffer, 0, LONGEST);
    memcpy(buffer, &number, sizeof number);
    return (fk_text){buffer, 2 + number % (LONGEST - 2)};
}

static fk_status step(fk_container *container, void *erased, dice *rng, bool growing) {
    fk_interner *names = (fk_interner *)container;
    list *model = erased;
    if (!growing && model->count > 0 && roll(rng, 3) != 0) {
        assert_ok(fk_container_remove(container, &model->count));
        model->count--;
        return FK_OK;
    }
    char buffer[LONGEST];
    uint32_t number = roll(rng, NUMBERS), place = 0, id;
    while (place < model->count && model->numbers[place] != number) place++;
    fk_text text = text_for(number, buffer);
    assert_int_equal(fk_interner_find(names, text), place < model->count ? place + 1 : 0);
    assert_int_equal(fk_interner_contains(names, text), place < model->count);
    fk_status status = fk_interner_intern(names, text, &id);
    assert_int_equal(id, status == FK_OK ? place + 1 : 0);
    if (status == FK_OK && place == model->count) model->numbers[model->count++] = number;
    assert_true(status == FK_OK || place == model->count);
    return status;
}

static void compare(fk_container *container, const void *erased) {
    const fk_interner *names = (const fk_interner *)container;
    const list *model = erased;
    uint32_t seen = 0;
    for (fk_interner_iter it = fk_interner_iterate(names); fk_interner_next(&it); seen++) {
        char buffer[LONGEST];
        assert_int_equal(*it.key, seen + 1);
        assert_true(fk_text_equal(*it.value, text_for(model->numbers[seen], buffer)));
    }
    assert_int_equal(seen, model->count);
}

TEST(interner_agrees_with_its_model) {
    run_model(&(model_subject){fk_interner_type(), sizeof(list), step, compare});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_dense_from_one_and_nuls_are_text),
        cmocka_unit_test(its_own_text_can_be_interned_across_growth),
        cmocka_unit_test(both_capacities_are_kept_exactly),
        cmocka_unit_test(the_erased_interface_keeps_ids_dense_and_texts_distinct),
        cmocka_unit_test(interner_agrees_with_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
