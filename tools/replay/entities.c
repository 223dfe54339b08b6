#include "replay/entities.h"

static fk_status init_rows(tick_rows *tick) {
    fk_status status = fk_interner_init(&tick->ids, fk_heap(), 0);
    if (status == FK_OK) status = fk_interner_init(&tick->decimals, fk_heap(), 0);
    return status == FK_OK ? word_list_init(&tick->rows, fk_heap(), 0) : status;
}

static void free_rows(tick_rows *tick) {
    fk_interner_free(&tick->ids);
    fk_interner_free(&tick->decimals);
    word_list_free(&tick->rows);
}

fk_status entities_init(entities *all, size_t record_size) {
    *all = (entities){.row_words = 1 + (record_size + sizeof(uint64_t) - 1) / sizeof(uint64_t)};
    const fk_status status = init_rows(&all->current);
    return status == FK_OK ? init_rows(&all->previous) : status;
}

void entities_free(entities *all) {
    free_rows(&all->current);
    free_rows(&all->previous);
}

fk_status entities_add(entities *all, fk_text id, fk_text decimal, uint32_t *number,
                       void **record) {
    const size_t count = entities_count(all), words = all->row_words;
    uint32_t place;
    fk_status status = fk_interner_intern(&all->current.ids, id, &place);
    if (status == FK_OK && decimal.size > 0)
        status = fk_interner_intern(&all->current.decimals, decimal, &place);
    if (status == FK_OK && place <= count) return FK_EXISTS;
    if (status == FK_OK) status = word_list_resize(&all->current.rows, (count + 1) * words);
    if (status != FK_OK) return status;

    uint64_t *row = word_list_at(&all->current.rows, count * words);
    place = decimal.size > 0 ? fk_interner_find(&all->previous.decimals, decimal)
                             : fk_interner_find(&all->previous.ids, id);
    if (place)
        memcpy(row, word_list_at(&all->previous.rows, (place - 1) * words), words * sizeof *row);
    else if (all->spawned < UINT32_MAX)
        row[0] = all->spawned++;
    else
        return FK_TOO_LARGE;
    *number = (uint32_t)row[0];
    *record = row + 1;
    return FK_OK;
}

// One crowded tick must not slow down all the later ones, which would clear its empty slots.
static void clear_texts(fk_interner *texts) {
    if (fk_interner_capacity(texts) / 8 > fk_interner_count(texts) + 16)
        (void)fk_interner_shrink(texts);
    fk_interner_clear(texts);
}

void entities_end_tick(entities *all) {
    const tick_rows spare = all->previous;
    all->previous = all->current;
    all->current = spare;
    clear_texts(&all->current.ids);
    clear_texts(&all->current.decimals);
    word_list_clear(&all->current.rows);
}
