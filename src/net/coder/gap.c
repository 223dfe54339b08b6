#include "net/coder/gap.h"

enum {
    END,
    KNOWN,             // The next known slot, or the one after that.
    AHEAD = KNOWN + 2, // Plus the length of the count of slots that are skipped.
    ANYWHERE = FK_SYMBOLS - 1
};

static uint32_t known_slot(const fk_route *route, unsigned skipped) {
    const uint32_t index = route->passed + skipped;
    return index < route->known->slot_count ? route->known->slots[index] : FK_NO_MORE_SLOTS;
}

void fk_write_slot(fk_symbols *symbols, const fk_route *route, uint32_t slot) {
    const uint32_t gap = slot - route->next;
    const unsigned length = fk_bit_length(gap);
    if (slot == FK_NO_MORE_SLOTS) {
        fk_write_symbol(symbols, FK_CONTEXT_GAP, END);
    } else if (slot == known_slot(route, 0) || slot == known_slot(route, 1)) {
        fk_write_symbol(symbols, FK_CONTEXT_GAP, slot == known_slot(route, 0) ? KNOWN : KNOWN + 1);
    } else if (AHEAD + length < ANYWHERE) {
        fk_write_with_bits(symbols, FK_CONTEXT_GAP, AHEAD + length, gap, length - (length != 0));
    } else {
        fk_write_symbol(symbols, FK_CONTEXT_GAP, ANYWHERE);
        fk_write_number(symbols, FK_CONTEXT_SLOT, slot);
    }
}

uint32_t fk_read_slot(fk_decoder *in, const fk_route *route) {
    const unsigned symbol = fk_read_symbol(in, FK_CONTEXT_GAP);
    uint64_t slot = route->next;
    if (symbol == END) return FK_NO_MORE_SLOTS;
    if (symbol == ANYWHERE)
        slot = fk_read_number(in, FK_CONTEXT_SLOT, UINT32_MAX);
    else if (symbol < AHEAD)
        slot = known_slot(route, symbol - KNOWN);
    else if (symbol > AHEAD)
        slot += (uint64_t)1 << (symbol - AHEAD - 1) | fk_read_bits(in, symbol - AHEAD - 1);
    return fk_expect(in, slot < FK_ENTITY_LOCAL, FK_CORRUPT) ? (uint32_t)slot : FK_NO_MORE_SLOTS;
}
