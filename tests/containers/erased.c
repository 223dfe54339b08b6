// What every kind of container promises through the one interface.
#include "support/family.h"
#include "support/hosts.h"
#include "support/samples.h"

static fk_type type_at_run_time(const fk_type *stamped) {
    fk_kind kind = stamped->kind;
    bool is_fixed = kind == FK_KIND_STRING || kind == FK_KIND_INTERNER || kind == FK_KIND_ANY_MAP ||
                    kind == FK_KIND_BIT_SET;
    const fk_field *key =
        stamped->key.size && stamped->keying != FK_KEYING_SPAN ? &stamped->key : NULL;
    const fk_field *value = stamped->value.size && !is_fixed ? &stamped->value : NULL;
    fk_type type;
    assert_ok(kind == FK_KIND_COLUMN_MAP ? fk_type_init_columns(&type, key, stamped->value.schema,
                                                                stamped->ordered_columns)
                                         : fk_type_init(&type, kind, key, value));
    return type;
}

static void assert_has_entries_of(const fk_container *container, const fk_container *source) {
    fk_bytes bytes = fk_container_bytes(container), wanted = fk_container_bytes(source);
    size_t seen = 0;
    for (fk_walk walk = fk_block_walk(source->type, wanted); fk_walk_next(&walk); seen++) {
        fk_walk found;
        assert_true(fk_block_find(container->type, bytes, walk.key, &found));
        while (found.ordinal < walk.ordinal) assert_true(fk_walk_next(&found));
        assert_true(fk_field_same(&source->type->key, found.key, walk.key));
        assert_true(fk_field_same(&source->type->value, found.value, walk.value));
        if (source->type->kind != FK_KIND_MULTIMAP) assert_false(fk_walk_next(&found));
    }
    assert_true(seen > 0);
    assert_int_equal(seen, fk_block_count(bytes));
    assert_int_equal(seen, fk_block_count(wanted));
}

TEST(walking_and_putting_copies_any_container_under_a_type_built_at_run_time) {
    FOR_EACH_KIND(kind) {
        fk_container source = make_sample(kind, fk_heap(), 100), copy, opened;
        fk_type type = type_at_run_time(source.type);
        if (kind == FK_KIND_PERFECT_MAP)
            assert_ok(fk_container_clone(&copy, fk_heap(), &source));
        else
            assert_ok(fk_container_init(&copy, &type, fk_heap(), 0));
        for (fk_walk walk = fk_block_walk(&type, fk_container_bytes(&source)); fk_walk_next(&walk);)
            assert_ok(fk_container_put(&copy, walk.key, walk.value));
        assert_ok(fk_container_open_const(&opened, source.type, fk_container_bytes(&copy)));
        assert_has_entries_of(&opened, &source);
        assert_ok(fk_container_check(&opened));
        fk_container_free(&source);
        fk_container_free(&copy);
    }
}

TEST(an_absent_key_is_neither_found_nor_removed) {
    FOR_EACH_KIND(kind) {
        fk_container container = make_sample(kind, fk_heap(), 20);
        sample_entry absent;
        fk_walk found;
        make_sample_entry(kind, 200, &absent);
        assert_false(
            fk_block_find(container.type, fk_container_bytes(&container), absent.key, &found));
        assert_false(fk_walk_next(&found));
        assert_int_equal(fk_container_remove(&container, absent.key),
                         kind == FK_KIND_PERFECT_MAP ? FK_INVALID : FK_NOT_FOUND);
        assert_int_equal(fk_container_remove_nth(&container, absent.key, 0),
                         kind == FK_KIND_MULTIMAP ? FK_NOT_FOUND : FK_INVALID);
        fk_container_free(&container);
    }
}

TEST(a_block_opens_as_its_own_kind_only) {
    FOR_EACH_KIND(kind) {
        fk_container container = make_sample(kind, fk_heap(), 20);
        FOR_EACH_KIND(other)
        assert_int_equal(fk_block_verify(sample_type(other), fk_container_bytes(&container)),
                         other == kind ? FK_OK : FK_MISMATCH);
        fk_container_free(&container);
    }
}

TEST(the_capacity_asked_for_fits_with_no_further_allocation) {
    FOR_EACH_KIND(kind) {
        for (uint32_t capacity = 0; capacity < 200 && kind != FK_KIND_PERFECT_MAP; capacity++) {
            strict_host host = {0};
            fk_container container;
            assert_ok(fk_container_init(&container, sample_type(kind), strict_allocator(&host),
                                        capacity / 2));
            assert_ok(fk_container_reserve(&container, capacity));
            assert_true(fk_block_capacity(fk_container_bytes(&container)) >= capacity);
            size_t requests = host.requests;
            for (uint32_t number = 0; number < capacity; number++) {
                sample_entry entry;
                make_sample_entry(kind, number, &entry);
                assert_ok(fk_container_put(&container, entry.key, entry.value));
            }
            assert_int_equal(host.requests, requests);
            fk_container_free(&container);
        }
    }
}

TEST(a_capacity_past_the_limit_is_refused_without_allocating) {
    FOR_EACH_KIND(kind) {
        strict_host host = {0};
        fk_container container = make_sample(kind, strict_allocator(&host), 3);
        size_t requests = host.requests;
        assert_int_equal(fk_container_reserve(&container, (size_t)FK_MAX_CAPACITY + 1),
                         FK_TOO_LARGE);
        if (kind >= FK_KIND_ORDERED_MAP && kind <= FK_KIND_ANY_MAP)
            assert_int_equal(fk_container_reserve(&container, 1610612736 + 1), FK_TOO_LARGE);
        assert_int_equal(host.requests, requests);
        fk_container_free(&container);
    }
}

TEST(a_column_type_needs_a_value_and_plain_columns) {
    fk_type type;
    fk_field fields[2 + FK_MAX_COLUMNS];
    char names[COUNT_OF(fields)][2];
    for (uint32_t i = 0; i < COUNT_OF(fields); i++) {
        names[i][0] = (char)('a' + i);
        names[i][1] = 0;
        fields[i] = (fk_field){.name = names[i], .kind = FK_DATA_UNSIGNED, .offset = i, .size = 1};
    }
    fk_schema row = {.name = "row", .size = COUNT_OF(fields), .fields = fields};
    const fk_status wanted[] = {FK_INVALID, FK_INVALID, FK_OK};
    for (row.field_count = 0; row.field_count < 3; row.field_count++)
        assert_int_equal(fk_type_init_columns(&type, fields, &row, 0), wanted[row.field_count]);
    assert_int_equal(fk_type_init_columns(&type, fields, &row, 4), FK_INVALID);
    row.field_count = COUNT_OF(fields);
    assert_int_equal(fk_type_init_columns(&type, fields, &row, 0), FK_TOO_LARGE);
    assert_int_equal(fk_type_init(&type, FK_KIND_COLUMN_MAP, fields, fields), FK_INVALID);
    assert_int_equal(fk_type_init(&type, FK_KIND_MAP, &fk_any_map_type()->key, fields), FK_INVALID);
}

TEST(only_the_kinds_that_keep_text_reserve_bytes) {
    FOR_EACH_KIND(kind) {
        fk_container sample = make_sample(kind, fk_heap(), 5);
        assert_int_equal(fk_container_reserve_bytes(&sample, 1000),
                         kind == FK_KIND_INTERNER || kind == FK_KIND_ANY_MAP ||
                                 kind == FK_KIND_TEXT_MAP
                             ? FK_OK
                             : FK_INVALID);
        fk_container_free(&sample);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walking_and_putting_copies_any_container_under_a_type_built_at_run_time),
        cmocka_unit_test(an_absent_key_is_neither_found_nor_removed),
        cmocka_unit_test(a_block_opens_as_its_own_kind_only),
        cmocka_unit_test(the_capacity_asked_for_fits_with_no_further_allocation),
        cmocka_unit_test(a_capacity_past_the_limit_is_refused_without_allocating),
        cmocka_unit_test(a_column_type_needs_a_value_and_plain_columns),
        cmocka_unit_test(only_the_kinds_that_keep_text_reserve_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
