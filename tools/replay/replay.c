#include "replay/replay.h"

#include "replay/compact.h"
#include "replay/delta.h"
#include "replay/entities.h"
#include "replay/fields.h"

#include <inttypes.h>

// One of the two runs is in use, and the other stays zeroed.
typedef struct replay {
    compact_run compact;
    delta_run delta;
    entities present;
    replay_totals totals;
} replay;

static bool begin(replay *run, const replay_options *options, const fk_schema *record,
                  problem *why) {
    if (!succeeded(why, entities_init(&run->present, record->size))) return false;
    if (options->is_compact) return succeeded(why, compact_init(&run->compact, record));
    return delta_init(&run->delta, &options->network, record, why);
}

static bool end_tick(replay *run, problem *why) {
    run->totals.ticks++;
    const size_t count = entities_count(&run->present);
    run->totals.rows += count;
    run->totals.most_entities = fk_max_size(run->totals.most_entities, count);
    entities_end_tick(&run->present);
    return run->totals.is_compact ? succeeded(why, compact_end_tick(&run->compact))
                                  : delta_end_tick(&run->delta, why);
}

static bool play_row(replay *run, trace *in, const fields *all, problem *why) {
    if (in->has_new_tick && !end_tick(run, why)) return false;
    uint32_t entity = 0;
    void *record = NULL;
    fk_status status =
        entities_add(&run->present, in->entity, fk_text_of(in->decimal_entity), &entity, &record);
    if (status == FK_EXISTS)
        return csv_fail(&in->table, in->entity_column, why,
                        "entity %s has a second row in tick %" PRId64, excerpt_of(in->entity).text,
                        in->tick);
    if (!succeeded(why, status) || !fields_read_record(all, in, record, why)) return false;
    status = run->totals.is_compact ? compact_put(&run->compact, entity, record)
                                    : delta_put(&run->delta, entity, record);
    if (status == FK_FULL)
        return csv_fail(&in->table, FK_NO_POSITION, why,
                        "the entities no longer fit in a world, which has 4 GiB, or less if "
                        "address space is short; --mode compact needs none");
    return succeeded(why, status);
}

static bool finish(replay *run, problem *why) {
    replay_totals *totals = &run->totals;
    if (totals->is_compact) {
        totals->clients = 1;
        totals->mismatches = run->compact.mismatches;
        totals->traffic.bytes = run->compact.bytes;
        totals->traffic.most_bytes = run->compact.largest_payload;
        return true;
    }
    if (!delta_finish(&run->delta, why)) return false;
    totals->clients = run->delta.net.options.clients;
    totals->mismatches = run->delta.books.mismatches;
    totals->traffic = run->delta.net.traffic;
    totals->costs = costs_of(run->delta.net.server, run->delta.books.component);
    return true;
}

static bool play_rows(trace *in, const fields *all, const replay_options *options,
                      replay_totals *totals, problem *why) {
    replay run = {.totals = {.fields = all->schema.field_count,
                             .text_fields = all->text_count,
                             .columns_left_out = column_list_count(&all->notes),
                             .is_compact = options->is_compact}};
    bool is_fine = begin(&run, options, &all->schema, why);
    while (is_fine && trace_next(in, why)) is_fine = play_row(&run, in, all, why);
    is_fine = !has_failed(why) && end_tick(&run, why) && finish(&run, why);
    *totals = run.totals;
    entities_free(&run.present);
    compact_free(&run.compact);
    delta_free(&run.delta);
    return is_fine;
}

bool play_trace(const char *path, const replay_options *options, replay_totals *totals,
                problem *why) {
    const char *fields_path = options->fields_path;
    trace in;
    fields all = {0};
    bool is_fine =
        trace_open(&in, path, options->decimal_mark, !fields_path, why) &&
        fields_init(&all, &in, why) &&
        (fields_path ? fields_load(&all, fields_path, &in, why) : fields_infer(&all, &in, why));
    if (is_fine) {
        fields_lay_out(&all);
        is_fine = play_rows(&in, &all, options, totals, why);
    }
    fields_free(&all);
    trace_close(&in);
    return is_fine;
}

static void report_network(const replay_totals *totals, FILE *out) {
    const traffic *sent = &totals->traffic;
    (void)fprintf(out,
                  "clients: %" PRIu64 "\n"
                  "bytes back per tick: %.1f\n"
                  "packets: %" PRIu64 "\n"
                  "packets lost: %" PRIu64 "\n"
                  "ticks to drain: %" PRIu64 "\n",
                  totals->clients,
                  per_client_tick((double)sent->bytes_back, totals->clients, totals->ticks),
                  sent->packets, sent->packets_lost, sent->drain_ticks);
    if (sent->ticks_cut_short)
        (void)fprintf(out,
                      "ticks cut short: %" PRIu64 "\n"
                      "note: changes had to wait, so the figures may leave out some states; "
                      "a larger --packet-size lets more through\n",
                      (sent->ticks_cut_short + totals->clients - 1) / totals->clients);
    costs_print(&totals->costs, totals->clients, totals->ticks, out);
}

int replay_report(const replay_totals *totals, FILE *out) {
    (void)fprintf(out,
                  "ticks: %" PRIu64 "\n"
                  "rows: %" PRIu64 "\n"
                  "fields: %zu\n"
                  "most entities: %zu\n"
                  "bytes per tick: %.1f\n"
                  "most bytes in a tick: %zu\n"
                  "mismatches: %" PRIu64 "\n"
                  "simd: " FK_SIMD_NAME "\n",
                  totals->ticks, totals->rows, totals->fields, totals->most_entities,
                  per_client_tick((double)totals->traffic.bytes, totals->clients, totals->ticks),
                  totals->traffic.most_bytes, totals->mismatches);
    if (totals->text_fields) (void)fprintf(out, "text fields: %zu\n", totals->text_fields);
    if (totals->columns_left_out)
        (void)fprintf(out, "columns left out: %zu\n", totals->columns_left_out);
    if (!totals->is_compact) report_network(totals, out);
    return totals->mismatches > 0;
}
