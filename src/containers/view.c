// Finds the block of a view, which has only a placeholder of its own.
#include "containers/host.h"
#include "containers/kind.h"

#include <firkin/detail/table.h>

#define END_4 FK_CONTROL_END, FK_CONTROL_END, FK_CONTROL_END, FK_CONTROL_END
#define END_32 END_4, END_4, END_4, END_4, END_4, END_4, END_4, END_4

// With no room for entries or slots, every type has its first window somewhere in this body.
static const struct {
    FK_ALIGNAS(FK_MAX_ALIGN) fk_header header;
    uint8_t body[128];
} placeholder = {{.hash_shift = 64 - FK_BITS_BELOW_HOME}, {END_32, END_32, END_32, END_32}};

const fk_header *const fk_placeholder = &placeholder.header;

// With no room for entries or slots, every section of every type lies somewhere in these zeros.
static const struct {
    FK_ALIGNAS(FK_MAX_ALIGN) fk_header header;
    uint8_t body[480];
} gone = {
    {.flags = FK_FLAG_FIXED, .entry_align = FK_MAX_ALIGN, .hash_shift = 64 - FK_BITS_BELOW_HOME},
    {0}};

const fk_host fk_no_host = {0};

const fk_bytes fk_gone = {&gone, sizeof gone};

fk_header *fk_view_locate(const fk_container *view) {
    const fk_host *host = view->host;
    const uint32_t *offset = host->find(host, view->entity, view->component);
    if (view->marks_edits && offset) host->note_edit(host, offset);
    return offset ? (fk_header *)(void *)(host->base + *offset) : (fk_header *)&gone.header;
}

fk_header *fk_block_or_gone(const fk_container *container) {
    fk_header *block = fk_block_of(container);
    return block ? block : (fk_header *)&gone.header;
}

void fk_log_edit(const fk_container *view, fk_counter amount, uint32_t index) {
    fk_host *host = (fk_host *)view->host;
    host->edits[host->edit_count++ % FK_LOGGED_EDITS] =
        (fk_logged_edit){view, amount, (uint32_t)view->entity.bits, index, view->component};
}

fk_counter fk_edits_by_other_views(const fk_container *view, uint32_t since, size_t place,
                                   unsigned column) {
    const fk_host *host = view->host;
    if (!host) return 0;
    const uint32_t count = (uint32_t)fk_min_size(host->edit_count - since, FK_LOGGED_EDITS);
    fk_counter sum = 0;
    for (uint32_t age = 1; age <= count; age++) {
        const fk_logged_edit *edit = &host->edits[(host->edit_count - age) % FK_LOGGED_EDITS];
        if (edit->view == view || edit->slot != (uint32_t)view->entity.bits ||
            edit->component != view->component)
            continue;
        const bool is_astray =
            edit->amount == FK_EDIT_COLUMN
                ? edit->index == column
                : fk_ops_of(view->type)->has_shifting_indexes && edit->index != place;
        sum += edit->amount + (is_astray ? FK_EDIT_REORDER : 0);
    }
    return sum;
}
