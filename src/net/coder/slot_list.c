#include "net/coder/slot_list.h"

// So many known slots are compared with each slot, with no branch.
#define WINDOW 4

// By a slot's symbol less FK_KNOWN_SLOT: how many plain bits follow, and its class.
static const uint8_t plain_sizes[] = {0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  1,  2,  3,
                                      4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                                      17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27},
                     gap_classes[] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4,
                                      4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4};

FK_STATIC_ASSERT(sizeof plain_sizes == FK_ANY_SLOT - FK_KNOWN_SLOT &&
                     sizeof gap_classes == sizeof plain_sizes,
                 "each symbol has its entries");

// What the fast path reads.
typedef struct slot_tables {
    const uint16_t *words[2 * FK_GAP_CLASSES]; // By context, from FK_KNOWN_SLOT on.
    // The known slots from the cursor on, while they rise. If those are all, the highest follow.
    uint32_t rising[2 * FK_MOST_CODED_SLOTS + WINDOW];
    uint32_t first, count;
} slot_tables;

static void copy_rising(slot_tables *tables, const fk_slot_cursor *cursor, size_t most) {
    const uint32_t *known = cursor->known, first = cursor->passed;
    const size_t end = fk_min_size(cursor->known_count - first, most);
    uint32_t count = 0;
    for (uint32_t least = cursor->next; count < end; least = tables->rising[count++] + 1)
        if ((tables->rising[count] = known[first + count] & FK_SLOT_MASK) < least) break;
    if (first + count == cursor->known_count)
        for (size_t i = 0; i < WINDOW; i++) tables->rising[count++] = UINT32_MAX;
    tables->first = first;
    tables->count = count;
}

// Goes on from `i` while the slots rise and skip few known ones. Returns where it has stopped.
FK_INLINE size_t code_rising(const slot_tables *tables, fk_slot_cursor *cursor, bool has_known,
                             const uint32_t *slots, size_t i, size_t count, fk_slot_code *codes) {
    size_t passed = cursor->passed - tables->first, gap_class = cursor->gap_class, hits = 0;
    uint32_t next = cursor->next;
    if (has_known && passed < tables->count && tables->rising[passed] < next) return i;
    for (; i < count; i++) {
        const uint32_t slot = slots[i] & FK_SLOT_MASK, gap = slot - next;
        if (FK_UNLIKELY(slot < next)) break;
        size_t index = FK_MOST_SKIPPED + fk_highest_bit(2 * (uint64_t)gap + 1), context = gap_class;
        if (has_known) {
            if (FK_UNLIKELY(passed + WINDOW > tables->count)) break;
            const uint32_t *known = tables->rising + passed;
            if (FK_UNLIKELY(known[WINDOW - 1] <= slot)) break;
            const size_t skipped =
                             (size_t)(known[0] < slot) + (known[1] < slot) + (known[2] < slot),
                         is_known = known[skipped] == slot;
            context += known[0] != UINT32_MAX ? FK_GAP_CLASSES : 0;
            index ^= (index ^ skipped) & (0 - is_known);
            passed += skipped + is_known;
            hits += is_known;
        }
        const unsigned word = tables->words[context][index], length = word & 15,
                       size = plain_sizes[index];
        codes[i] =
            (word >> 4 | (uint64_t)(gap & ((1U << size) - 1)) << length) << 8 | (length + size);
        gap_class = gap_classes[index];
        next = slot + 1;
    }
    cursor->passed = tables->first + (uint32_t)passed;
    cursor->gap_class = (uint32_t)gap_class;
    cursor->next = next;
    cursor->hits += (uint32_t)hits;
    return i;
}

static fk_slot_code code_any(const fk_model *model, fk_slot_cursor *cursor, uint32_t slot) {
    unsigned char bytes[2 * sizeof(uint64_t)] = {0};
    fk_encoder out = {fk_bit_writer_to(bytes, sizeof bytes, NULL), .model = model};
    fk_write_slot(&out, cursor, slot);
    return fk_load(bytes, sizeof(uint64_t)) << 8 | out.bits.size;
}

void fk_code_slots(const fk_model *model, fk_slot_cursor *cursor, const uint32_t *slots,
                   size_t count, fk_slot_code *codes) {
    const bool has_known = cursor->passed < cursor->known_count;
    slot_tables tables;
    for (uint32_t i = 0; i < FK_GAP_CLASSES; i++)
        for (uint32_t more = 0; more <= has_known; more++)
            tables.words[more * FK_GAP_CLASSES + i] =
                fk_code_of(model, FK_CONTEXT_GAP + 2 * i + more)->words + FK_KNOWN_SLOT;
    copy_rising(&tables, cursor, 2 * count);
    for (size_t i = 0; i < count; i++) {
        i = has_known ? code_rising(&tables, cursor, true, slots, i, count, codes)
                      : code_rising(&tables, cursor, false, slots, i, count, codes);
        if (i < count) codes[i] = code_any(model, cursor, slots[i] & FK_SLOT_MASK);
    }
}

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
