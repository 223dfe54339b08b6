#include "commands.h"

#include "fields.h"
#include "game.h"

#include <inttypes.h>

static bool play_row(replay *run, trace *in, const fields *all, void *record, problem *why) {
    if (in->has_new_tick && !succeeded(why, replay_end_tick(run))) return false;
    if (!fields_read_record(all, in, record, why)) return false;
    fk_status status = replay_put(run, in->entity, record);
    if (status != FK_EXISTS) return succeeded(why, status);
    return csv_fail(&in->table, in->entity_column, why,
                    "entity %" PRIu32 " has a second row in tick %" PRId64, in->entity, in->tick);
}

static bool play_rows(trace *in, const fields *all, replay_totals *totals, problem *why) {
    unsigned char record[FK_MAX_FIELDS * sizeof(uint64_t)] = {0};
    replay run;
    bool is_fine = succeeded(why, replay_init(&run, &all->schema));
    while (is_fine && trace_next(in, why)) is_fine = play_row(&run, in, all, record, why);
    is_fine = !has_failed(why) && succeeded(why, replay_end_tick(&run));
    *totals = run.totals;
    totals->columns_left_out = column_list_count(&all->notes);
    replay_free(&run);
    return is_fine;
}

bool play_trace(const char *path, const char *fields_path, char decimal_mark, replay_totals *totals,
                problem *why) {
    trace in;
    fields all = {0};
    bool is_fine =
        trace_open(&in, path, decimal_mark, !fields_path, why) && fields_init(&all, &in, why) &&
        (fields_path ? fields_load(&all, fields_path, &in, why) : fields_infer(&all, &in, why));
    if (is_fine) {
        fields_lay_out(&all);
        is_fine = play_rows(&in, &all, totals, why);
    }
    fields_free(&all);
    trace_close(&in);
    return is_fine;
}

static fk_status play_game_tick(replay *run, game *state) {
    fk_status status = game_step(state);
    for (body_map_iter it = body_map_iterate(&state->bodies);
         status == FK_OK && body_map_next(&it);)
        status = replay_put(run, *it.key, it.value);
    return status == FK_OK ? replay_end_tick(run) : status;
}

bool play_demo(uint64_t seed, uint64_t ticks, replay_totals *totals, problem *why) {
    replay run;
    game state = {0};
    fk_status status = replay_init(&run, &body_schema);
    if (status == FK_OK) status = game_init(&state, seed);
    for (uint64_t tick = 0; tick < ticks && status == FK_OK; tick++)
        status = play_game_tick(&run, &state);
    *totals = run.totals;
    game_free(&state);
    replay_free(&run);
    return succeeded(why, status);
}
