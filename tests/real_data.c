// Real files from Debian's wamerican, unicode-data 15.0 and assimp-testmodels: `make test-data`.
#include "support/support.h"

#include <firkin/interner.h>
#include <firkin/string.h>

#include <stdio.h>

static fk_string contents_of(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) fail_msg("cannot open %s", path);
    assert_non_null(file);
    fk_string contents;
    assert_ok(fk_string_init(&contents, fk_heap(), 0));
    char buffer[4096];
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, file)) > 0;)
        assert_ok(fk_string_append(&contents, (fk_text){buffer, size}));
    assert_int_equal(ferror(file), 0);
    assert_int_equal(fclose(file), 0);
    return contents;
}

// Takes what comes before the next `separator` off `*rest`.
static fk_text take_until(fk_text *rest, const char *separator) {
    fk_text part = fk_text_slice(*rest, 0, fk_text_find(*rest, fk_text_of(separator)));
    *rest = fk_text_slice(*rest, part.size + 1, rest->size);
    return part;
}

#define FK_NAME words
#define FK_VALUE fk_string32
#include <firkin/array.h>

#define FK_NAME word_ids
#define FK_KEY fk_string32
#define FK_VALUE uint32_t
#include <firkin/map.h>

#define FK_NAME dictionary
#define FK_KEY fk_string32
#define FK_VALUE uint32_t
#include <firkin/perfect_map.h>

static words read_words(bool lower_case) {
    fk_string file = contents_of("/usr/share/dict/american-english");
    words list;
    assert_ok(words_init(&list, fk_heap(), 0));
    for (fk_text rest = fk_string_text(&file); rest.size > 0;) {
        fk_string32 word;
        assert_ok(fk_string32_set(&word, take_until(&rest, "\n")));
        for (char *c = word.c_str; *c && lower_case; c++)
            if (*c >= 'A' && *c <= 'Z') *c = (char)(*c - 'A' + 'a');
        assert_ok(words_push(&list, word));
    }
    fk_string_free(&file);
    return list;
}

static void assert_distinct_words(bool lower_case, size_t distinct) {
    words list = read_words(lower_case);
    size_t count = words_count(&list);
    uint32_t *ids = calloc(count + 1, sizeof *ids);
    fk_interner interner;
    word_ids map;
    assert_non_null(ids);
    assert_ok(fk_interner_init(&interner, fk_heap(), 0));
    for (size_t i = 0; i < count; i++)
        assert_ok(fk_interner_intern(&interner, fk_string32_text(words_at(&list, i)), &ids[i]));
    assert_int_equal(fk_interner_count(&interner), distinct);

    dictionary perfect = {0};
    assert_int_equal(
        dictionary_build(&perfect, fk_heap(), fk_heap(), words_data(&list), ids, count),
        count == distinct ? FK_OK : FK_EXISTS);
    dictionary_free(&perfect);
    assert_ok(word_ids_init(&map, fk_heap(), 0));
    assert_ok(word_ids_put_many(&map, words_data(&list), ids, count));
    assert_ok(dictionary_build_from(&perfect, fk_heap(), fk_heap(), word_ids_base(&map)));
    assert_int_equal(dictionary_count(&perfect), distinct);
    for (words_iter it = words_iterate(&list); words_next(&it);) {
        fk_text text = fk_interner_text(&interner, dictionary_get_or(&perfect, *it.value, 0));
        assert_true(fk_text_equal(text, fk_string32_text(it.value)));
        it.value->c_str[0] = '#';
        assert_false(dictionary_contains(&perfect, *it.value));
    }
    dictionary_free(&perfect);
    word_ids_free(&map);
    fk_interner_free(&interner);
    words_free(&list);
    free(ids);
}

TEST(the_word_list_has_104334_words) {
    assert_distinct_words(false, 104334);
}

TEST(the_word_list_has_102485_words_in_lower_case) {
    assert_distinct_words(true, 102485);
}

#define FK_NAME by_category
#define FK_KEY fk_string32
#define FK_VALUE uint32_t
#include <firkin/multimap.h>

#define FK_NAME characters
#define FK_KEY uint32_t
#define FK_VALUE fk_string128
#define FK_COLUMNS(ORDERED, HASHED) HASHED(fk_string32, category) ORDERED(fk_string32, sorted)
#include <firkin/column_map.h>

static void read_unicode(by_category *multimap, characters *columns) {
    fk_string file = contents_of("/usr/share/unicode/UnicodeData.txt");
    assert_ok(by_category_init(multimap, fk_heap(), 0));
    assert_ok(characters_init(columns, fk_heap(), 0));
    for (fk_text rest = fk_string_text(&file); rest.size > 0;) {
        fk_text line = take_until(&rest, "\n");
        uint32_t code = (uint32_t)strtoul(take_until(&line, ";").data, NULL, 16);
        fk_string128 name;
        fk_string32 category;
        assert_ok(fk_string128_set(&name, take_until(&line, ";")));
        assert_ok(fk_string32_set(&category, take_until(&line, ";")));
        assert_ok(by_category_add(multimap, category, code));
        assert_ok(characters_add(columns, code, name, (characters_columns){category, category}));
    }
    fk_string_free(&file);
}

TEST(unicode_has_34924_rows_in_29_categories_and_1831_capitals) {
    by_category multimap;
    characters columns;
    read_unicode(&multimap, &columns);
    const fk_string32 capitals = {"Lu"};
    assert_int_equal(by_category_count(&multimap), 34924);
    assert_int_equal(characters_count(&columns), 34924);
    assert_int_equal(by_category_count_key(&multimap, capitals), 1831);
    assert_int_equal(characters_count_category(&columns, capitals), 1831);
    assert_string_equal(characters_find(&columns, 'A')->c_str, "LATIN CAPITAL LETTER A");

    size_t keys = 0, runs = 0;
    for (fk_walk walk = fk_block_walk(by_category_type(), by_category_bytes(&multimap));
         fk_walk_next(&walk);)
        keys += walk.ordinal == 0;
    assert_int_equal(keys, 29);
    // Both give each category in the order of the file.
    for (characters_iter it = characters_ascending_sorted(&columns); characters_next(&it); runs++) {
        by_category_iter same = by_category_find(&multimap, it.columns->sorted);
        for (bool is_first = true; by_category_next(&same); is_first = false) {
            assert_true(is_first || characters_next(&it));
            assert_int_equal(*it.key, *same.value);
        }
    }
    assert_int_equal(runs, 29);
    by_category_free(&multimap);
    characters_free(&columns);
}

typedef struct vertex {
    float x, y, z;
} vertex;

static const fk_field vertex_fields[] = {FK_FIELD_F32(vertex, x), FK_FIELD_F32(vertex, y),
                                         FK_FIELD_F32(vertex, z)};
FK_SCHEMA(vertex, vertex_fields);

#define FK_NAME welded
#define FK_KEY vertex
#define FK_KEY_SCHEMA vertex_schema
#include <firkin/ordered_set.h>

// A binary STL has 80 bytes of title and a count. A triangle is a normal, three corners and 2
// bytes.
TEST(the_11196_vertices_of_a_mesh_weld_to_2117) {
    fk_string file = contents_of("/usr/share/assimp/models/STL/Wuson.stl");
    fk_text stl = fk_string_text(&file);
    assert_non_null(stl.data);
    welded set;
    assert_ok(welded_init(&set, fk_heap(), 0));
    size_t read = 0;
    for (size_t triangle = 84; triangle + 50 <= stl.size; triangle += 50, read += 3) {
        vertex corners[3];
        memcpy(corners, stl.data + triangle + sizeof(vertex), sizeof corners);
        assert_ok(welded_add_many(&set, corners, 3));
    }
    assert_int_equal(read, 11196);
    assert_int_equal(welded_count(&set), 2117);
    welded_free(&set);
    fk_string_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_word_list_has_104334_words),
        cmocka_unit_test(the_word_list_has_102485_words_in_lower_case),
        cmocka_unit_test(unicode_has_34924_rows_in_29_categories_and_1831_capitals),
        cmocka_unit_test(the_11196_vertices_of_a_mesh_weld_to_2117),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
