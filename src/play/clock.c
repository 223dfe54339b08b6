// The client's time is its own plus an offset. An input that was due at one local time and reached
// the server for some tick shows the least offset that would have done, whatever the offset was
// then. So the delay of the reports cannot make the clock swing.
#include "net/client/client.h"
#include "play/offset.h"

#include <firkin/clock.h>

#define REMEMBERED_TICKS ((size_t)2 * FK_MAX_INPUT_LEAD)
// If the time is so far behind the server's, its inputs would not even be reported late.
#define HOPELESS_LAG 16

struct fk_clock {
    fk_client *client;
    double local, frame; // Its own time, and how much of that the last frame took.
    bool is_running;
    uint32_t restarts; // The client's, when it began to run.
    uint64_t origin;
    fk_offset offset;

    bool has_taken;
    int64_t taken;                   // The last tick, after the origin.
    double due_at[REMEMBERED_TICKS]; // The local time of each that was taken.
};

fk_status fk_clock_create(fk_clock **clock, fk_client *client) {
    if (client->has_clock) return FK_EXISTS;
    fk_clock *made = fk_recycler_take_zeroed(&client->memory, sizeof *made);
    if (!made) return client->memory.refusal;
    made->client = client;
    made->local = 0.5; // So that frames of just one tick each are far from a boundary.
    client->has_clock = true;
    client->connection.tick++;
    *clock = made;
    return FK_OK;
}

void fk_clock_free(fk_clock *clock) {
    if (!clock) return;
    clock->client->has_clock = false;
    fk_recycle(&clock->client->memory, clock);
}

static uint32_t rate_of(const fk_clock *clock) {
    return clock->client->protocol.declared.tick_rate;
}

static double time_of(const fk_clock *clock) {
    return clock->local + clock->offset.value;
}

static double newest_of(const fk_clock *clock) {
    return fk_ticks_after(clock->origin, fk_client_newest_tick(clock->client));
}

static double guessed_lead(const fk_clock *clock) {
    return fk_client_round_trip(clock->client) + 2 * fk_client_jitter(clock->client);
}

static void steer(fk_clock *clock) {
    const fk_input_sender *inputs = &clock->client->inputs;
    for (const fk_input_arrival *arrival = inputs->arrivals;
         arrival < inputs->arrivals + inputs->arrival_count; arrival++)
        if (clock->has_taken &&
            clock->origin + (uint64_t)clock->taken - arrival->made_for < REMEMBERED_TICKS)
            fk_offset_sample(&clock->offset,
                             fk_ticks_after(clock->origin, arrival->arrived_for) -
                                 clock->due_at[arrival->made_for % REMEMBERED_TICKS]);
    if (!inputs->ring.inputs && fk_client_silent_ticks(clock->client) == 0)
        fk_offset_sample(&clock->offset,
                         newest_of(clock) + fk_client_round_trip(clock->client) - clock->local);
}

static void synchronise(fk_clock *clock, double ticks) {
    fk_client *client = clock->client;
    if (clock->restarts != client->restarts) clock->is_running = clock->has_taken = false;
    clock->restarts = client->restarts;
    const bool starts = !clock->is_running && fk_client_round_trip(client) > 0;
    if (starts) clock->origin = fk_client_newest_tick(client);
    if (clock->is_running) {
        steer(clock);
        fk_offset_advance(&clock->offset, ticks, rate_of(clock));
    }
    clock->is_running |= starts;
    if (starts || (clock->is_running && time_of(clock) < newest_of(clock) - HOPELESS_LAG))
        fk_offset_start(&clock->offset,
                        newest_of(clock) + guessed_lead(clock) + 1.5 - clock->local);
    client->inputs.arrival_count = 0;
}

void fk_clock_advance(fk_clock *clock, double seconds) {
    const double ticks = fk_ticks_in(seconds, rate_of(clock));
    const int64_t before = fk_floor(time_of(clock));
    clock->local += clock->frame = ticks;
    synchronise(clock, ticks);
    // A pause is not the server's silence.
    const uint64_t passed = (uint64_t)fk_floor(time_of(clock)) - (uint64_t)before;
    clock->client->connection.tick += passed > fk_most_catch_up(rate_of(clock)) ? 1 : passed;
}

// It runs on for under a second without the server, so that it has little to wait for afterwards.
static int64_t last_due_tick(const fk_clock *clock) {
    const double lead =
        fk_clamp(guessed_lead(clock) + 2 + 0.75 * rate_of(clock), 0, FK_MAX_INPUT_LEAD);
    return fk_floor(fk_clamp(time_of(clock), -0x1p62, newest_of(clock) + lead));
}

bool fk_clock_next(fk_clock *clock, uint64_t *tick) {
    if (!clock->is_running || clock->restarts != clock->client->restarts) return false;
    const int64_t due = last_due_tick(clock);
    const uint32_t most = fk_most_catch_up(rate_of(clock));
    if (clock->has_taken && due <= clock->taken) return false;
    clock->taken = clock->has_taken && due <= clock->taken + most ? clock->taken + 1 : due;
    clock->has_taken = true;
    *tick = clock->origin + (uint64_t)clock->taken;
    clock->due_at[*tick % REMEMBERED_TICKS] =
        fk_clamp((double)clock->taken - clock->offset.value,
                 clock->local - fk_clamp(clock->frame, 0, most), clock->local);
    return true;
}

fk_moment fk_clock_now(const fk_clock *clock) {
    if (!clock->has_taken) return (fk_moment){0};
    return (fk_moment){clock->origin + (uint64_t)clock->taken,
                       fk_clamp(time_of(clock) - (double)clock->taken, 0, 1 - 0x1p-20)};
}
