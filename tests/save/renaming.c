// Names that pass from one field, component or named container to another.
#include "support/stage.h"

#include <firkin/any_map.h>

enum { MOST = 6 };

static fk_problem problem;
static const fk_component first = {1};

// One version of a program. Each item is "name" or "name=aliases", and holds one byte.
typedef struct version {
    char items[MOST][64];
    const char *retired;
} version;

typedef enum form { AS_FIELDS, AS_COMPONENTS, FORMS } form;

typedef struct program {
    version texts;
    fk_field fields[MOST];
    fk_schema schema;
    form form;
    fk_world *world;
} program;

static void describe(program *p, const version *v) {
    *p = (program){.texts = *v};
    uint32_t count = 0;
    for (; count < MOST && v->items[count][0]; count++) {
        char *name = p->texts.items[count], *alias = strchr(name, '=');
        if (alias) *alias++ = 0;
        p->fields[count] = (fk_field){name, FK_DATA_UNSIGNED, count, 1, .alias = alias};
    }
    p->schema = (fk_schema){"s", count, 1, p->fields, .field_count = count};
}

static const fk_field byte_field = {"x", FK_DATA_UNSIGNED, .size = 1};
static const fk_schema byte_schema = {"byte", 1, 1, &byte_field, .field_count = 1};

static void start(program *p, const version *v, form as) {
    describe(p, v);
    p->form = as;
    const fk_world_options options = {1 << 15, fk_heap(), .retired = v->retired};
    assert_ok(fk_world_create(&p->world, &options));
    if (as == AS_FIELDS)
        registered(p->world, (fk_component_options){"s", &p->schema, .is_singleton = true});
    for (size_t i = 0; as == AS_COMPONENTS && i < p->schema.size; i++)
        registered(p->world,
                   (fk_component_options){p->fields[i].name, &byte_schema, .is_singleton = true,
                                          .alias = p->fields[i].alias});
}

static char *item_of(const program *p, const fk_world *world, uint32_t i) {
    if (p->form == AS_FIELDS) return (char *)fk_world_get(world, fk_singleton(), first) + i;
    return fk_world_get(world, fk_singleton(), (fk_component){i + 1});
}

// An item with its default reads as '.'.
static const char *values_in(const program *p, const fk_world *world) {
    static char values[MOST + 1];
    memset(values, 0, sizeof values);
    for (uint32_t i = 0; i < p->schema.size; i++) {
        values[i] = *item_of(p, world, i);
        if (!values[i]) values[i] = '.';
    }
    return values;
}

// The items hold '1', '2' and so on.
static fk_save *save_by(const version *v, form as) {
    program p;
    start(&p, v, as);
    for (uint32_t i = 0; i < p.schema.size; i++) *item_of(&p, p.world, i) = (char)('1' + i);
    fk_save *save = save_of(&(fk_save_contents){.world = p.world});
    fk_world_free(p.world);
    return save;
}

// The values that are loaded, or NULL. A view, if there is one, has the same.
static const char *load_by(const version *v, form as, const fk_save *save) {
    program p;
    fk_world *view = NULL;
    char viewed[MOST + 1] = "";
    start(&p, v, as);
    if (fk_save_view_world(&view, save, p.world, fk_heap(), NULL) == FK_OK)
        memcpy(viewed, values_in(&p, view), sizeof viewed);
    const fk_status status = fk_world_load(p.world, save, fk_heap(), &problem);
    const char *values = status == FK_OK ? values_in(&p, p.world) : NULL;
    if (!values) assert_int_equal(status, FK_MISMATCH);
    if (values && view) assert_string_equal(viewed, values);
    fk_world_free(view);
    fk_world_free(p.world);
    return values;
}

static const char *migrate(const version *from, const version *to, form as) {
    fk_save *save = save_by(from, as);
    const char *values = load_by(to, as, save);
    fk_save_free(save);
    return values;
}

static void assert_migrates(const version *from, const version *to, form as, const char *expected) {
    const char *values = migrate(from, to, as);
    assert_string_equal(values ? values : problem.text, expected);
}

#define ITEMS(...)                                                                                 \
    {                                                                                              \
        .items = { __VA_ARGS__ }                                                                   \
    }

TEST(each_value_follows_its_renaming_once) {
    static const struct {
        version from, to;
        const char *loaded;
    } cases[] = {
        {ITEMS("a", "b"), ITEMS("a=b", "b=a"), "21"},
        {ITEMS("a", "b"), ITEMS("b=a", "a=b"), "12"},
        {ITEMS("a", "b", "c"), ITEMS("a=c", "b=a", "c=b"), "312"},
        {ITEMS("a", "b", "c"), ITEMS("a=b", "b=a", "c=c"), "213"},
        {ITEMS("a", "b", "c", "d"), ITEMS("a=d", "b=c", "c=b", "d=a"), "4321"},
        {ITEMS("a", "b", "c"), ITEMS("b=a", "c=b", "d=c"), "123"},
        {ITEMS("a", "b", "c"), ITEMS("c=b,a", "d=c,b", "e=d,c"), "123"},
        {ITEMS("a"), ITEMS("a", "b=a"), ".1"},
        {ITEMS("a"), ITEMS("b=a", "c= z , a "), "11"},
        {ITEMS("a=b", "b=a"), ITEMS("a=b,y", "b=z,a"), "12"},
        {ITEMS("a=y,b", "b=z,a"), ITEMS("a=b", "b=a"), "12"},
        {ITEMS("a=b", "b=a"), ITEMS("a", "b"), "12"},
        {ITEMS("a=b", "b=a"), ITEMS("a=a,b", "b=b,a"), "21"},
        {ITEMS("b=a", "c=b", "a=c"), ITEMS("c=a,b", "a=b,c", "b=c,a"), "123"},
        {ITEMS("old=hp", "hp"), ITEMS("older=hp,old", "old=hp", "hp"), "12."},
        {ITEMS("coins=gold", "gold"), ITEMS("cash=gold,coins", "gold", "coins"), "12."},
        {ITEMS("a", "b"), {{"b=a"}, "b, s.b"}, "1"},
        {ITEMS("a", "b"), {{"b=a"}, "a, s.a"}, "2"},
        {ITEMS("b=a", "a"), {{"b=a", "a"}, "*"}, "12"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (form as = 0; as < FORMS; as++) {
            char own[] = "123456";
            own[strlen(cases[i].loaded)] = 0;
            assert_migrates(&cases[i].from, &cases[i].to, as, cases[i].loaded);
            assert_migrates(&cases[i].to, &cases[i].to, as, own);
        }
}

TEST(aliases_that_can_be_read_in_two_ways_are_refused) {
    const version plain = ITEMS("a", "b"), swapped_back = ITEMS("a=a,b", "b=b,a");
    assert_migrates(&plain, &swapped_back, AS_FIELDS,
                    "s.b: either of the saved \"a\" and \"b\" could be it");
    assert_migrates(&plain, &swapped_back, AS_COMPONENTS,
                    "b: either of the saved \"a\" and \"b\" could be it");
    const version merged = ITEMS("b=a");
    assert_migrates(&plain, &merged, AS_FIELDS,
                    "s.b: either of the saved \"b\" and \"a\" could be it");
}

static void rename_at_random(dice *rng, version *v, size_t count) {
    char names[] = "abcdefgh";
    bool is_kept[MOST];
    for (size_t i = 0; i < count; i++) {
        is_kept[i] = roll(rng, 3) == 0;
        if (is_kept[i]) names[v->items[i][0] - 'a'] = 0;
    }
    for (size_t i = 0; i < count; i++) {
        char *item = v->items[i];
        if (is_kept[i]) continue;
        size_t pick = roll(rng, 8);
        while (!names[pick]) pick = (pick + 1) % 8;
        if (names[pick] != item[0]) {
            const size_t end = strlen(item);
            item[end] = end == 1 ? '=' : ',';
            item[end + 1] = item[0];
        }
        item[0] = names[pick];
        names[pick] = 0;
    }
}

TEST(after_any_renamings_a_save_loads_right_or_not_at_all) {
    dice rng = {19};
    size_t loads = 0;
    for (int round = 0; round < 300; round++) {
        version history[3] = {ITEMS("a", "b", "c", "d")};
        for (size_t i = 1; i < COUNT_OF(history); i++) {
            history[i] = history[i - 1];
            rename_at_random(&rng, &history[i], 4);
        }
        for (size_t to = 0; to < COUNT_OF(history); to++)
            for (size_t from = 0; from <= to; from++) {
                const char *values = migrate(&history[from], &history[to], (form)(round % FORMS));
                if (from == to || to == 1) assert_non_null(values);
                if (values) assert_string_equal(values, "1234");
                loads += values != NULL;
            }
    }
    assert_true(loads > 1700);
}

static const version plain = ITEMS("a", "b"), swapped = ITEMS("a=b", "b=a");

// The struct is the key, is nested in the value, or is in an any map.
typedef struct holder {
    program p;
    fk_field member;
    fk_schema outer;
    fk_type type;
    const fk_schema *listed;
    fk_named_container named;
} holder;

static void describe_holder(holder *h, const version *v, fk_kind kind) {
    describe(&h->p, v);
    h->listed = &h->p.schema;
    h->member = fk_field_of_schema(h->listed);
    h->member.name = "inner";
    h->outer = (fk_schema){"outer", 2, 1, &h->member, .field_count = 1};
    const fk_field value = fk_field_of_schema(&h->outer);
    assert_ok(fk_type_init(&h->type, kind, kind == FK_KIND_SET ? &h->member : NULL,
                           kind == FK_KIND_ARRAY ? &value : NULL));
    h->named = (fk_named_container){"table", &h->type, .schemas = &h->listed,
                                    .schema_count = kind == FK_KIND_ANY_MAP};
}

static const void *struct_in(const fk_container *container) {
    fk_walk at = fk_block_walk(container->type, fk_container_bytes(container));
    assert_true(fk_walk_next(&at));
    if (container->type->kind == FK_KIND_ANY_MAP) return ((const fk_any *)at.value)->data;
    return container->type->kind == FK_KIND_SET ? at.key : at.value;
}

TEST(fields_swap_in_keys_values_and_any_maps_and_are_not_viewed_unswapped) {
    static const fk_kind kinds[] = {FK_KIND_SET, FK_KIND_ARRAY, FK_KIND_ANY_MAP};
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        const fk_kind kind = kinds[i / 2];
        const bool is_old = i % 2;
        holder was, is;
        fk_container old, now;
        describe_holder(&was, is_old ? &plain : &swapped, kind);
        describe_holder(&is, &swapped, kind);
        assert_ok(fk_container_init(&old, &was.type, fk_heap(), 0));
        const fk_text name = fk_text_of("k");
        const fk_any any = {FK_DATA_STRUCT, 1, fk_schema_id(was.listed), "12", 2};
        if (kind == FK_KIND_ANY_MAP) assert_ok(fk_container_put(&old, &name, &any));
        if (kind == FK_KIND_SET) assert_ok(fk_container_put(&old, "12", NULL));
        if (kind == FK_KIND_ARRAY) assert_ok(fk_container_put(&old, &(uint32_t){0}, "12"));
        was.named.block = fk_container_bytes(&old);
        fk_save *save = save_of(&(fk_save_contents){NULL, &was.named, .container_count = 1});
        assert_int_equal(fk_save_view_container(&now, save, &is.named, NULL),
                         is_old ? FK_MISMATCH : FK_OK);
        assert_ok(fk_save_load_container(&now, save, &is.named, fk_heap(), fk_heap(), NULL));
        assert_ok(fk_container_check(&now));
        assert_memory_equal(struct_in(&now), is_old ? "21" : "12", 2);
        fk_save_free(save), fk_container_free(&old), fk_container_free(&now);
    }
}

// Of the containers that the version saves, which have 1, 2 and so on elements.
static size_t count_loaded(const version *v, fk_named_container wanted) {
    program p;
    ints lists[MOST], got;
    fk_named_container named[MOST];
    describe(&p, v);
    for (size_t i = 0; i < p.schema.size; i++) {
        assert_ok(ints_init(&lists[i], fk_heap(), 0));
        for (size_t n = 0; n <= i; n++) assert_ok(ints_push(&lists[i], 0));
        named[i] = (fk_named_container){p.fields[i].name, ints_type(), ints_bytes(&lists[i]),
                                        .alias = p.fields[i].alias};
    }
    fk_save *save = save_of(&(fk_save_contents){NULL, named, .container_count = p.schema.size});
    wanted.type = ints_type();
    const fk_status status = fk_save_view_container(ints_base(&got), save, &wanted, &problem);
    const size_t count = status == FK_OK ? ints_count(&got) : 0;
    for (size_t i = 0; i < p.schema.size; i++) ints_free(&lists[i]);
    fk_save_free(save);
    return count;
}

TEST(a_named_container_is_not_guessed_between_its_name_and_its_alias) {
    assert_int_equal(count_loaded(&plain, (fk_named_container){"a", .alias = "b"}), 0);
    assert_string_equal(problem.text, "a: either of the saved \"a\" and \"b\" could be it");
    const fk_named_container was_b = {"a", .alias = "b", .retired = "a"};
    assert_int_equal(count_loaded(&plain, was_b), 2);
    assert_int_equal(count_loaded(&swapped, was_b), 1);
    assert_int_equal(count_loaded(&swapped, (fk_named_container){"a", .alias = "b"}), 1);
    assert_int_equal(count_loaded(&plain, (fk_named_container){"a", .alias = "b", .retired = "b"}),
                     1);
    assert_int_equal(
        count_loaded(&(version)ITEMS("a", "b=a"), (fk_named_container){"c", .alias = "a,b"}), 2);
}

TEST(a_save_of_version_1_is_from_before_a_swap) {
    fk_save *save = NULL;
    fk_world *world = NULL;
    assert_ok(fk_save_read(&save, FIRKIN_STORED "/v1/old.save", fk_heap(), NULL));
    const fk_world *saved = fk_save_describe(save).world;
    fk_component_options a = *fk_world_describe(saved, SPOT), b = *fk_world_describe(saved, HERO);
    a.alias = a.name, b.alias = b.name;
    a.name = b.alias, b.name = a.alias;
    assert_ok(fk_world_create(&world, &(fk_world_options){.retired = "*"}));
    registered(world, a), registered(world, b);
    assert_ok(fk_world_load(world, save, fk_heap(), &problem));
    assert_memory_equal(fk_world_data(world, HERO), fk_world_data(saved, HERO), b.schema->size);
    fk_world_free(world), fk_save_free(save);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_value_follows_its_renaming_once),
        cmocka_unit_test(aliases_that_can_be_read_in_two_ways_are_refused),
        cmocka_unit_test(after_any_renamings_a_save_loads_right_or_not_at_all),
        cmocka_unit_test(fields_swap_in_keys_values_and_any_maps_and_are_not_viewed_unswapped),
        cmocka_unit_test(a_named_container_is_not_guessed_between_its_name_and_its_alias),
        cmocka_unit_test(a_save_of_version_1_is_from_before_a_swap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
