// Names the differences between two worlds, entity by entity.
#include "world/difference.h"

#include "codec/difference.h"
#include "world/family.h"
#include "world/lists.h"
#include "world/pairing.h"

#include <inttypes.h>

// A component that either world has.
typedef struct pair {
    uint32_t indexes[2]; // FK_NO_INDEX where it is not registered.
    fk_pairing pairing;
} pair;

typedef struct comparer {
    const fk_world *worlds[2];
    fk_report *report;
    size_t path;
    fk_allocator scratch;
    pair *pairs;
    size_t pair_count;
    bool with_locals;
} comparer;

// The singleton's components go by their names alone.
static bool begin_line(const comparer *c, fk_entity entity, const char *rest) {
    if (!fk_report_resume(c->report, c->path)) return false;
    if (fk_is_singleton(entity)) return true;
    fk_print_entity(&c->report->printer, entity);
    fk_print(&c->report->printer, rest);
    return true;
}

static void end_with_entities(const comparer *c, fk_entity a, fk_entity b) {
    fk_print_entity(&c->report->printer, a);
    fk_print(&c->report->printer, " != ");
    fk_print_entity(&c->report->printer, b);
    fk_report_end_line(c->report);
}

static fk_entity shared_parent(const fk_world *world, fk_entity entity) {
    const fk_entity parent = fk_world_parent(world, entity);
    return fk_entity_is_local(parent) ? (fk_entity){0} : parent;
}

static fk_entity first_shared(const fk_world *world, fk_entity sibling) {
    while (fk_entity_is_local(sibling)) sibling = fk_world_next_sibling(world, sibling);
    return sibling;
}

static fk_entity first_shared_child(const fk_world *world, fk_entity entity) {
    return first_shared(world, fk_world_first_child(world, entity));
}

static fk_entity next_shared_sibling(const fk_world *world, fk_entity entity) {
    if (!shared_parent(world, entity).bits) return (fk_entity){0};
    return first_shared(world, fk_world_next_sibling(world, entity));
}

static void compare_relative(const comparer *c, fk_entity entity, const char *label,
                             fk_entity (*relative)(const fk_world *, fk_entity)) {
    fk_entity a = relative(c->worlds[0], entity), b = relative(c->worlds[1], entity);
    if (a.bits != b.bits && begin_line(c, entity, label)) end_with_entities(c, a, b);
}

static void compare_entity(const comparer *c, fk_entity entity) {
    uint32_t owner_a = fk_world_owner(c->worlds[0], entity),
             owner_b = fk_world_owner(c->worlds[1], entity);
    if (owner_a != owner_b && begin_line(c, entity, ".(owner): ")) {
        fk_printf(&c->report->printer, "%" PRIu32 " != %" PRIu32, owner_a, owner_b);
        fk_report_end_line(c->report);
    }
    compare_relative(c, entity, ".(parent): ", c->with_locals ? fk_world_parent : shared_parent);
    for (size_t side = 0; side < 2; side++)
        c->report->lists[side] = fk_store_of(c->worlds[side], entity);
    for (pair *p = c->pairs; p < c->pairs + c->pair_count; p++) {
        const void *a =
            fk_component_bytes(c->worlds[0], entity, (fk_component){p->indexes[0]}).data;
        const void *b =
            fk_component_bytes(c->worlds[1], entity, (fk_component){p->indexes[1]}).data;
        if (!fk_pairing_sees_same_bytes(&p->pairing, a, b) && begin_line(c, entity, "."))
            fk_pairing_report(&p->pairing, a, b, c->scratch, c->report);
    }
}

static void compare_slots(const comparer *c, bool is_local) {
    const size_t end = fk_max_size(fk_entity_table_of(c->worlds[0], is_local)->slot_counts.end,
                                   fk_entity_table_of(c->worlds[1], is_local)->slot_counts.end);
    for (uint32_t number = 0; number < end && fk_report_wants_more(c->report); number++) {
        const uint32_t slot = is_local ? number | FK_ENTITY_LOCAL : number;
        const fk_entity a = fk_entity_in_slot(c->worlds[0], slot),
                        b = fk_entity_in_slot(c->worlds[1], slot);
        if (a.bits == b.bits && a.bits) compare_entity(c, a);
        if (a.bits != b.bits && a.bits && begin_line(c, a, "")) fk_report_presence(c->report, true);
        if (a.bits != b.bits && b.bits && begin_line(c, b, ""))
            fk_report_presence(c->report, false);
    }
}

static uint32_t next_shared_row(const fk_world *world, uint32_t index, uint32_t row) {
    while (row < fk_storage_count(world, index) && !fk_row_is_shared(world, index, row)) row++;
    return row;
}

// Both have the same shared entities.
static void compare_rows(const comparer *c, uint32_t in_a, uint32_t in_b) {
    const fk_world *a = c->worlds[0], *b = c->worlds[1];
    for (uint32_t rank = 0, row_a = 0, row_b = 0;; rank++) {
        row_a = next_shared_row(a, in_a, row_a);
        row_b = next_shared_row(b, in_b, row_b);
        if (row_a == fk_storage_count(a, in_a)) return;
        const fk_entity x = fk_storage_entity(a, in_a, row_a++),
                        y = fk_storage_entity(b, in_b, row_b++);
        if (x.bits == y.bits) continue;
        if (!fk_report_resume(c->report, c->path)) return;
        fk_print_escaped(&c->report->printer, fk_text_of(fk_options_of(a, in_a)->name));
        fk_printf(&c->report->printer, ".(order)[%" PRIu32 "]: ", rank);
        end_with_entities(c, x, y);
        return;
    }
}

// What is left when every entity has the same in both.
static void compare_orders(const comparer *c) {
    const fk_world *a = c->worlds[0], *b = c->worlds[1];
    for (uint32_t row = 0; row < fk_storage_count(a, FK_FAMILIES); row++) {
        if (!fk_row_is_shared(a, FK_FAMILIES, row)) continue;
        fk_entity entity = fk_storage_entity(a, FK_FAMILIES, row);
        compare_relative(c, entity, ".(first child): ", first_shared_child);
        compare_relative(c, entity, ".(next sibling): ", next_shared_sibling);
    }
    for (const pair *p = c->pairs; p < c->pairs + c->pair_count; p++)
        compare_rows(c, p->indexes[0], p->indexes[1]);
    compare_rows(c, FK_FAMILIES, FK_FAMILIES);
    if (!fk_report_resume(c->report, c->path)) return;
    fk_codec codec;
    (void)fk_codec_begin(&codec, &fk_entity_table_type, NULL, FK_TO_INSPECT);
    fk_print(&c->report->printer, "(entities)");
    fk_report_blocks(
        c->report, &codec, fk_bytes_of_block(&fk_entity_table_type, fk_entity_table_of(a, false)),
        fk_bytes_of_block(&fk_entity_table_type, fk_entity_table_of(b, false)), c->scratch);
}

static bool has_rows(const comparer *c, size_t side, uint32_t index) {
    const fk_world *world = c->worlds[side];
    return (c->with_locals ? 0 : next_shared_row(world, index, 0)) < fk_storage_count(world, index);
}

static void add_pair(comparer *c, uint32_t in_a, uint32_t in_b, fk_workspace *memory) {
    pair *made = &c->pairs[c->pair_count];
    made->indexes[0] = in_a ? in_a : FK_NO_INDEX;
    made->indexes[1] = in_b ? in_b : FK_NO_INDEX;
    if (!has_rows(c, 0, made->indexes[0]) && !has_rows(c, 1, made->indexes[1])) return;
    if (!fk_report_resume(c->report, c->path)) return;
    fk_pairing_init(&made->pairing, in_a ? fk_options_of(c->worlds[0], in_a) : NULL,
                    in_b ? fk_options_of(c->worlds[1], in_b) : NULL, memory, c->report);
    c->pair_count++;
}

void fk_report_worlds(fk_report *report, const fk_world *a, const fk_world *b, bool with_locals,
                      fk_allocator scratch) {
    comparer c = {{a, b}, report, fk_report_path(report), scratch, NULL, 0, with_locals};
    const size_t known = report->count, most = (size_t)a->registry->count + b->registry->count;
    fk_workspace memory;
    fk_workspace_begin(&memory, scratch, UINT64_MAX);
    c.pairs =
        scratch.resize ? fk_workspace_take(&memory, most * sizeof(pair), FK_ALIGNOF(pair)) : NULL;
    if (!c.pairs) {
        fk_report_fail(report, scratch.resize ? FK_NO_MEMORY : FK_INVALID);
        return;
    }
    for (uint32_t index = 1; index < a->registry->count; index++)
        if (fk_is_users_storage(a, index)) add_pair(&c, index, fk_namesake(b, a, index), &memory);
    for (uint32_t index = 1; index < b->registry->count; index++)
        if (fk_is_users_storage(b, index) && !fk_namesake(a, b, index))
            add_pair(&c, 0, index, &memory);
    compare_slots(&c, false);
    if (with_locals) compare_slots(&c, true);
    if (report->count == known && fk_report_wants_more(report)) compare_orders(&c);
    (void)fk_workspace_end(&memory, FK_OK);
}

static fk_status print_lines(const fk_world *a, const fk_world *b, fk_allocator scratch,
                             fk_string *out, bool lists_all) {
    if (fk_lies_in(out, a) || fk_lies_in(out, b)) return FK_INVALID;
    fk_report report = fk_report_to(out, lists_all);
    fk_report_worlds(&report, a, b, false, scratch);
    return fk_report_finish(&report);
}

fk_status fk_world_first_difference(const fk_world *a, const fk_world *b, fk_allocator scratch,
                                    fk_string *out) {
    return print_lines(a, b, scratch, out, false);
}

fk_status fk_world_print_differences(const fk_world *a, const fk_world *b, fk_allocator scratch,
                                     fk_string *out) {
    return print_lines(a, b, scratch, out, true);
}
