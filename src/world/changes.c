#include "world/changes.h"

#include "base/prefetch.h"
#include "world/checksum.h"
#include "world/storage.h"

// A copy may have this much room however little it needs.
#define KEPT_ROOM 4096
// Arrays are compared in steps of 64 words.
#define STRIDE 512

// One component's rows, or the entity table's, as they are now. Each id starts with its slot.
typedef struct rows {
    const unsigned char *ids, *cells;
    size_t id_size, cell_size;
    uint32_t count;
} rows;

// One of their arrays, and its copy.
typedef struct array {
    unsigned char *old;
    const unsigned char *now;
    size_t size; // Of a row.
    fk_epochs epochs;
    unsigned cause;
} array;

fk_status fk_changes_init(fk_changes *changes, const fk_world *world, fk_allocator allocator) {
    changes->world = world;
    fk_status status = fk_watched_list_init(&changes->watched, allocator, 0);
    if (status == FK_OK) status = fk_words16_init(&changes->causes, allocator, 0);
    return status == FK_OK ? fk_words64_init(&changes->suspects, allocator, 0) : status;
}

static void free_copy(fk_allocator allocator, const fk_watched *copy) {
    fk_deallocate(allocator, copy->slots, copy->slots_room, 8);
    fk_deallocate(allocator, copy->cells, copy->cells_room, 8);
}

void fk_changes_free(fk_changes *changes) {
    const fk_allocator allocator = changes->watched.base.allocator;
    for (fk_watched own; allocator.resize && fk_watched_list_pop(&changes->watched, &own);)
        free_copy(allocator, &own);
    free_copy(allocator, &changes->entities);
    fk_watched_list_free(&changes->watched);
    fk_words64_free(&changes->suspects);
    fk_words16_free(&changes->causes);
}

fk_status fk_changes_watch(fk_changes *changes, fk_component component) {
    return fk_watched_list_push(&changes->watched, (fk_watched){.component = component});
}

// Containers are not copied.
static rows rows_of_component(const fk_world *world, uint32_t index) {
    const uint32_t count = fk_storage_count(world, index);
    const size_t size =
        fk_options_of(world, index)->type ? 0 : world->registry->entries[index].cell_size;
    return (rows){(const void *)fk_storage_slots(world, index),
                  count && size ? fk_storage_cell(world, index, 0) : NULL, sizeof(uint32_t), size,
                  count};
}

static rows rows_of_entities(const fk_world *world) {
    const fk_header *table = fk_entity_table_of(world, false);
    return (rows){(const void *)fk_slots_of(&fk_entity_table_type, table).by_place,
                  fk_body(&fk_entity_table_type, table), sizeof(fk_handle), sizeof(uint32_t),
                  table->count};
}

static bool fit(fk_allocator allocator, unsigned char **bytes, size_t *room, size_t needed) {
    if (needed <= *room && *room <= 4 * needed + KEPT_ROOM) return true;
    const size_t ample = needed > *room ? fk_world_ample(*room, needed) : needed + KEPT_ROOM / 2;
    unsigned char *moved = allocator.resize(allocator.context, *bytes, *room, ample, 8);
    if (!moved) return false;
    *bytes = moved;
    *room = ample;
    return true;
}

static bool fit_copy(fk_allocator allocator, fk_watched *copy, rows now) {
    const size_t count = fk_max_size(now.count, copy->count);
    return fit(allocator, &copy->slots, &copy->slots_room, count * now.id_size) &&
           fit(allocator, &copy->cells, &copy->cells_room, count * now.cell_size);
}

fk_status fk_changes_prepare(fk_changes *changes) {
    const fk_world *world = changes->world;
    const fk_allocator allocator = changes->watched.base.allocator;
    for (fk_watched_list_iter it = fk_watched_list_iterate(&changes->watched);
         fk_watched_list_next(&it);)
        if (!fit_copy(allocator, it.value, rows_of_component(world, it.value->component.index)))
            return FK_NO_MEMORY;
    if (!fit_copy(allocator, &changes->entities, rows_of_entities(world))) return FK_NO_MEMORY;
    const size_t end = (size_t)fk_align_up(fk_entity_table_of(world, false)->slot_counts.end, 64);
    if (end > fk_words16_count(&changes->causes) &&
        fk_words16_resize(&changes->causes, end) != FK_OK)
        return FK_NO_MEMORY;
    return fk_slot_set_reach(&changes->suspects, end);
}

FK_INLINE void suspect(fk_changes *changes, const unsigned char *ids, size_t id_size, size_t row,
                       unsigned cause) {
    const uint32_t slot = (uint32_t)fk_load(ids + id_size * row, sizeof slot);
    if (!(slot & FK_ENTITY_LOCAL)) fk_suspect(changes, slot, cause);
}

FK_INLINE uint64_t word_difference(const unsigned char *a, const unsigned char *b, size_t at) {
    return fk_load(a + at, 8) ^ fk_load(b + at, 8);
}

// A bit for each of up to 64 words that differs.
FK_INLINE uint64_t differing_words(const unsigned char *a, const unsigned char *b, size_t size) {
    uint64_t words = 0;
    for (size_t at = size & ~(size_t)7; at < size; at++) words |= a[at] != b[at];
    for (size_t word = size / 8; word-- > 0;)
        words = 2 * words + (word_difference(a, b, 8 * word) != 0);
    return words;
}

// Whoever had or has a row that differs in those bytes is suspect.
static void compare_bytes(fk_changes *changes, const fk_watched *copy, const rows *now,
                          const array *a, size_t start, size_t end) {
    const size_t size = a->size;
    for (uint64_t words = differing_words(a->old + start, a->now + start, end - start); words;) {
        const size_t at = start + (size_t)8 * fk_lowest_bit(words),
                     word_end = fk_min_size(at + 8, end);
        size_t row = (uint32_t)at / (uint32_t)size;
        for (; row * size < word_end; row++) {
            if (size % 8 && memcmp(a->old + row * size, a->now + row * size, size) == 0) continue;
            if (a->cause == FK_ANY_CAUSE)
                suspect(changes, copy->slots, now->id_size, row, a->cause);
            suspect(changes, now->ids, now->id_size, row, a->cause);
        }
        const size_t done = fk_max_size(row * size - start, at - start + 8) / 8;
        words = done < 64 ? words >> done << done : 0;
    }
    memcpy(a->old + start, a->now + start, end - start);
}

// Brings one array of a copy up to date.
static void compare_array(fk_changes *changes, const fk_watched *copy, const rows *now, array a) {
    const size_t offset = fk_world_offset(changes->world, a.now);
    const size_t size = fk_min_size(now->count, copy->count) * a.size;
    for (fk_range run = {0, offset};
         (run = fk_next_marked(a.epochs, run.end, offset + size)).start < offset + size;)
        for (size_t start = run.start - offset, end; start < run.end - offset; start = end) {
            end = fk_min_size(start + STRIDE, run.end - offset);
            if (memcmp(a.old + start, a.now + start, end - start) != 0)
                compare_bytes(changes, copy, now, &a, start, end);
        }
    memcpy(a.old + size, a.now + size, now->count * a.size - size);
}

static void compare_rows(fk_changes *changes, fk_watched *copy, rows now, fk_epochs of_ids,
                         fk_epochs of_cells, unsigned cause) {
    FK_ASSERT(now.count * now.id_size <= copy->slots_room, "the search has been prepared");
    for (size_t row = now.count; row < copy->count; row++)
        suspect(changes, copy->slots, now.id_size, row, FK_ANY_CAUSE);
    for (size_t row = copy->count; row < now.count; row++)
        suspect(changes, now.ids, now.id_size, row, FK_ANY_CAUSE);
    if (now.count)
        compare_array(changes, copy, &now,
                      (array){copy->slots, now.ids, now.id_size, of_ids, FK_ANY_CAUSE});
    if (now.cells)
        compare_array(changes, copy, &now,
                      (array){copy->cells, now.cells, now.cell_size, of_cells, cause});
    copy->count = now.count;
}

static void test_containers(fk_changes *changes, uint32_t number, fk_epochs epochs,
                            fk_container_test differs, void *context) {
    const fk_world *world = changes->world;
    const uint32_t index = fk_watched_list_at(&changes->watched, number)->component.index;
    const uint32_t count = fk_storage_count(world, index), *slots = fk_storage_slots(world, index);
    const uint32_t *cells = fk_storage_cell(world, index, 0);
    for (fk_range run = {0, 0}; (run = fk_next_marked_rows(epochs, fk_world_offset(world, cells),
                                                           sizeof *cells, run.end, count))
                                    .start < count;)
        for (size_t row = run.start; row < run.end; row++)
            if (!(slots[row] & FK_ENTITY_LOCAL) &&
                !(*fk_words16_at(&changes->causes, slots[row]) & fk_cause_of(number)) &&
                fk_is_marked(epochs, cells[row], (size_t)cells[row] + 1) &&
                differs(context, number, slots[row], fk_storage_block(world, index, row)))
                fk_suspect(changes, slots[row], fk_cause_of(number));
}

void fk_changes_prefetch(const fk_changes *changes, uint32_t word) {
    const fk_world *world = changes->world;
    const uint64_t suspects = *fk_words64_at(&changes->suspects, word);
    const uint16_t *causes = fk_words16_at(&changes->causes, 64 * (size_t)word);
    unsigned all = 0;
    for (uint64_t bits = suspects; bits; bits &= bits - 1) {
        const unsigned own = causes[fk_lowest_bit(bits)];
        all |= own == FK_ANY_CAUSE ? 0 : own;
        fk_prefetch_past(fk_generations_of(world, false),
                         (64 * (size_t)word + fk_lowest_bit(bits)) * sizeof(fk_slot));
    }
    for (; all; all &= all - 1) {
        const uint32_t number = fk_lowest_bit(all),
                       index = fk_watched_list_at(&changes->watched, number)->component.index;
        const fk_page *page = fk_storage_page(world, index, fk_page_number(64 * word));
        if (!page) continue;
        const uint32_t *own_rows = page->rows + 64 * word % FK_PAGE_SLOTS;
        const void *cells = fk_storage_cell(world, index, 0);
        const size_t size = world->registry->entries[index].cell_size;
        for (uint64_t bits = suspects; bits; bits &= bits - 1) {
            const unsigned bit = fk_lowest_bit(bits);
            fk_prefetch_past(cells, own_rows[bit] * size * (causes[bit] >> number & 1));
        }
    }
}

void fk_changes_find(fk_changes *changes, fk_container_test differs, void *context) {
    const fk_world *world = changes->world;
    fk_watched *watched = fk_watched_list_data(&changes->watched);
    const uint32_t count = (uint32_t)fk_watched_list_count(&changes->watched);
    fk_check_marks(world);
    const fk_epochs epochs = fk_take_epochs(world, &changes->epoch);
    // Only a restore, a load or a copy can give an id to another entity.
    changes->has_renewals = !world->is_writable || world->renewals != changes->renewals;
    changes->renewals = world->renewals;
    compare_rows(changes, &changes->entities, rows_of_entities(world), epochs, epochs,
                 FK_ANY_CAUSE);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = watched[i].component.index;
        compare_rows(changes, &watched[i], rows_of_component(world, index), epochs,
                     fk_epochs_of_values(world, index, epochs),
                     index ? fk_cause_of(i) : FK_ANY_CAUSE);
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = watched[i].component.index;
        if (fk_options_of(world, index)->type)
            test_containers(changes, i, fk_epochs_of_values(world, index, epochs), differs,
                            context);
    }
}
