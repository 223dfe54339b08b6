// Opens hostile blocks and saves at two sizes, under callgrind, which counts the instructions of
// each. opening.sh compares them.
#include "containers/kind.h"
#include "support/family.h"
#include "support/samples.h"
#include "support/stage.h"

#include <valgrind/callgrind.h>

#include <stdio.h>

enum { SMALL = 250, LARGE = 8 * SMALL, LONG_NAME = 8 };

static void report(const char *name, const char *flaw, size_t size) {
    char label[100];
    (void)snprintf(label, sizeof label, "%s,%s %zu", name, flaw, size);
    CALLGRIND_DUMP_STATS_AT(label);
}

static fk_status open_block(const fk_type *type, fk_bytes block) {
    fk_container opened;
    CALLGRIND_TOGGLE_COLLECT;
    const fk_status status = fk_container_open_const(&opened, type, block);
    CALLGRIND_TOGGLE_COLLECT;
    return status;
}

// A copy of a word or a stretch makes plausible links: cycles, shared children and repeated keys.
// However early such a block is refused, the sound one is counted with it.
static void open_damaged(const fk_container *sample, size_t stretch) {
    const fk_bytes bytes = fk_container_bytes(sample);
    const size_t words = (bytes.size - sizeof(fk_header) - stretch) / 4;
    dice rng = {1};
    for (size_t i = 0; i < 16; i++) {
        unsigned char *copy = copy_of(bytes), *body = copy + sizeof(fk_header);
        memmove(body + 4 * (words * i / 16), body + 4 * (size_t)roll(&rng, words), stretch);
        (void)open_block(sample->type, (fk_bytes){copy, bytes.size});
        assert_ok(open_block(sample->type, bytes));
        free_copy(copy);
    }
    report(name_of_kind(sample->type->kind), stretch == 4 ? "word" : "stretch", bytes.size);
}

static void open_blocks(fk_kind kind, uint32_t count) {
    fk_container sample = make_sample(kind, fk_heap(), count);
    const fk_bytes bytes = fk_container_bytes(&sample);
    open_damaged(&sample, 4);
    open_damaged(&sample, bytes.size / 32 * 4);
    for (fk_walk at = fk_block_walk(sample.type, bytes); fk_walk_next(&at);)
        if (sample.type->keying == FK_KEYING_BYTES)
            memset((void *)at.key, 0, sample.type->key.size);
    if (fk_ops_of(sample.type)->is_sorted)
        fk_ops_of(sample.type)->reindex(sample.type, sample.block);
    assert_ok(open_block(sample.type, bytes));
    report(name_of_kind(kind), "equal-keys", bytes.size);
    fk_container_free(&sample);
}

static void open_save(const char *flaw, fk_world *world) {
    fk_save *made = NULL, *opened = NULL;
    assert_ok(fk_save_create(&made, &(fk_save_contents){.world = world}, fk_heap(), NULL));
    CALLGRIND_TOGGLE_COLLECT;
    assert_ok(fk_save_open(&opened, fk_save_bytes(made), FK_VERIFY, fk_heap(), NULL));
    CALLGRIND_TOGGLE_COLLECT;
    report("save", flaw, fk_save_bytes(made).size);
    fk_save_free(opened);
    fk_save_free(made);
    fk_world_free(world);
}

static void open_deep_family(uint32_t count) {
    fk_world *world = new_stage(NULL);
    fk_entity child = fk_world_spawn(world);
    for (fk_entity parent; count-- > 0; child = parent)
        assert_ok(fk_world_set_parent(world, child, parent = fk_world_spawn(world)));
    open_save("deep-family", world);
}

static void open_many_empty_blocks_of_a_large_type(uint32_t count) {
    static fk_field bytes[25], rows[LARGE / 25];
    static char names[LARGE / 25][8];
    for (uint32_t i = 0; i < COUNT_OF(names); i++) (void)snprintf(names[i], sizeof *names, "%u", i);
    const fk_schema row = {"row", 25, 1, bytes, 25, .defaults = NULL};
    const fk_schema table = {"table", count, 1, rows, count / 25, .defaults = NULL};
    for (uint32_t i = 0; i < 25; i++) bytes[i] = (fk_field){names[i], FK_DATA_CHAR, i, .size = 1};
    for (uint32_t i = 0; i < count / 25; i++)
        rows[i] = (fk_field){names[i], FK_DATA_STRUCT, 25 * i, 25, .schema = &row};
    const fk_field value = fk_field_of_schema(&table);
    fk_type type;
    fk_container empty;
    assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &value));
    assert_ok(fk_container_init(&empty, &type, fk_heap(), 0));
    assert_ok(fk_container_shrink(&empty));
    fk_world *world = new_stage(NULL);
    const fk_component tables = registered(world, (fk_component_options){"tables", .type = &type});
    while (count-- > 0) assert_ok(fk_world_add_clone(world, fk_world_spawn(world), tables, &empty));
    fk_container_free(&empty);
    open_save("large-type", world);
}

static void open_many_structs_of_a_long_name(uint32_t count) {
    static char name[LONG_NAME * LARGE + 1];
    static const fk_field byte = {"byte", FK_DATA_CHAR, .size = 1};
    const fk_schema named = {
        memset(name, 'n', (size_t)LONG_NAME * count), 1, 1, &byte, 1, .defaults = NULL};
    const fk_schema *listed[40];
    for (size_t i = 0; i < COUNT_OF(listed); i++)
        listed[i] = i + 1 < COUNT_OF(listed) ? &spot_schema : &named;
    fk_world *world = new_stage(NULL);
    fk_any_map notes;
    const fk_component component = registered(
        world, (fk_component_options){"notes", .type = fk_any_map_type(), .schemas = listed,
                                      .schema_count = COUNT_OF(listed)});
    assert_ok(fk_any_map_add_to(&notes, world, fk_singleton(), component, NULL));
    for (char key[12]; count-- > 0;) {
        (void)snprintf(key, sizeof key, "%u", count);
        assert_ok(fk_any_map_put_struct(&notes, key, &named, "x"));
    }
    open_save("long-name", world);
}

int main(void) {
    for (uint32_t count = SMALL; count <= LARGE; count *= LARGE / SMALL) {
        FOR_EACH_KIND(kind) open_blocks(kind, count);
        open_deep_family(count);
        open_many_empty_blocks_of_a_large_type(count);
        open_many_structs_of_a_long_name(count);
    }
    return 0;
}
