#include "net/coder/slot_list.h"

bool fk_read_slot(fk_decoder *in, fk_slot_cursor *cursor, uint32_t *slot) {
    const unsigned symbol = *slot = fk_read_symbol(in, fk_gap_context(cursor));
    uint64_t found = cursor->next;
    if (symbol < FK_LIST_ENDS || !fk_expect(in, symbol <= FK_ANY_SLOT, FK_CORRUPT)) return false;
    cursor->gap_class =
        symbol >= FK_SLOT_AHEAD && symbol < FK_ANY_SLOT ? fk_gap_class(symbol - FK_SLOT_AHEAD) : 0;
    if (symbol == FK_ANY_SLOT) {
        found = fk_read_number(in, FK_CONTEXT_SLOT, FK_SLOT_MASK);
    } else if (symbol < FK_SLOT_AHEAD) {
        found = fk_known_slot(cursor, symbol - FK_KNOWN_SLOT);
    } else if (symbol > FK_SLOT_AHEAD) {
        const unsigned below = symbol - FK_SLOT_AHEAD - 1;
        found += (uint64_t)1 << below | fk_read_bits(in, below);
    }
    if (!fk_expect(in, found <= FK_SLOT_MASK, FK_CORRUPT)) return false;
    fk_slot_cursor_pass(cursor, *slot = (uint32_t)found);
    return true;
}
