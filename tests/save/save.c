// What is in a save's bytes, and what becomes of bad ones.
#include "support/hosts.h"
#include "support/samples.h"
#include "support/stage.h"
#include "support/states.h"

#include <firkin/any_map.h>
#include <firkin/hash.h>

enum { HEADER = 64, SECRET = 0xE7 };

static fk_save *small_save(void) {
    fk_world *world = new_stage(NULL);
    fk_entity parent = spawn_walker(world, 1, 3);
    fk_world_destroy(world, fk_world_spawn(world));
    for (int i = 0; i < 2; i++)
        assert_ok(fk_world_set_parent(world, spawn_walker(world, 2, 1), parent));
    assert_ok(fk_world_add(world, parent, HERO, NULL));
    fk_container table = make_sample(FK_KIND_COLUMN_MAP, fk_heap(), 4);
    const fk_named_container named = {"table", table.type, .block = fk_container_bytes(&table)};
    fk_save *save = save_of(&(fk_save_contents){world, &named, .container_count = 1});
    fk_container_free(&table);
    fk_world_free(world);
    return save;
}

// On a copy that has no byte to spare.
static void assert_refused(fk_bytes bytes, fk_status status, const char *words) {
    strict_host host = {0};
    fk_save *save = NULL;
    fk_problem problem = {""};
    void *copy = bytes.size ? copy_of(bytes) : NULL;
    assert_int_equal(fk_save_open(&save, (fk_bytes){copy, bytes.size}, FK_VERIFY,
                                  strict_allocator(&host), &problem),
                     status);
    if (!strstr(problem.text, words)) assert_string_equal(problem.text, words);
    assert_false(save);
    assert_int_equal(host.live_blocks, 0);
    free_copy(copy);
}

// As docs/formats.md says.
static void seal(unsigned char *bytes, size_t size) {
    const size_t catalog = fk_min_size(fk_max_size((size_t)fk_load(bytes + 24, 8), HEADER), size);
    fk_store(bytes + 32, fk_hash_bytes(bytes + HEADER, catalog - HEADER, FK_ROOT_31), 8);
    fk_store(bytes + 40, fk_hash_bytes(bytes + catalog, size - catalog, FK_ROOT_31), 8);
    fk_store(bytes + 56, fk_hash_bytes(bytes, 56, FK_ROOT_31), 8);
}

TEST(every_truncation_and_every_flipped_byte_is_refused) {
    fk_save *save = small_save();
    const size_t size = fk_save_bytes(save).size;
    unsigned char *bytes = copy_of(fk_save_bytes(save));
    for (size_t at = 0; at < size; at++) {
        assert_refused((fk_bytes){bytes, at}, FK_CORRUPT, "truncated");
        const unsigned char flips[] = {0xFF, (unsigned char)(1U << at % 8)};
        for (size_t i = 0; i < 2; i++) {
            bytes[at] ^= flips[i];
            assert_refused((fk_bytes){bytes, size}, FK_CORRUPT, "damaged");
            bytes[at] ^= flips[i];
        }
    }
    free_copy(bytes);
    fk_save_free(save);
}

TEST(foreign_newer_and_mangled_files_are_told_apart) {
    fk_save *save = small_save();
    const size_t size = fk_save_bytes(save).size;
    unsigned char *bytes = calloc(size + 1, 1);
    assert_non_null(bytes);
    assert_refused((fk_bytes){bytes, size}, FK_MISMATCH, "not a Firkin save");
    assert_refused((fk_bytes){"tick,entity\n", 12}, FK_MISMATCH, "not a Firkin save");
    assert_refused((fk_bytes){"\x1F\x8B\x08", 3}, FK_MISMATCH, "gzip");
    memcpy(bytes, fk_save_bytes(save).data, size);
    assert_refused((fk_bytes){bytes, size + 1}, FK_CORRUPT, "more follows");
    bytes[8] = 4;
    seal(bytes, size);
    assert_refused((fk_bytes){bytes, size}, FK_MISMATCH, "newer format, version 4");
    memmove(bytes + 4, bytes + 5, size - 5);
    assert_refused((fk_bytes){bytes, size - 1}, FK_CORRUPT, "as text");
    free(bytes);
    fk_save_free(save);
}

static void use(const fk_save *save, const fk_save *original, fk_world *world, fk_string *text) {
    fk_string_clear(text);
    assert_ok(fk_save_print_json(save, text));
    (void)fk_save_print_differences(save, original, fk_heap(), text);
    (void)fk_save_print_differences(original, save, fk_heap(), text);
    if (fk_world_load(world, save, fk_heap(), NULL) != FK_OK) return;
    for (int i = 0; i < 3; i++) spawn_walker(world, 0, 2);
    for (fk_query q = fk_world_query(world, NULL, 0); fk_query_next(&q);)
        assert_true(fk_world_destroy(world, q.entity));
    assert_int_equal(fk_world_entity_count(world), 0);
}

TEST(damage_behind_a_right_checksum_is_refused_or_harmless) {
    fk_save *original = small_save();
    fk_world *world = new_stage(NULL);
    const size_t size = fk_save_bytes(original).size;
    unsigned char *bytes = copy_of(fk_save_bytes(original));
    fk_string text;
    assert_ok(fk_string_init(&text, fk_heap(), 0));
    dice rng = {5};
    size_t accepted = 0, refused = 0;
    for (size_t round = 0, at = 0; round < 3 * size; round++, at = at + 1 < size ? at + 1 : 0) {
        if (bytes[at] == 0 && round >= size && bytes[at - (at > 0)] == 0) continue;
        const unsigned char was = bytes[at];
        bytes[at] = (unsigned char)(roll(&rng, 2) ? was ^ 1U << roll(&rng, 8) : roll(&rng, 6));
        seal(bytes, size);
        fk_save *save = NULL;
        if (fk_save_open(&save, (fk_bytes){bytes, size}, FK_VERIFY, fk_heap(), NULL) == FK_OK)
            use(save, original, world, &text);
        ++*(save ? &accepted : &refused);
        fk_save_free(save);
        bytes[at] = was;
    }
    assert_true(accepted > 1000);
    assert_true(refused > 1000);
    fk_string_free(&text);
    free_copy(bytes);
    fk_world_free(world);
    fk_save_free(original);
}

static fk_status status_when_sealed(unsigned char *bytes, size_t size) {
    fk_save *save = NULL;
    seal(bytes, size);
    const fk_status status =
        fk_save_open(&save, (fk_bytes){bytes, size}, FK_VERIFY, fk_heap(), NULL);
    fk_save_free(save);
    return status;
}

TEST(a_block_with_the_plan_of_the_one_before_is_checked_like_any_other) {
    fk_world *world = new_stage(NULL), *view = NULL;
    const fk_component numbers =
        registered(world, (fk_component_options){"numbers", .type = ints_type()});
    fk_entity last = {0};
    for (int i = 0; i < 2; i++) {
        ints own;
        assert_ok(ints_add_to(&own, world, last = spawn_walker(world, 0, 3), numbers, NULL));
        assert_ok(ints_push(&own, 1));
    }
    fk_save *save = save_of(&(fk_save_contents){.world = world});
    assert_ok(fk_save_view_world(&view, save, world, fk_heap(), NULL));
    const fk_bytes whole = fk_save_bytes(save);
    unsigned char *bytes = copy_of(whole);
    ints array;
    assert_ok(ints_on(&array, view, last, numbers));
    const int_map bag = bag_of(view, last);
    for (size_t i = 0; i < 2; i++) {
        const fk_type *type = i ? ints_type() : int_map_type();
        const fk_bytes original = i ? ints_bytes(&array) : int_map_bytes(&bag);
        unsigned char *block = bytes + ((const char *)original.data - (const char *)whole.data);
        for (size_t bit = 0; bit < 8 * original.size; bit++) {
            block[bit / 8] ^= (unsigned char)(1U << bit % 8);
            // One that claims to be smaller is another block, with a gap after it.
            const bool is_capacity = i && bit / 32 == 2;
            if (!is_capacity)
                assert_int_equal(status_when_sealed(bytes, whole.size) == FK_OK,
                                 fk_block_verify(type, (fk_bytes){block, original.size}) == FK_OK);
            block[bit / 8] ^= (unsigned char)(1U << bit % 8);
        }
    }
    free_copy(bytes);
    fk_world_free(view);
    fk_save_free(save);
    fk_world_free(world);
}

// The offsets are those of docs/formats.md.
TEST(every_flipped_bit_of_a_page_is_refused) {
    fk_save *save = small_save();
    const size_t size = fk_save_bytes(save).size;
    unsigned char *bytes = copy_of(fk_save_bytes(save));
    const size_t directory = (size_t)fk_load(bytes + HEADER + 8 + 12 * (size_t)SPOT.index + 8, 4);
    unsigned char *page = bytes + fk_load(bytes + directory + 32, 4);
    for (size_t bit = 0; bit < 8 * sizeof(fk_page); bit++) {
        page[bit / 8] ^= (unsigned char)(1U << bit % 8);
        assert_int_equal(status_when_sealed(bytes, size), FK_CORRUPT);
        page[bit / 8] ^= (unsigned char)(1U << bit % 8);
    }
    assert_ok(status_when_sealed(bytes, size));
    free_copy(bytes);
    fk_save_free(save);
}

TEST(a_map_is_saved_as_it_is_but_for_its_empty_slots) {
    dice rng = {2};
    for (uint32_t count = 0; count < 400; count += 7) {
        int_map map;
        assert_ok(int_map_init(&map, fk_heap(), 0));
        for (uint32_t key = 0; key < count; key++) assert_ok(int_map_put(&map, key, ~key));
        for (uint32_t key = 0; key < count; key++)
            if (roll(&rng, 8) == 0) int_map_remove(&map, key);
        const fk_named_container named = {"map", int_map_type(), .block = int_map_bytes(&map)};
        fk_save *save = save_of(&(fk_save_contents){NULL, &named, .container_count = 1});
        const fk_table table = fk_map_table(int_map_type(), map.base.block);
        for (size_t slot = 0; slot < table.slot_count; slot++)
            if (!table.control[slot]) memset(fk_table_slot(&table, slot), 0, table.slot_size);
        const size_t size =
            (size_t)(table.control + table.slot_count + 15 - (const uint8_t *)map.base.block);
        assert_memory_equal(fk_save_describe(save).containers->block.data, map.base.block, size);
        fk_save_free(save);
        int_map_free(&map);
    }
}

TEST(a_load_of_mere_copies_needs_no_backup_unless_room_is_short) {
    fk_world *source = new_stage(NULL);
    for (uint32_t i = 0; i < 700; i++) {
        const fk_entity walker = spawn_walker(source, 1, i / 3 % 7);
        if (i % 5 == 0) assert_ok(fk_world_add(source, fk_world_spawn_local(source), SPOT, NULL));
        if (i / 256 == 1) fk_world_destroy(source, walker);
    }
    fk_save *save = save_of(&(fk_save_contents){.world = source});
    const size_t size = fk_save_bytes(save).size;
    size_t refused = 0, unaided = 0, aided = 0;
    for (size_t room = size; room < 3 * size; room += size / 32) {
        fk_world *world = new_stage(&(fk_world_options){room, fk_heap(), .max_components = 4});
        for (int i = 0; i < 200; i++) spawn_walker(world, 7, 7);
        const uint64_t before = world_checksum(world);
        const size_t used = fk_world_bytes(world).size;
        meter scratch = {0};
        const fk_status status = fk_world_load(world, save, metered(&scratch), NULL);
        if (status == FK_OK) {
            assert_string_equal(first_world_difference(world, source), "");
            assert_int_equal(world_checksum(world), world_checksum(source));
        } else {
            assert_int_equal(status, FK_FULL);
            assert_int_equal(world_checksum(world), before);
        }
        ++*(status != FK_OK ? &refused : scratch.peak < used ? &unaided : &aided);
        fk_world_free(world);
    }
    assert_true(refused > 0);
    assert_true(aided > 0);
    assert_true(unaided > 0);
    fk_save_free(save);
    fk_world_free(source);
}

#define FK_NAME hero_map
#define FK_KEY uint8_t
#define FK_VALUE hero
#define FK_VALUE_SCHEMA hero_schema
#include <firkin/ordered_map.h>

// The secret is in its padding, past the end of its text and in its unused elements.
static hero leaky_hero(void) {
    hero made;
    memset(&made, SECRET, sizeof made);
    for (const fk_field *m = hero_fields; m < hero_fields + COUNT_OF(hero_fields); m++) {
        char *start = (char *)&made + m->offset;
        if (m->count_size) memset((char *)&made + m->count_offset, 0, m->count_size);
        for (size_t i = 0; !m->count_size && i < fk_max_size(m->length, 1); i++)
            memset(start + i * m->size, 0, m->kind == FK_DATA_TEXT ? 1 : m->schema ? 5 : m->size);
    }
    return made;
}

TEST(no_padding_removed_value_or_free_space_reaches_a_save) {
    static const fk_schema *const listed[] = {&hero_schema};
    static unsigned char buffer[1 << 16];
    memset(buffer, SECRET, sizeof buffer);
    fk_world *world = new_stage(&(fk_world_options){sizeof buffer, .buffer = buffer});
    const hero leaky = leaky_hero();
    const uint32_t secret = SECRET * 0x01010101U;
    fk_entity entity = spawn_walker(world, 0, 0), gone = spawn_walker(world, 0, 0);
    hero_map heroes;
    fk_any_map notes;
    assert_ok(hero_map_add_to(
        &heroes, world, entity,
        registered(world, (fk_component_options){.name = "heroes", .type = hero_map_type()}),
        NULL));
    assert_ok(fk_any_map_add_to(&notes, world, entity,
                                registered(world, (fk_component_options){.name = "notes",
                                                                         .type = fk_any_map_type(),
                                                                         .schemas = listed,
                                                                         .schema_count = 1}),
                                NULL));
    assert_ok(fk_world_add(world, entity, HERO, &leaky));
    assert_ok(fk_container_put(hero_map_base(&heroes), "\1", &leaky));
    assert_ok(fk_any_map_put_u32(&notes, "\xE7\xE7\xE7", secret));
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&notes, "hero", hero, &leaky));
    assert_true(fk_any_map_remove(&notes, "\xE7\xE7\xE7"));
    int_map bag = bag_of(world, entity), lost = bag_of(world, gone);
    assert_ok(int_map_put(&bag, secret, secret));
    assert_ok(int_map_put(&lost, secret, secret));
    assert_true(int_map_remove(&bag, secret));
    assert_ok(fk_world_set_owner(world, gone, secret));
    fk_world_destroy(world, gone);

    fk_save *save = save_of(&(fk_save_contents){.world = world});
    const unsigned char *bytes = fk_save_bytes(save).data;
    for (size_t at = HEADER; at + 1 < fk_save_bytes(save).size; at++)
        assert_false(bytes[at] == SECRET && bytes[at + 1] == SECRET);
    fk_save_free(save);
    fk_world_free(world);
}

TEST(a_save_does_not_depend_on_what_is_unused_in_any_kind) {
    setup s;
    FOR_EACH_SETUP(&s, 2) {
        fk_save *saves[2];
        const dice same = s.rng;
        for (size_t i = 0; i < 2; i++) {
            s.rng = same;
            fk_container state_of_kind = random_state(&s, 200);
            const fk_bytes block = fk_container_bytes(&state_of_kind);
            const fk_named_container named = {
                "x",  &s.type,           block,
                NULL, s.options.schemas, .schema_count = s.type.kind == FK_KIND_ANY_MAP ? 2 : 0};
            // The second time, every byte that the first save left zero and that can be spoiled is.
            fk_save *clean = i ? saves[0] : NULL;
            unsigned char *bytes = (unsigned char *)block.data;
            const unsigned char *kept =
                clean ? fk_save_describe(clean).containers->block.data : NULL;
            for (size_t at = 0; kept && at < block.size; at++)
                if (kept[at] != bytes[at]) bytes[at] = SECRET;
            saves[i] = save_of(&(fk_save_contents){NULL, &named, .container_count = 1});
            fk_container view;
            assert_ok(fk_save_view_container(&view, saves[i], &named, NULL));
            assert_ok(fk_container_check(&view));
            assert_true(view.read_only);
            assert_int_equal(fk_block_count(fk_container_bytes(&view)), fk_block_count(block));
            fk_container_free(&state_of_kind);
        }
        assert_same_bytes(fk_save_bytes(saves[0]), fk_save_bytes(saves[1]));
        fk_save_free(saves[0]);
        fk_save_free(saves[1]);
    }
}

TEST(what_could_not_be_loaded_is_not_saved) {
    fk_world *world = new_stage(NULL);
    fk_save *save = NULL;
    fk_problem problem;
    assert_ok(hero_add_to(world, fk_singleton(), HERO, (hero){.path_count = 5}));
    assert_int_equal(
        fk_save_create(&save, &(fk_save_contents){.world = world}, fk_heap(), &problem),
        FK_INVALID);
    assert_non_null(strstr(problem.text, "hero: "));

    fk_any_map notes;
    assert_ok(fk_any_map_init(&notes, fk_heap(), 0));
    fk_named_container named[2] = {{"notes", fk_any_map_type(), .block = fk_any_map_bytes(&notes)}};
    named[1] = named[0];
    assert_int_equal(fk_save_create(&save, &(fk_save_contents){NULL, named, .container_count = 2},
                                    fk_heap(), NULL),
                     FK_EXISTS);
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&notes, "home", spot, &(spot){0}));
    named[0].block = fk_any_map_bytes(&notes);
    assert_int_equal(fk_save_create(&save, &(fk_save_contents){NULL, named, .container_count = 1},
                                    fk_heap(), &problem),
                     FK_INVALID);
    assert_string_equal(problem.text,
                        "notes: key \"home\": it holds a struct that its schemas do not list");
    for (size_t i = 0; i < 2; i++) {
        named[0].type = i ? NULL : int_map_type();
        assert_int_equal(fk_save_create(&save,
                                        &(fk_save_contents){NULL, named, .container_count = 1},
                                        fk_heap(), &problem),
                         FK_INVALID);
        assert_non_null(strstr(problem.text, i ? "it has no type" : "not of its type"));
    }
    assert_null(save);
    fk_any_map_free(&notes);
    fk_world_free(world);
}

TEST(each_refused_allocation_is_reported_and_leaves_all_as_it_was) {
    fk_save *original = small_save();
    fk_world *world = new_stage(NULL);
    unsigned char *odd = malloc(fk_save_bytes(original).size + 1);
    assert_non_null(odd);
    const fk_bytes unaligned = {
        memcpy(odd + 1, fk_save_bytes(original).data, fk_save_bytes(original).size),
        fk_save_bytes(original).size};
    spawn_walker(world, 7, 7);
    const uint64_t before = world_checksum(world);
    fk_status status = FK_NO_MEMORY;
    for (size_t ration = 0; status != FK_OK; ration++) {
        strict_host host = {.is_rationed = true, .ration = ration};
        const fk_allocator allocator = strict_allocator(&host);
        fk_save *made = NULL, *opened = NULL;
        fk_problem problem = {""};
        status = fk_save_create(&made, &(fk_save_contents){.world = world}, allocator, &problem);
        if (status == FK_OK)
            status = fk_save_open(&opened, unaligned, FK_VERIFY, allocator, &problem);
        if (status == FK_OK) status = fk_world_load(world, opened, allocator, &problem);
        fk_save_free(opened);
        fk_save_free(made);
        assert_int_equal(host.live_blocks, 0);
        assert_int_equal(status, (host.refusals ? FK_NO_MEMORY : FK_OK));
        if (status != FK_OK) {
            assert_int_equal(world_checksum(world), before);
            assert_true(strstr(problem.text, "memory"));
        }
    }
    assert_int_equal(fk_world_entity_count(world), 3);

    fk_world *small = new_stage(&(fk_world_options){6000, .max_components = 4});
    int_map bag = bag_of(small, spawn_walker(small, 7, 7));
    assert_int_equal(fk_world_load(small, original, fk_heap(), NULL), FK_FULL);
    assert_int_equal(world_checksum(small), before);
    assert_int_equal(int_map_count(&bag), 7);
    free(odd);
    fk_world_free(small);
    fk_world_free(world);
    fk_save_free(original);
}

TEST(a_trusted_save_opens_without_reading_its_data) {
    fk_save *original = small_save(), *save = NULL;
    const size_t size = fk_save_bytes(original).size;
    unsigned char *bytes = copy_of(fk_save_bytes(original));
    memset(bytes + HEADER, SECRET, (size_t)fk_load(bytes + 24, 8) - HEADER);
    assert_ok(fk_save_open(&save, (fk_bytes){bytes, size}, FK_TRUST, fk_heap(), NULL));
    fk_container view;
    fk_named_container wanted = {"table", .type = sample_type(FK_KIND_COLUMN_MAP)};
    assert_ok(fk_save_view_container(&view, save, &wanted, NULL));
    assert_in_range((uintptr_t)view.block, (uintptr_t)bytes, (uintptr_t)bytes + size);
    wanted.name = "chair";
    assert_int_equal(fk_save_view_container(&view, save, &wanted, NULL), FK_NOT_FOUND);
    fk_save_free(save);
    bytes[size - 1] ^= 1;
    assert_int_equal(fk_save_open(&save, (fk_bytes){bytes, size}, FK_TRUST, fk_heap(), NULL),
                     FK_CORRUPT);
    free_copy(bytes);
    fk_save_free(original);
}

TEST(a_world_prints_as_json) {
    fk_world *world = new_stage(NULL);
    fk_entity parent = spawn_walker(world, -1, 1), child = fk_world_spawn_local(world);
    assert_ok(fk_world_set_parent(world, child, parent));
    assert_ok(fk_world_set_owner(world, child, 2));
    assert_ok(fk_world_add(world, fk_singleton(), FROZEN, NULL));
    assert_string_equal(world_json(world),
                        "{\"singletons\":{\"frozen\":{}},\"entities\":["
                        "{\"id\":\"1v1\",\"owner\":0,\"parent\":null,\"components\":"
                        "{\"spot\":{\"x\":0,\"floor\":-1},\"bag\":[{\"key\":0,\"value\":0}]}},"
                        "{\"id\":\"L0v1\",\"owner\":2,\"parent\":\"1v1\",\"components\":{}}]}");
    fk_world_free(world);
}

TEST(an_any_maps_struct_is_checked_like_any_other) {
    static const fk_schema *const listed[] = {&hero_schema};
    fk_any_map notes;
    hero marked = {.name = "mark", .path_count = 5};
    fk_save *save = NULL;
    assert_ok(fk_any_map_init(&notes, fk_heap(), 0));
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&notes, "hero", hero, &marked));
    const fk_named_container named = {"notes", fk_any_map_type(), fk_any_map_bytes(&notes), NULL,
                                      listed,  .schema_count = 1};
    assert_int_equal(fk_save_create(&save, &(fk_save_contents){NULL, &named, .container_count = 1},
                                    fk_heap(), NULL),
                     FK_INVALID);
    marked.path_count = 4;
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&notes, "hero", hero, &marked));
    save = save_of(&(fk_save_contents){NULL, &named, .container_count = 1});

    const size_t size = fk_save_bytes(save).size;
    unsigned char *bytes = copy_of(fk_save_bytes(save));
    const size_t start = fk_text_find((fk_text){(const char *)bytes, size}, fk_text_of("mark")) -
                         offsetof(hero, name);
    bytes[start + offsetof(hero, path_count)] = 5;
    seal(bytes, size);
    assert_refused((fk_bytes){bytes, size}, FK_CORRUPT, "damaged in \"notes\"");
    fk_world *world = new_stage(NULL);
    assert_int_equal(fk_world_load(world, save, fk_heap(), NULL), FK_MISMATCH);
    free_copy(bytes);
    fk_world_free(world);
    fk_save_free(save);
    fk_any_map_free(&notes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_and_every_flipped_byte_is_refused),
        cmocka_unit_test(foreign_newer_and_mangled_files_are_told_apart),
        cmocka_unit_test(damage_behind_a_right_checksum_is_refused_or_harmless),
        cmocka_unit_test(a_block_with_the_plan_of_the_one_before_is_checked_like_any_other),
        cmocka_unit_test(every_flipped_bit_of_a_page_is_refused),
        cmocka_unit_test(a_map_is_saved_as_it_is_but_for_its_empty_slots),
        cmocka_unit_test(a_load_of_mere_copies_needs_no_backup_unless_room_is_short),
        cmocka_unit_test(no_padding_removed_value_or_free_space_reaches_a_save),
        cmocka_unit_test(a_save_does_not_depend_on_what_is_unused_in_any_kind),
        cmocka_unit_test(what_could_not_be_loaded_is_not_saved),
        cmocka_unit_test(each_refused_allocation_is_reported_and_leaves_all_as_it_was),
        cmocka_unit_test(a_trusted_save_opens_without_reading_its_data),
        cmocka_unit_test(a_world_prints_as_json),
        cmocka_unit_test(an_any_maps_struct_is_checked_like_any_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
