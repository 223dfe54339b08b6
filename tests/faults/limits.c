// One step past each stated limit is refused at once.
#include "support/family.h"
#include "support/hosts.h"
#include "support/zoo.h"

#include <stdio.h>

#define assert_too_large(status) assert_int_equal(status, FK_TOO_LARGE)
#define MOST_KEYS ((size_t)3 << 29)

static const fk_field byte_field = {"byte", FK_DATA_UNSIGNED, .size = 1};

static const char *name_for(size_t number) {
    static char names[FK_MAX_FIELDS + 1][8];
    (void)snprintf(names[number], sizeof *names, "n%u", (unsigned)number % 100000);
    return names[number];
}

// It lasts until the next call.
static const fk_schema *struct_of_bytes(uint32_t count) {
    static fk_field fields[FK_MAX_FIELDS + 1];
    static fk_schema schema;
    for (uint32_t i = 0; i < count; i++)
        fields[i] = (fk_field){name_for(i), FK_DATA_UNSIGNED, i, .size = 1};
    schema = (fk_schema){"bytes", count, 1, fields, count, .defaults = NULL};
    return &schema;
}

TEST(entries) {
    FOR_EACH_KIND(kind) {
        const bool has_table =
            (kind >= FK_KIND_MAP && kind <= FK_KIND_ANY_MAP) || kind == FK_KIND_TEXT_MAP;
        const size_t most = has_table ? MOST_KEYS : FK_MAX_CAPACITY;
        strict_host host = {0};
        fk_container sample = make_sample(kind, strict_allocator(&host), 5), other;
        host = (strict_host){.is_rationed = true, .live_blocks = 1};
        const fk_allocator none = strict_allocator(&host);
        if (kind == FK_KIND_PERFECT_MAP) {
            assert_too_large(
                fk_container_build(&other, sample.type, none, none, &most, &most, most + 1));
        } else {
            assert_too_large(fk_container_init(&other, sample.type, none, most + 1));
            assert_too_large(fk_container_reserve(&sample, most + 1));
            assert_too_large(fk_container_reserve(&sample, SIZE_MAX));
        }
        assert_int_equal(host.requests, 0);
        // At the limit, only the memory is lacking.
        if (kind != FK_KIND_PERFECT_MAP && sizeof(size_t) == 8)
            assert_int_equal(fk_container_reserve(&sample, most), FK_NO_MEMORY);
        if (sample.type->keying == FK_KEYING_SPAN)
            assert_too_large(fk_container_reserve_bytes(&sample, FK_MAX_BYTE_CAPACITY + 1U));
        assert_ok(fk_container_check(&sample));
        fk_container_free(&sample);
    }
}

TEST(sizes_of_keys_values_and_blocks) {
    fk_type type;
    fk_container array;
    fk_field key = {.kind = FK_DATA_TEXT, .size = FK_MAX_KEY_SIZE};
    fk_field value = {.kind = FK_DATA_TEXT, .size = FK_MAX_VALUE_SIZE};
    assert_ok(fk_type_init(&type, FK_KIND_SET, &key, NULL));
    assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &value));
    // Only a 32-bit program can ask for a block that is too large.
    strict_host host = {.is_rationed = true};
    assert_int_equal(fk_container_init(&array, &type, strict_allocator(&host), FK_MAX_CAPACITY),
                     sizeof(size_t) == 4 ? FK_TOO_LARGE : FK_NO_MEMORY);
    key.size++, value.size++;
    assert_too_large(fk_type_init(&type, FK_KIND_SET, &key, NULL));
    assert_too_large(fk_type_init(&type, FK_KIND_ARRAY, NULL, &value));
    for (uint32_t align = FK_MAX_ALIGN; align <= 2 * FK_MAX_ALIGN; align *= 2) {
        const fk_schema aligned = {"aligned", align, align, &byte_field, 1, .defaults = NULL};
        value = fk_field_of_schema(&aligned);
        assert_int_equal(fk_type_init(&type, FK_KIND_ARRAY, NULL, &value),
                         align == FK_MAX_ALIGN ? FK_OK : FK_TOO_LARGE);
    }
}

TEST(fields_columns_and_levels_of_a_schema) {
    fk_type type;
    assert_ok(fk_schema_check(struct_of_bytes(FK_MAX_FIELDS), NULL));
    assert_too_large(fk_schema_check(struct_of_bytes(FK_MAX_FIELDS + 1), NULL));
    assert_ok(fk_type_init_columns(&type, &byte_field, struct_of_bytes(1 + FK_MAX_COLUMNS), 0));
    assert_too_large(
        fk_type_init_columns(&type, &byte_field, struct_of_bytes(2 + FK_MAX_COLUMNS), 0));
    fk_schema levels[FK_MAX_SCHEMA_DEPTH + 1];
    fk_field members[FK_MAX_SCHEMA_DEPTH + 1];
    for (size_t i = 0; i <= FK_MAX_SCHEMA_DEPTH; i++) {
        members[i] =
            i ? (fk_field){"in", FK_DATA_STRUCT, 0, 1, .schema = &levels[i - 1]} : byte_field;
        levels[i] = (fk_schema){"level", 1, 1, &members[i], 1, .defaults = NULL};
        assert_int_equal(fk_schema_check(&levels[i], NULL),
                         i < FK_MAX_SCHEMA_DEPTH ? FK_OK : FK_TOO_LARGE);
    }
}

TEST(a_world_its_entities_and_its_history) {
    strict_host host = {.is_rationed = true};
    const fk_allocator none = strict_allocator(&host);
    fk_world *world = NULL;
    fk_history *history = NULL;
    assert_too_large(
        fk_world_create(&world, &(fk_world_options){FK_MAX_WORLD_SIZE + 1U, .allocator = none}));
    assert_too_large(fk_world_create(
        &world, &(fk_world_options){.allocator = none, .max_components = FK_MAX_COMPONENTS + 1}));
    world = new_stage(&(fk_world_options){.size = 1 << 20});
    assert_too_large(fk_world_reserve(world, (fk_component){0}, FK_MAX_ENTITIES + 1));
    assert_too_large(fk_world_reserve(world, SPOT, FK_MAX_ENTITIES + 1));
    assert_int_equal(fk_world_reserve(world, SPOT, FK_MAX_ENTITIES), FK_FULL);
    const fk_component terms[FK_MAX_QUERY_TERMS + 1] = {{1}};
    assert_trips(fk_world_query(world, terms, COUNT_OF(terms)), "FK_MAX_QUERY_TERMS");
    assert_too_large(fk_history_create(&history, world, none, FK_MAX_HISTORY_LENGTH + 1));
    assert_int_equal(host.requests, 0);
    assert_int_equal(fk_history_create(&history, world, none, FK_MAX_HISTORY_LENGTH), FK_NO_MEMORY);
    fk_world_free(world);
}

TEST(components_and_named_containers) {
    static const fk_schema *listed[FK_MAX_LISTED_SCHEMAS + 1];
    static fk_named_container named[FK_MAX_NAMED_CONTAINERS + 1];
    fk_world *world = NULL;
    fk_component component;
    assert_ok(
        fk_world_create(&world, &(fk_world_options){1 << 21, .max_components = FK_MAX_COMPONENTS}));
    for (size_t i = 0; i < COUNT_OF(listed); i++) listed[i] = &spot_schema;
    fk_component_options notes = {"notes", .type = fk_any_map_type(), .schemas = listed,
                                  .schema_count = COUNT_OF(listed)};
    assert_too_large(fk_world_register(world, &notes, &component));
    notes.schema_count--;
    registered(world, notes);
    for (size_t i = 1; i < FK_MAX_COMPONENTS; i++)
        registered(world, (fk_component_options){.name = name_for(i)});
    assert_too_large(fk_world_register(world, &(fk_component_options){.name = "x"}, &component));

    fk_container empty = make_sample(FK_KIND_ARRAY, fk_heap(), 0);
    strict_host host = {.is_rationed = true};
    fk_save *save = NULL;
    for (size_t i = 0; i < COUNT_OF(named); i++)
        named[i] =
            (fk_named_container){name_for(i), empty.type, .block = fk_container_bytes(&empty)};
    assert_too_large(
        fk_save_create(&save, &(fk_save_contents){NULL, named, .container_count = COUNT_OF(named)},
                       strict_allocator(&host), NULL));
    assert_int_equal(host.requests, 0);
    fk_save_free(
        save_of(&(fk_save_contents){world, named, .container_count = FK_MAX_NAMED_CONTAINERS}));
    fk_container_free(&empty);
    fk_world_free(world);
}

static void assert_cannot_be_sent(fk_world *world, size_t packet_size) {
    fk_server *server = NULL;
    fk_client *client = NULL;
    strict_host host = {0};
    assert_too_large(fk_server_create(&server, world, strict_allocator(&host),
                                      &(fk_server_options){.max_packet_size = packet_size}));
    assert_too_large(fk_client_create(&client, world, strict_allocator(&host),
                                      &(fk_client_options){.max_packet_size = packet_size}));
    assert_int_equal(host.live_blocks, 0);
}

TEST(packets_and_what_they_carry) {
    static const fk_field cells = {"cells", FK_DATA_UNSIGNED, 0, 1,
                                   .length = FK_MAX_SENT_ELEMENTS + 1};
    static const fk_schema grid = {"grid", FK_MAX_SENT_ELEMENTS + 1, 1, &cells,
                                   1,      .defaults = NULL};
    const fk_world_options small = {.size = 1 << 20};
    fk_world *world = new_stage(&small);
    assert_cannot_be_sent(world, FK_MAX_PACKET_SIZE + 1);
    registered(world, (fk_component_options){"grid", &grid, .send = FK_SEND_ALL});
    assert_cannot_be_sent(world, 0);
    fk_world_free(world);

    world = new_stage(&small);
    const fk_schema *wide = struct_of_bytes(128);
    for (size_t i = 0; i < FK_MAX_SENT_FIELDS / 128 / 2; i++)
        registered(world, (fk_component_options){name_for(i), wide, .send = FK_SEND_ALL});
    (void)struct_of_bytes(257);
    assert_cannot_be_sent(world, 0);
    fk_world_free(world);
}

// Asking for a payload's size reads only the header of an array of numbers.
TEST(payloads) {
    if (sizeof(size_t) == 4) skip();
    for (uint32_t count = (1U << 30) - 5; count <= (1U << 30) - 4; count++) {
        ints array;
        size_t size = 0;
        assert_ok(ints_init(&array, fk_heap(), 0));
        fk_header header = *array.base.block;
        header.count = header.capacity = count;
        const uint64_t bytes = fk_align_up(sizeof header + (uint64_t)count * sizeof(int32_t), 8);
        assert_int_equal(
            fk_encode(ints_type(), (fk_bytes){&header, (size_t)bytes}, NULL, 0, &size, NULL),
            count % 2 ? FK_FULL : FK_TOO_LARGE);
        ints_free(&array);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries),
        cmocka_unit_test(sizes_of_keys_values_and_blocks),
        cmocka_unit_test(fields_columns_and_levels_of_a_schema),
        cmocka_unit_test(a_world_its_entities_and_its_history),
        cmocka_unit_test(components_and_named_containers),
        cmocka_unit_test(packets_and_what_they_carry),
        cmocka_unit_test(payloads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
