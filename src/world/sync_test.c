// Tests a game's step by taking it again from the past.
#include "world/difference.h"
#include "world/history.h"
#include "world/storage.h"

#include <inttypes.h>

typedef struct tester {
    fk_history *history;
    fk_allocator scratch;
    fk_string *out;
} tester;

static fk_report begin_report(const tester *t, uint64_t tick) {
    fk_report report = fk_report_to(t->out, false);
    fk_printf(&report.printer, "tick %" PRIu64 ": ", tick);
    return report;
}

static fk_status finish_report(fk_report *report) {
    const fk_status status = fk_report_finish(report);
    return status == FK_OK ? FK_MISMATCH : status == FK_NOT_FOUND ? FK_OK : status;
}

// FK_OK if the world is as it was at that tick.
static fk_status compare(const tester *t, uint64_t tick) {
    const fk_world *first = fk_history_world(t->history, tick);
    if (!first) return FK_NO_MEMORY;
    fk_report report = begin_report(t, tick);
    fk_report_worlds(&report, first, t->history->world, false, t->scratch);
    return finish_report(&report);
}

static void print_holder(fk_printer *printer, const fk_world *world, size_t offset) {
    for (uint32_t index = 1; index < world->registry->count; index++)
        for (uint32_t row = 0; row < fk_storage_count(world, index); row++) {
            const fk_bytes value = fk_storage_value(world, index, row);
            if (offset - fk_world_offset(world, value.data) >= value.size) continue;
            fk_print_entity(printer, fk_storage_entity(world, index, row));
            fk_print(printer, ".");
            fk_print_escaped(printer, fk_text_of(fk_options_of(world, index)->name));
            return;
        }
    fk_print(printer, "(world)");
}

// FK_OK if every write on the way to that tick had a mark.
static fk_status check_marks(const tester *t, uint64_t tick) {
    const size_t offset = fk_history_catch_unmarked_write(t->history);
    if (!offset) return FK_OK;
    fk_report report = begin_report(t, tick);
    print_holder(&report.printer, t->history->world, offset);
    fk_print(&report.printer, ": it is tracked, but was written without an `edit` verb");
    fk_report_end_line(&report);
    return finish_report(&report);
}

fk_status fk_history_sync_test(fk_history *history, uint64_t tick, fk_world_step step,
                               void *context, fk_allocator scratch, fk_string *out) {
    if (history->length < 2 || tick == UINT64_MAX || !step || fk_lies_in(out, history->world))
        return FK_INVALID;
    const tester t = {history, scratch, out};
    fk_status status = check_marks(&t, tick), recording = fk_history_record(history, tick);
    if (recording != FK_OK) return recording;
    step(context, history->world, tick);
    if (status == FK_OK)
        status = check_marks(&t, tick + 1);
    else
        (void)fk_history_catch_unmarked_write(history);
    recording = fk_history_record(history, tick + 1);
    if (recording != FK_OK) {
        (void)fk_history_restore(history, tick);
        return recording;
    }
    if (status != FK_OK) return status;
    uint64_t at = tick;
    while (at > 0 && fk_place_of_tick(history, at - 1) < history->count) at--;
    for (status = fk_history_restore(history, at); status == FK_OK && at <= tick; at++) {
        step(context, history->world, at);
        status = compare(&t, at + 1);
    }
    // The first steps were checked. These differ only if the game's state lies elsewhere too.
    (void)fk_history_catch_unmarked_write(history);
    (void)fk_history_restore(history, tick + 1);
    return status;
}
