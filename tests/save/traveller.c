// Usage: traveller write|change|read FILE
// Writes a save whose structs are laid out differently on 32-bit x86, or reads one. Either way it
// prints the state, in its order of iteration.
#include <firkin/any_map.h>
#include <firkin/save.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct cargo {
    uint8_t kind;
    double weight;
    size_t count;
    fk_entity holder;
} cargo;

static const fk_field cargo_fields[] = {
    FK_FIELD_U8(cargo, kind),
    FK_FIELD_F64(cargo, weight),
    FK_FIELD_UINT(cargo, count, 32),
    FK_FIELD_ENTITY(cargo, holder),
};
FK_SCHEMA(cargo, cargo_fields);
FK_COMPONENT(cargo);

typedef struct berth {
    uint8_t deck;
    uint64_t number;
} berth;

static const fk_field berth_fields[] = {FK_FIELD_U8(berth, deck), FK_FIELD_U64(berth, number)};
FK_SCHEMA(berth, berth_fields);

#define FK_NAME hold
#define FK_KEY berth
#define FK_KEY_SCHEMA berth_schema
#define FK_VALUE cargo
#define FK_VALUE_SCHEMA cargo_schema
#include <firkin/map.h>

#define FK_NAME ledger
#define FK_KEY uint32_t
#define FK_VALUE cargo
#define FK_VALUE_SCHEMA cargo_schema
#define FK_COLUMNS(ORDERED, HASHED) HASHED(uint8_t, port) ORDERED(int64_t, due)
#include <firkin/column_map.h>

#define FK_NAME prices
#define FK_KEY uint16_t
#define FK_VALUE uint64_t
#include <firkin/perfect_map.h>

static fk_problem problem;
static const fk_schema *const listed[] = {&cargo_schema};
static const fk_component_options components[] = {
    {"cargo", .schema = &cargo_schema},
    {"hold", .type = &hold_descriptor},
    {"ledger", .type = &ledger_descriptor},
    {"notes\33[1m", .type = &fk_any_map_descriptor, .schemas = listed, .schema_count = 1},
};

static void must(fk_status status) {
    if (status == FK_OK) return;
    (void)fprintf(stderr, "%s: %s\n", fk_status_text(status), problem.text);
    exit(1);
}

static void spawn_ship(fk_world *world, uint8_t size, fk_entity flagship) {
    fk_entity ship = fk_world_spawn(world);
    hold goods;
    ledger debts;
    fk_any_map notes;
    const cargo load = {size, size / 3.0, 4000000000U, ship};
    must(fk_world_set_parent(world, ship, flagship));
    must(cargo_add_to(world, ship, (fk_component){1}, load));
    must(hold_add_to(&goods, world, ship, (fk_component){2}, NULL));
    must(ledger_add_to(&debts, world, ship, (fk_component){3}, NULL));
    must(fk_any_map_add_to(&notes, world, ship, (fk_component){4}, NULL));
    must(FK_ANY_MAP_PUT_STRUCT(&notes, "last", cargo, &load));
    for (uint8_t i = 0; i < size; i++) {
        must(hold_put(&goods, (berth){i, (uint64_t)i << 40}, load));
        must(ledger_add(&debts, i, load, (ledger_columns){i % 3, -i}));
        if (i % 4 == 3)
            hold_remove(&goods, (berth){1, (uint64_t)1 << 40}), ledger_remove(&debts, i - 1U);
    }
}

static void write_save(fk_world *world, const char *path, bool is_changed) {
    fk_entity flagship = fk_world_spawn(world);
    for (uint8_t size = 0; size <= 60; size += 20) spawn_ship(world, size, flagship);
    if (is_changed) *cargo_data(world, (fk_component){1}) = (cargo){5, 0, 6, {0}};
    prices table;
    must(prices_build(&table, fk_heap(), fk_heap(), (uint16_t[]){1, 2},
                      (uint64_t[]){10, is_changed ? 21 : 20}, 2));
    const fk_named_container named = {"prices", prices_type(), .block = prices_bytes(&table)};
    fk_save *save;
    must(fk_save_create(&save, &(fk_save_contents){world, &named, .container_count = 1}, fk_heap(),
                        &problem));
    must(fk_save_write(save, path, &problem));
    fk_save_free(save);
    prices_free(&table);
}

static void print_state(const fk_world *world, const char *path) {
    fk_save *save;
    prices table;
    fk_string text;
    uint64_t checksum;
    must(fk_save_map(&save, path, FK_TRUST, fk_heap(), &problem));
    must(fk_save_view_container(prices_base(&table), save,
                                &(fk_named_container){"prices", .type = prices_type()}, &problem));
    must(fk_string_init(&text, fk_heap(), 0));
    must(fk_world_print_json(world, &text));
    must(fk_world_checksum(world, &checksum));
    printf("%s\n%llx %u\n", fk_string_c_str(&text), (unsigned long long)checksum,
           (unsigned)prices_get_or(&table, 2, 0));
    fk_string_free(&text);
    fk_save_free(save);
}

int main(int argc, char **argv) {
    fk_world *world;
    fk_component component;
    if (argc != 3) return 2;
    must(fk_world_create(&world, NULL));
    for (size_t i = 0; i < sizeof components / sizeof *components; i++)
        must(fk_world_register(world, &components[i], &component));
    if (strcmp(argv[1], "read") == 0)
        must(fk_world_load_file(world, argv[2], fk_heap(), &problem));
    else
        write_save(world, argv[2], strcmp(argv[1], "change") == 0);
    print_state(world, argv[2]);
    fk_world_free(world);
    return 0;
}
