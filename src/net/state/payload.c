#include "net/state/payload.h"

enum { WHOLE_ALONE, WHOLE_SINCE_REFERENCE, WHOLE_WITH_COUNT, NOT_WHOLE };

void fk_write_payload_head(fk_encoder *out, fk_payload_head head, uint64_t expected_tick) {
    const uint64_t error = fk_zigzag(head.tick - expected_tick);
    fk_put_bits(&out->bits, head.model, 1);
    fk_write_symbol(out, FK_CONTEXT_TICK, 2U * (error != 0) + !head.uses_known_slots);
    if (error) fk_write_number(out, FK_CONTEXT_TICK_ERROR, error - 1);
}

fk_payload_head fk_read_payload_head(fk_decoder *in, fk_model *const models[2],
                                     uint64_t expected_tick) {
    fk_payload_head head = {fk_read_bits(in, 1), .tick = expected_tick};
    if (!fk_expect(in, models[head.model] != NULL, FK_CORRUPT)) return head;
    in->model = models[head.model];
    const uint64_t form = fk_read_number(in, FK_CONTEXT_TICK, 3);
    head.uses_known_slots = form % 2 == 0;
    if (form / 2)
        head.tick += fk_unzigzag(fk_read_number(in, FK_CONTEXT_TICK_ERROR, UINT64_MAX - 1) + 1);
    return head;
}

void fk_write_progress(fk_encoder *out, const fk_slot_cursor *cursor, fk_progress progress,
                       uint64_t distance) {
    const unsigned end = progress.whole_count == 1          ? WHOLE_ALONE
                         : progress.whole_count == distance ? WHOLE_SINCE_REFERENCE
                         : progress.whole_count             ? WHOLE_WITH_COUNT
                                                            : NOT_WHOLE;
    fk_write_list_end(out, cursor, end);
    if (end == WHOLE_WITH_COUNT) fk_write_number(out, FK_CONTEXT_WHOLE, progress.whole_count);
    if (end != WHOLE_ALONE) fk_write_number(out, FK_CONTEXT_LAG, progress.lag);
}

fk_progress fk_read_progress(fk_decoder *in, uint32_t end, uint64_t distance) {
    fk_progress progress = {end == WHOLE_ALONE             ? 1
                            : end == WHOLE_SINCE_REFERENCE ? distance
                                                           : 0,
                            0};
    if (end == WHOLE_WITH_COUNT)
        progress.whole_count = fk_read_number(in, FK_CONTEXT_WHOLE, FK_WINDOW);
    if (end != WHOLE_ALONE) progress.lag = fk_read_number(in, FK_CONTEXT_LAG, FK_LONGEST_LAG);
    return progress;
}

void fk_write_transfer_head(fk_encoder *out, const fk_transfer_head *head) {
    fk_put_bits(&out->bits, head != NULL, 1);
    if (!head) return;
    fk_write_number(out, FK_CONTEXT_SLOT, head->slot);
    fk_write_number(out, FK_CONTEXT_TICK_ERROR, head->tick);
}

bool fk_read_transfer_head(fk_decoder *in, fk_transfer_head *head) {
    if (!fk_read_bits(in, 1)) return false;
    head->slot = (uint32_t)fk_read_number(in, FK_CONTEXT_SLOT, FK_SLOT_MASK);
    head->tick = fk_read_number(in, FK_CONTEXT_TICK_ERROR, UINT64_MAX);
    return true;
}
