// Verifies the body of a save. Its parts come in the order in which they are checked, so none
// overlaps another and the time is linear.
#include "base/errors/problem.h"
#include "codec/any.h"
#include "world/family.h"
#include "world/lists.h"
#include "save/save.h"

typedef struct verifier {
    const unsigned char *base;
    uint64_t reached, end;
} verifier;

static bool claim(verifier *v, uint64_t offset, uint64_t size) {
    if (offset < v->reached || offset % 8 != 0 || offset > v->end || size > v->end - offset)
        return false;
    v->reached = offset + size;
    return true;
}

// A header with the plan of a sound one has little left to get wrong.
FK_INLINE bool next_is_sound(verifier *v, fk_sizer *sizer, uint64_t offset) {
    if (!claim(v, offset, sizeof(fk_header))) return false;
    const fk_header *block = (const void *)(v->base + offset);
    v->reached = offset;
    if (sizer->latest && fk_plans_match(sizer->latest, block))
        return claim(v, offset, sizer->size) && block->count <= block->capacity &&
               (offset & (fk_block_align(block) - 1)) == 0 &&
               fk_block_verify_body(sizer->type, block) == FK_OK;
    // Until the header is known to be sound, this is any number.
    const uint64_t size = fk_block_size(sizer->type, block);
    *sizer = (fk_sizer){sizer->type, block, (size_t)size};
    return claim(v, offset, size) &&
           fk_block_verify(sizer->type, (fk_bytes){block, (size_t)size}) == FK_OK;
}

static bool block_is_sound(verifier *v, const fk_type *type, uint64_t offset) {
    return next_is_sound(v, &(fk_sizer){.type = type}, offset);
}

// An any map does not know its structs, so it cannot check them itself.
static bool structs_are_readable(const fk_codec *codec, const void *block) {
    for (fk_walk at = fk_block_walk(codec->type, (fk_bytes){block, 0}); fk_walk_next(&at);) {
        const fk_any *any = at.value;
        const fk_field field = fk_any_field(&codec->value, any);
        if (field.kind == FK_DATA_STRUCT &&
            !(field.schema && fk_field_is_readable(&field, any->data, NULL)))
            return false;
    }
    return true;
}

// Each offset has `width` bytes.
static bool containers_are_sound(verifier *v, const fk_component_options *options,
                                 const void *offsets, size_t width, size_t count) {
    const bool has_structs = fk_type_holds_any(options->type);
    const fk_codec_options listing = fk_codec_options_of(options);
    fk_codec codec;
    if (has_structs && fk_codec_init(&codec, options->type, &listing, FK_TO_INSPECT) != FK_OK)
        return false;
    // Hashing a schema again for each entry would take quadratic time.
    uint64_t ids[FK_MAX_LISTED_SCHEMAS];
    for (size_t i = 0; i < options->schema_count; i++) ids[i] = fk_schema_id(options->schemas[i]);
    codec.value.schema_ids = ids;
    codec.value.known_ids = options->schema_count;
    fk_sizer sizer = {.type = options->type};
    for (size_t i = 0; i < count; i++) {
        const uint64_t offset = fk_load((const char *)offsets + i * width, width);
        if (!next_is_sound(v, &sizer, offset) ||
            (has_structs && !structs_are_readable(&codec, v->base + offset)))
            return false;
    }
    return true;
}

// A load copies them whole, so a slot that is not marked has to have row 0. Given sound rows, it is
// enough to count those that are not 0.
static bool pages_are_sound(verifier *v, const fk_world *world, uint32_t index) {
    const fk_pages pages = fk_storage_pages(world, index);
    size_t marked = 0, numbered = 0;
    for (uint32_t i = 0; i < pages.count; i++) {
        if (!pages.offsets[i]) continue;
        if (!claim(v, pages.offsets[i], sizeof(fk_page))) return false;
        const fk_page *page = (const void *)(v->base + pages.offsets[i]);
        for (size_t word = 0; word < FK_PAGE_SLOTS / 64; word++)
            marked += fk_count_bits(page->present[word]);
        uint32_t own = 0;
        for (size_t slot = 0; slot < FK_PAGE_SLOTS; slot++) own += page->rows[slot] != 0;
        numbered += own;
    }
    return marked == fk_storage_count(world, index) && numbered + (marked != 0) == marked;
}

// Not by fk_storage_row(), which lets the compiler assume that pages are sound. Neighbouring rows
// mostly share a page.
static bool rows_are_sound(const fk_world *world, uint32_t index) {
    const uint32_t *slots = fk_storage_slots(world, index), count = fk_storage_count(world, index);
    for (uint32_t row = 0; row < count;) {
        const uint32_t first = slots[row];
        const fk_page *page = fk_storage_page(world, index, fk_page_number(first));
        const fk_header *table = fk_entity_table_of(world, first & FK_ENTITY_LOCAL);
        const fk_slot *by_slot = fk_slots_of(&fk_entity_table_type, table).by_slot;
        if (!page) return false;
        for (; row < count && (slots[row] ^ first) < FK_PAGE_SLOTS; row++) {
            const uint32_t slot = slots[row] & ~FK_ENTITY_LOCAL;
            if (slot >= table->slot_counts.end || by_slot[slot].place >= table->count ||
                !fk_page_has(page, slot) || page->rows[slot % FK_PAGE_SLOTS] != row)
                return false;
        }
    }
    return true;
}

static bool stores_are_sound(verifier *v, const fk_world *world, uint32_t index) {
    for (uint32_t row = 0; row < fk_storage_count(world, index); row++) {
        const uint32_t *offset = fk_storage_cell(world, index, row);
        if (!block_is_sound(v, fk_store_type(), *offset)) return false;
    }
    return true;
}

static bool storage_is_sound(verifier *v, const fk_world *world, uint32_t index) {
    const fk_storage *storage = fk_storage_of(world, index);
    const fk_component_options *options = fk_options_of(world, index);
    const fk_type cells = fk_cells_type(world, index);
    if (!storage->row_slots) return !storage->cells && !storage->pages;
    if (!block_is_sound(v, &fk_words_type, storage->row_slots)) return false;
    const uint32_t count = fk_storage_count(world, index);
    if (options->type || options->schema ? !block_is_sound(v, &cells, storage->cells) ||
                                               fk_length_at(world, storage->cells) != count
                                         : storage->cells != 0)
        return false;
    if (!block_is_sound(v, &fk_words_type, storage->pages) || !pages_are_sound(v, world, index) ||
        !rows_are_sound(world, index))
        return false;
    if (index && index == world->registry->lists) return stores_are_sound(v, world, index);
    if (options->type)
        return containers_are_sound(v, options, fk_storage_cell(world, index, 0), sizeof(uint32_t),
                                    count);
    return index != FK_FAMILIES || fk_families_are_sound(world);
}

static bool entity_tables_are_sound(verifier *v, const fk_world *world) {
    for (size_t i = 0; i < 2; i++)
        if (!block_is_sound(v, &fk_entity_table_type, world->roots->entity_tables[i]) ||
            fk_entity_table_of(world, i)->flags)
            return false;
    return fk_world_is_alive(world, fk_singleton()) &&
           fk_world_owner(world, fk_singleton()) == FK_NO_OWNER;
}

static fk_status damage_in(const char *name, fk_problem *problem) {
    return fk_fail(problem, FK_CORRUPT, "the save is damaged in \"%s\"", name);
}

fk_status fk_save_verify_body(const fk_save *save, uint64_t end, fk_problem *problem) {
    const fk_world *world = &save->world;
    verifier v = {save->bytes.data, sizeof(fk_save_header), end};
    if (world->registry) {
        v.reached += fk_roots_size(world->front.storage_count);
        if (!entity_tables_are_sound(&v, world)) return damage_in("(entities)", problem);
    }
    for (uint32_t index = 0; index < world->front.storage_count; index++)
        if (!storage_is_sound(&v, world, index))
            return damage_in(fk_options_of(world, index)->name, problem);
    if (world->registry && fk_find_missing_list(world, NULL))
        return damage_in(FK_LISTS_NAME, problem);
    for (const fk_named_container *named = save->containers;
         named < save->containers + save->container_count; named++) {
        const fk_component_options options = fk_options_of_named(named);
        const uint64_t offset = (uint64_t)((const unsigned char *)named->block.data - v.base);
        if (!containers_are_sound(&v, &options, &offset, sizeof offset, 1) ||
            v.reached - offset != named->block.size)
            return damage_in(named->name, problem);
    }
    return FK_OK;
}
