// Random chains of changes to one struct. A save of each version is loaded into each later one, and
// checked against a model in which fields and enumerators have ids that no change touches.
#include "support/stage.h"

#include <firkin/list.h>

#include <stdio.h>

enum {
    VERSIONS = 9,
    MOST_FIELDS = 8,
    MOST_ENUMERATORS = 6,
    ENTITIES = 4,
    SLOT_SIZE = 24,
    NAME_ROOM = 96
};

typedef enum sort {
    NUMBER,
    OPTIONAL_NUMBER,
    FIXED_TEXT,
    LONG_TEXT,
    NAMED,
    TAGGED,
    SORT_COUNT
} sort;

typedef struct named {
    uint32_t id;
    char name[8], aliases[NAME_ROOM];
} named;

typedef struct model_field {
    named self;
    sort sort;
    uint32_t size; ///< Of a number, or of a case's.
    named enumerators[MOST_ENUMERATORS];
    uint32_t enumerator_count;
} model_field;

// The second half is the first as Firkin is told it.
typedef struct version {
    model_field fields[MOST_FIELDS];
    uint32_t count;
    uint32_t doubled; ///< The id of the number that this version's migration doubles, or 0.

    char enum_names[MOST_FIELDS][8];
    fk_enumerator enumerators[MOST_FIELDS][MOST_ENUMERATORS];
    fk_enum enums[MOST_FIELDS];
    fk_field cases[MOST_FIELDS][1 + MOST_ENUMERATORS], members[MOST_FIELDS];
    fk_schema unions[MOST_FIELDS], schema;
    fk_component_options component;
} version;

// What a field means. An optional number that is absent is 0, and a text has `number` letters.
typedef struct meaning {
    uint32_t enumerator;
    uint64_t number;
    bool is_absent;
} meaning;

static version versions[VERSIONS + 1];
static fk_migration migrations[VERSIONS];
static char retired[8000];
static uint32_t last_id;
static const fk_component THING = {1};

static void append(char *list, size_t room, const char *prefix, const char *name) {
    const size_t size = strlen(list);
    assert_in_range(snprintf(list + size, room - size, "%s%s%s", size ? "," : "", prefix, name), 1,
                    room - size - 1);
}

static void rename_it(named *item) {
    if (item->name[0]) append(item->aliases, sizeof item->aliases, "", item->name);
    (void)snprintf(item->name, sizeof item->name, "n%u", ++last_id % 10000);
    if (!item->id) item->id = last_id;
}

static void retire(const named *item, const char *prefix) {
    char names[NAME_ROOM];
    append(retired, sizeof retired, prefix, item->name);
    for (char *old = memcpy(names, item->aliases, sizeof names), *end; *old; old = end + 1) {
        end = old + strcspn(old, ",");
        const bool is_last = !*end;
        *end = 0;
        append(retired, sizeof retired, prefix, old);
        if (is_last) break;
    }
}

// Opens a zeroed gap at a random place.
static void *insert(dice *rng, void *items, uint32_t *count, size_t size) {
    const uint32_t place = roll(rng, ++*count);
    char *at = (char *)items + place * size;
    memmove(at + size, at, (*count - 1 - place) * size);
    return memset(at, 0, size);
}

static void take_out(void *items, uint32_t *count, size_t size, uint32_t place) {
    char *at = (char *)items + place * size;
    memmove(at, at + size, (--*count - place) * size);
}

static void add_field(dice *rng, version *v) {
    model_field *f = insert(rng, v->fields, &v->count, sizeof *f);
    rename_it(&f->self);
    f->sort = (sort)roll(rng, SORT_COUNT);
    f->size = 2;
    for (int i = 0; i < 3; i++)
        rename_it(insert(rng, f->enumerators, &f->enumerator_count, sizeof(named)));
}

static void change_enumerators(dice *rng, model_field *f) {
    const uint32_t place = roll(rng, f->enumerator_count), choice = roll(rng, 4);
    const named old = f->enumerators[place];
    char prefix[16];
    (void)snprintf(prefix, sizeof prefix, "e%u.", f->self.id);
    if (choice == 0) rename_it(&f->enumerators[place]);
    if (choice == 1 && f->enumerator_count < MOST_ENUMERATORS)
        rename_it(insert(rng, f->enumerators, &f->enumerator_count, sizeof old));
    if (choice < 2 || f->enumerator_count == 1) return;
    take_out(f->enumerators, &f->enumerator_count, sizeof old, place);
    if (choice == 2) retire(&old, prefix);
    if (choice == 3) *(named *)insert(rng, f->enumerators, &f->enumerator_count, sizeof old) = old;
}

static void change(dice *rng, version *v) {
    const uint32_t place = roll(rng, v->count), choice = roll(rng, 10);
    model_field *f = &v->fields[place];
    const model_field old = *f;
    if (choice == 0 && v->count < MOST_FIELDS) add_field(rng, v);
    if (choice == 1) rename_it(&f->self);
    if (choice == 2 && f->size < 8) f->size *= 2;
    if (choice == 3 && (f->sort == NUMBER || f->sort == FIXED_TEXT || f->sort == LONG_TEXT))
        f->sort = f->sort == NUMBER       ? OPTIONAL_NUMBER
                  : f->sort == FIXED_TEXT ? LONG_TEXT
                                          : FIXED_TEXT;
    if (choice > 5) change_enumerators(rng, f);
    if ((choice != 4 && choice != 5) || v->count == 1) return;
    take_out(v->fields, &v->count, sizeof old, place);
    if (choice == 4) retire(&old.self, "thing.");
    if (choice == 5) *(model_field *)insert(rng, v->fields, &v->count, sizeof old) = old;
}

static fk_field describe_enum(version *v, uint32_t i) {
    const model_field *f = &v->fields[i];
    (void)snprintf(v->enum_names[i], sizeof v->enum_names[i], "e%u", f->self.id % 10000);
    v->enums[i] = (fk_enum){v->enum_names[i], v->enumerators[i], f->enumerator_count};
    v->cases[i][0] = (fk_field){"tag", FK_DATA_UNSIGNED, 0, 1, .enumeration = &v->enums[i]};
    for (uint32_t e = 0; e < f->enumerator_count; e++) {
        const named *one = &f->enumerators[e];
        v->enumerators[i][e] = (fk_enumerator){one->name, e, one->aliases};
        v->cases[i][1 + e] =
            (fk_field){one->name,     FK_DATA_UNSIGNED, 8, f->size, .alias = one->aliases,
                       .tag_size = 1, .tag_value = e};
    }
    v->unions[i] =
        (fk_schema){"union", 16, 8, v->cases[i], 1 + f->enumerator_count, .allows_gaps = true};
    return f->sort == NAMED ? v->cases[i][0] : fk_field_of_schema(&v->unions[i]);
}

static void describe(version *v) {
    for (uint32_t i = 0; i < v->count; i++) {
        const model_field *f = &v->fields[i];
        fk_field member = {.kind = FK_DATA_UNSIGNED, .size = f->size};
        if (f->sort == OPTIONAL_NUMBER)
            member.count_size = 1, member.count_offset = i * SLOT_SIZE + 8;
        if (f->sort == FIXED_TEXT) member = (fk_field){.kind = FK_DATA_TEXT, .size = SLOT_SIZE};
        if (f->sort == LONG_TEXT)
            member = (fk_field){.kind = FK_DATA_HANDLE,
                                .size = 8,
                                .element = FK_DESCRIPTION_OF(fk_long_text, element)};
        if (f->sort >= NAMED) member = describe_enum(v, i);
        member.name = f->self.name;
        member.alias = f->self.aliases;
        member.offset = i * SLOT_SIZE;
        v->members[i] = member;
    }
    v->schema =
        (fk_schema){"thing", v->count * SLOT_SIZE, 8, v->members, v->count, .allows_gaps = true};
    v->component = (fk_component_options){"thing", .schema = &v->schema};
}

static uint32_t place_of(const version *v, uint32_t id) {
    uint32_t place = 0;
    while (place < v->count && v->fields[place].self.id != id) place++;
    return place;
}

static uint32_t place_of_enumerator(const model_field *f, uint32_t id) {
    uint32_t place = 0;
    while (place < f->enumerator_count && f->enumerators[place].id != id) place++;
    return place;
}

static unsigned char *slot_in(fk_world *world, size_t row, uint32_t place) {
    return (unsigned char *)fk_world_get(world, fk_world_entity_at(world, THING, row), THING) +
           (size_t)place * SLOT_SIZE;
}

static fk_status double_it(const fk_migration_step *step) {
    const version *v = step->context;
    const uint32_t place = place_of(v, v->doubled), size = v->fields[place].size;
    for (size_t row = 0; row < ENTITIES; row++) {
        unsigned char *slot = slot_in(step->world, row, place);
        fk_store(slot, 2 * fk_load(slot, size), size);
    }
    return FK_OK;
}

static size_t make_chain(dice *rng) {
    size_t migration_count = 0;
    retired[0] = 0;
    last_id = 0;
    memset(&versions[1], 0, sizeof versions[1]);
    for (int i = 0; i < 5; i++) add_field(rng, &versions[1]);
    for (uint32_t number = 1; number <= VERSIONS; number++) {
        version *v = &versions[number];
        if (number > 1) *v = v[-1];
        for (uint32_t left = number > 1 ? 1 + roll(rng, 4) : 0; left > 0; left--) change(rng, v);
        describe(v);
        const model_field *f = &v->fields[roll(rng, v->count)];
        v->doubled = number > 1 && f->sort <= OPTIONAL_NUMBER ? f->self.id : 0;
        if (v->doubled)
            migrations[migration_count++] = (fk_migration){
                number, double_it, .writes = &v->component, .write_count = 1, .context = v};
    }
    return migration_count;
}

static fk_world *world_at(uint32_t number) {
    fk_world *world = NULL;
    size_t count = 0;
    for (uint32_t i = 1; i <= number; i++) count += versions[i].doubled != 0;
    assert_ok(fk_world_create(
        &world, &(fk_world_options){1 << 16, fk_heap(), .retired = retired, .game_version = number,
                                    .migrations = migrations, .migration_count = count}));
    registered(world, versions[number].component);
    return world;
}

static const char letters[] = "abcdefghijklmnopqrstuvw";

static meaning fill(dice *rng, fk_world *world, size_t row, const version *v, uint32_t place) {
    const model_field *f = &v->fields[place];
    unsigned char *slot = slot_in(world, row, place);
    const uint32_t pick = roll(rng, f->enumerator_count);
    meaning made = {f->enumerators[pick].id, roll(rng, sizeof letters),
                    f->sort == OPTIONAL_NUMBER && pick == 0};
    const fk_text text = {letters, (size_t)made.number};
    if (made.is_absent) made.number = 0;
    if (f->sort <= OPTIONAL_NUMBER) fk_store(slot, made.number, f->size);
    if (f->sort == OPTIONAL_NUMBER) slot[8] = !made.is_absent;
    if (f->sort == FIXED_TEXT) memcpy(slot, text.data, text.size);
    if (f->sort == LONG_TEXT)
        assert_ok(
            fk_long_text_set(world, fk_world_entity_at(world, THING, row), (void *)slot, text));
    if (f->sort >= NAMED) slot[0] = (unsigned char)pick;
    if (f->sort == TAGGED) fk_store(slot + 8, made.number, f->size);
    return made;
}

// The model of one load, from a version to a later one, with no migration between them.
static void carry(meaning all[MOST_FIELDS], const version *from, const version *to) {
    meaning old[MOST_FIELDS];
    memcpy(old, all, sizeof old);
    for (uint32_t i = 0; i < to->count; i++) {
        const model_field *f = &to->fields[i];
        const uint32_t source = place_of(from, f->self.id);
        const bool is_kept = source < from->count &&
                             (f->sort < NAMED ||
                              place_of_enumerator(f, old[source].enumerator) < f->enumerator_count);
        all[i] =
            is_kept ? old[source] : (meaning){f->enumerators[0].id, 0, f->sort == OPTIONAL_NUMBER};
    }
}

static void assert_means(fk_world *world, size_t row, const version *v, uint32_t place,
                         meaning wanted) {
    const model_field *f = &v->fields[place];
    const unsigned char *slot = slot_in(world, row, place);
    if (f->sort == OPTIONAL_NUMBER) assert_int_equal(slot[8], !wanted.is_absent);
    if (f->sort <= OPTIONAL_NUMBER) assert_int_equal(fk_load(slot, f->size), wanted.number);
    if (f->sort >= NAMED) assert_int_equal(slot[0], place_of_enumerator(f, wanted.enumerator));
    if (f->sort == TAGGED) assert_int_equal(fk_load(slot + 8, f->size), wanted.number);
    if (f->sort != FIXED_TEXT && f->sort != LONG_TEXT) return;
    const fk_text text = f->sort == FIXED_TEXT
                             ? fk_text_of((const char *)slot)
                             : fk_long_text_get(world, fk_world_entity_at(world, THING, row),
                                                (fk_long_text){fk_load(slot, 8)});
    assert_same_bytes((fk_bytes){text.data, text.size}, (fk_bytes){letters, (size_t)wanted.number});
}

static void check_load(const fk_save *save, meaning saved[ENTITIES][MOST_FIELDS], uint32_t from,
                       uint32_t to) {
    fk_world *world = world_at(to);
    fk_problem problem = {""};
    (void)fk_world_load(world, save, fk_heap(), &problem);
    assert_string_equal(problem.text, "");
    for (size_t row = 0; row < ENTITIES; row++) {
        meaning all[MOST_FIELDS];
        memcpy(all, saved[row], sizeof all);
        for (uint32_t last = from, next = from + 1; next <= to; next++) {
            const version *v = &versions[next];
            if (!v->doubled && next != to) continue;
            carry(all, &versions[last], v);
            if (v->doubled) all[place_of(v, v->doubled)].number *= 2;
            last = next;
        }
        for (uint32_t place = 0; place < versions[to].count; place++)
            assert_means(world, row, &versions[to], place, all[place]);
    }
    fk_world_free(world);
}

TEST(a_save_of_any_version_loads_into_any_later_one_as_the_model_says) {
    size_t migration_count = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        dice rng = {seed};
        migration_count += make_chain(&rng);
        for (uint32_t from = 1; from <= VERSIONS; from++) {
            meaning saved[ENTITIES][MOST_FIELDS] = {0};
            fk_world *world = world_at(from);
            for (size_t row = 0; row < ENTITIES; row++) {
                assert_ok(fk_world_add(world, fk_world_spawn(world), THING, NULL));
                for (uint32_t place = 0; place < versions[from].count; place++)
                    saved[row][place] = fill(&rng, world, row, &versions[from], place);
            }
            fk_save *save = save_of(&(fk_save_contents){.world = world});
            for (uint32_t to = from; to <= VERSIONS; to++) check_load(save, saved, from, to);
            fk_save_free(save);
            fk_world_free(world);
        }
    }
    assert_in_range(migration_count, 60, 60 * VERSIONS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_of_any_version_loads_into_any_later_one_as_the_model_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
