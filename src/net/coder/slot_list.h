// Which slot each of a packet's updates is about. What changed in one packet mostly changes in the
// next, so a slot is written by its place in an earlier packet's list, or else by its distance from
// the last.
#ifndef FK_NET_CODER_SLOT_LIST_H
#define FK_NET_CODER_SLOT_LIST_H

#include "net/coder/decoder.h"

#define FK_SLOT_BITS 28
#define FK_SLOT_MASK ((1U << FK_SLOT_BITS) - 1)

/// The longest list that a later packet is written against.
#define FK_MOST_KNOWN_SLOTS 512

/// A list ends with one of these many numbers.
#define FK_LIST_ENDS 4

enum {
    FK_MOST_SKIPPED = 8,
    FK_KNOWN_SLOT = FK_LIST_ENDS,                    // Plus how many of the known ones are skipped.
    FK_SLOT_AHEAD = FK_KNOWN_SLOT + FK_MOST_SKIPPED, // Plus the length of the distance.
    FK_ANY_SLOT = FK_SLOT_AHEAD + FK_SLOT_BITS + 1
};

/// A way through the slots of one packet. It starts zeroed but for the first two members.
typedef struct fk_slot_cursor {
    const uint32_t *known; ///< Only their low FK_SLOT_BITS count.
    uint32_t known_count;
    uint32_t passed;    ///< How many known slots lie behind.
    uint32_t next;      ///< One past the last slot.
    uint32_t gap_class; ///< Of the last slot.
    uint32_t hits;      ///< How many slots have been written by their places.
} fk_slot_cursor;

FK_INLINE uint32_t fk_known_slot(const fk_slot_cursor *cursor, uint32_t skipped) {
    const uint32_t index = cursor->passed + skipped;
    return index < cursor->known_count ? cursor->known[index] & FK_SLOT_MASK : UINT32_MAX;
}

// A list has rising runs. The known one is followed only as far as its present run goes.
FK_INLINE void fk_slot_cursor_pass(fk_slot_cursor *cursor, uint32_t slot) {
    const uint32_t until = slot < cursor->next ? FK_SLOT_MASK : slot;
    for (uint32_t known, least = cursor->next;
         (known = fk_known_slot(cursor, 0)) <= until && known >= least; least = known)
        cursor->passed++;
    while (slot < cursor->next && fk_known_slot(cursor, 0) <= slot) cursor->passed++;
    cursor->next = slot + 1;
}

FK_INLINE uint32_t fk_gap_context(const fk_slot_cursor *cursor) {
    return FK_CONTEXT_GAP + 2 * cursor->gap_class + (cursor->passed < cursor->known_count);
}

/// A known slot has the class 0.
FK_INLINE uint32_t fk_gap_class(unsigned length) {
    return 1U + (length > 1) + (length > 4) + (length > 7);
}

FK_INLINE void fk_write_slot(fk_encoder *out, fk_slot_cursor *cursor, uint32_t slot) {
    const uint32_t context = fk_gap_context(cursor), gap = slot - cursor->next;
    uint32_t skipped = 0;
    cursor->gap_class = 0;
    while (skipped < FK_MOST_SKIPPED - 1 && fk_known_slot(cursor, skipped) < slot) skipped++;
    if (fk_known_slot(cursor, skipped) == slot) {
        fk_write_symbol(out, context, FK_KNOWN_SLOT + skipped);
        cursor->hits++;
    } else if (FK_LIKELY(slot >= cursor->next)) {
        const unsigned length = fk_bit_length(gap);
        fk_write_with_bits(out, context, FK_SLOT_AHEAD + length, gap, length - (length != 0));
        cursor->gap_class = fk_gap_class(length);
    } else {
        fk_write_symbol(out, context, FK_ANY_SLOT);
        fk_write_number(out, FK_CONTEXT_SLOT, slot);
    }
    fk_slot_cursor_pass(cursor, slot);
}

#define FK_MOST_SLOT_BITS (2 * FK_LONGEST_WORD + FK_SLOT_BITS)
#define FK_MOST_CODED_SLOTS 64

/// The bits that fk_write_slot() would write for a slot, above a byte that says how many they are.
typedef uint64_t fk_slot_code;

FK_STATIC_ASSERT(FK_MOST_SLOT_BITS <= FK_MOST_BITS, "a slot's bits fit its code");

/// The same for up to FK_MOST_CODED_SLOTS at once, of which only the low FK_SLOT_BITS count.
void fk_code_slots(const fk_model *model, fk_slot_cursor *cursor, const uint32_t *slots,
                   size_t count, fk_slot_code *codes);

static inline void fk_write_list_end(fk_encoder *out, const fk_slot_cursor *cursor, unsigned end) {
    fk_write_symbol(out, fk_gap_context(cursor), end);
}

/// False at the end of the list, and `*slot` is then the number that ends it. Also after a failure.
bool fk_read_slot(fk_decoder *in, fk_slot_cursor *cursor, uint32_t *slot);

#endif
