// The array and the string beside a plain model: a list of numbers.
#include "support/model.h"
#include "support/stamps.h"

enum { LONGEST = 4000, BATCH = 24 };

typedef struct list_model {
    size_t count;
    int32_t items[LONGEST + BATCH];
} list_model;

static void list_insert(list_model *model, size_t index, int32_t value) {
    for (size_t i = model->count++; i > index; i--) model->items[i] = model->items[i - 1];
    model->items[index] = value;
}

static void list_remove(list_model *model, size_t index) {
    for (model->count--; index < model->count; index++)
        model->items[index] = model->items[index + 1];
}

static void shorten_array(ints *array, list_model *model, dice *rng) {
    size_t index = roll(rng, model->count);
    int32_t last = model->items[model->count - 1], popped = 0;
    switch (roll(rng, 4)) {
    case 0:
        assert_true(ints_pop(array, &popped));
        assert_int_equal(popped, last);
        model->count--;
        break;
    case 1:
        ints_remove(array, index);
        list_remove(model, index);
        break;
    case 2:
        ints_swap_remove(array, index);
        model->items[index] = last;
        model->count--;
        break;
    default: model->count -= fk_min_size(index, BATCH); assert_ok(ints_resize(array, model->count));
    }
}

static fk_status step_array(fk_container *container, void *erased, dice *rng, bool growing) {
    ints *array = (ints *)container;
    list_model *model = erased;
    if (model->count > 0 && (model->count >= LONGEST || roll(rng, 10) < (growing ? 2 : 8))) {
        shorten_array(array, model, rng);
        return FK_OK;
    }
    int32_t value = (int32_t)roll(rng, 1000) - 500;
    size_t index = roll(rng, model->count + 1), count = roll(rng, BATCH);
    uint32_t choice = roll(rng, 4);
    if (choice == 0) count = fk_min_size(count, model->count - index);
    fk_status status = choice == 0   ? ints_append(array, ints_data(array) + index, count)
                       : choice == 1 ? ints_resize(array, model->count + count)
                       : choice == 2 ? ints_insert(array, index, value)
                                     : ints_push(array, value);
    if (status != FK_OK) return status;
    if (choice >= 2) list_insert(model, choice == 2 ? index : model->count, value);
    for (size_t i = 0; i < count && choice < 2; i++)
        list_insert(model, model->count, choice == 0 ? model->items[index + i] : 0);
    return FK_OK;
}

static void compare_array(fk_container *container, const void *erased) {
    const ints *array = (const ints *)container;
    const list_model *model = erased;
    assert_same_bytes((fk_bytes){ints_data(array), 4 * ints_count(array)},
                      (fk_bytes){model->items, 4 * model->count});
}

TEST(array_agrees_with_its_model) {
    run_model(&(model_subject){ints_type(), sizeof(list_model), step_array, compare_array});
}

static fk_status step_string(fk_container *container, void *erased, dice *rng, bool growing) {
    fk_string *string = (fk_string *)container;
    list_model *model = erased;
    size_t index = roll(rng, model->count + 1);
    if (model->count >= LONGEST || roll(rng, 10) < (growing ? 2 : 8)) {
        model->count -= fk_min_size(index, BATCH);
        fk_string_truncate(string, model->count);
        return FK_OK;
    }
    fk_text own = fk_text_slice(fk_string_text(string), index, roll(rng, BATCH));
    char letter = (char)('a' + roll(rng, 26));
    uint32_t choice = roll(rng, 3);
    fk_status status = choice == 0   ? fk_string_push(string, letter)
                       : choice == 1 ? fk_string_append(string, own)
                                     : fk_string_appendf(string, "%.*s", (int)own.size, own.data);
    if (status != FK_OK) return status;
    if (choice == 0) list_insert(model, model->count, letter);
    for (size_t i = 0; i < own.size && choice > 0; i++)
        list_insert(model, model->count, model->items[index + i]);
    return FK_OK;
}

static void compare_string(fk_container *container, const void *erased) {
    const fk_string *string = (const fk_string *)container;
    const list_model *model = erased;
    char wanted[LONGEST + BATCH + 1] = {0};
    for (size_t i = 0; i < model->count; i++) wanted[i] = (char)model->items[i];
    assert_int_equal(fk_string_count(string), model->count);
    assert_string_equal(fk_string_c_str(string), wanted);
}

TEST(string_agrees_with_its_model) {
    run_model(&(model_subject){fk_string_type(), sizeof(list_model), step_string, compare_string});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(array_agrees_with_its_model),
        cmocka_unit_test(string_agrees_with_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
