// Finds the block of a view, which has only a decoy of its own.
#include "containers/host.h"

#include <firkin/detail/table.h>

#define END_4 FK_CONTROL_END, FK_CONTROL_END, FK_CONTROL_END, FK_CONTROL_END
#define END_32 END_4, END_4, END_4, END_4, END_4, END_4, END_4, END_4

// With no room for entries or slots, every type has its first window somewhere in this body.
static const struct {
    FK_ALIGNAS(FK_MAX_ALIGN) fk_header header;
    uint8_t body[128];
} decoy = {{.hash_shift = 64 - FK_BITS_BELOW_HOME}, {END_32, END_32, END_32, END_32}};

const fk_header *const fk_decoy = &decoy.header;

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
    return offset ? (fk_header *)(void *)(host->base + *offset) : (fk_header *)&gone.header;
}

fk_header *fk_block_or_gone(const fk_container *container) {
    fk_header *block = fk_block_of(container);
    return block ? block : (fk_header *)&gone.header;
}
