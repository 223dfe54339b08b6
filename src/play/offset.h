// How far one clock has to be from another so that nearly everything is in time. Each sample is the
// least offset at which one thing would have been. The offset follows those by small changes of
// speed, and jumps only if the clocks have moved apart for good. All is in ticks.
#ifndef FK_PLAY_OFFSET_H
#define FK_PLAY_OFFSET_H

#include <firkin/protocol.h>

/// About six seconds, so that it remembers the stalls of a wireless link from one to the next.
#define FK_OFFSET_SAMPLES 384

typedef struct fk_offset_point {
    double time, value;
} fk_offset_point;

/// It starts zeroed.
typedef struct fk_offset {
    double value, target;
    double least; ///< Of the samples.
    double time;
    double drift; ///< How much the samples rise in a tick, since the clocks differ in speed.
    fk_offset_point samples[FK_OFFSET_SAMPLES];
    uint64_t sample_count;
    int strays; ///< How many samples in a row were far above, or below.
} fk_offset;

/// Forgets all samples.
void fk_offset_start(fk_offset *offset, double value);

void fk_offset_sample(fk_offset *offset, double sample);

/// Moves the value towards the target, as far as that much time allows. Not in a pause.
void fk_offset_advance(fk_offset *offset, double ticks, uint32_t tick_rate);

/// A time that a game has given may be anything.
static inline double fk_sound_seconds(double seconds) {
    return seconds > 0 && seconds < 1e9 ? seconds : 0;
}

static inline double fk_ticks_in(double seconds, uint32_t tick_rate) {
    return fk_sound_seconds(seconds) * tick_rate;
}

/// The most ticks that one frame makes up for. A longer gap is a pause.
static inline uint32_t fk_most_catch_up(uint32_t tick_rate) {
    return tick_rate / 4 + 1;
}

static inline double fk_clamp(double number, double least, double most) {
    return number < least ? least : number > most ? most : number;
}

/// A number past 2^62 counts as that.
static inline int64_t fk_floor(double number) {
    const double near = fk_clamp(number, -0x1p62, 0x1p62);
    const int64_t whole = (int64_t)near;
    return whole - ((double)whole > near);
}

/// Ticks wrap, so a time is a number of them after an origin.
static inline double fk_ticks_after(uint64_t origin, uint64_t tick) {
    return (double)(int64_t)(tick - origin);
}

#endif
