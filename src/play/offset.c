#include "play/offset.h"

#define MARGIN 1.0
#define SPEED_CHANGE 0.05
// The first value is a guess, so it rises quickly at first, and does not fall.
#define FIRST_SAMPLES 60
#define FIRST_SPEED_CHANGE 0.25
// One sample moves the target by no more than this, and so many in a row that would make it jump.
#define FAR 10.0
#define STRAYS_FOR_A_JUMP 8
// No link is waited for so much longer. It was a pause.
#define PAUSE 60.0
#define MOST_DRIFT 0.015
// The variance of a sample, over that of the drifts that one expects.
#define DRIFT_DAMPING (4 / (0.01 * 0.01))

void fk_offset_start(fk_offset *offset, double value) {
    offset->value = offset->target = value;
    offset->least = value - FAR;
    offset->sample_count = 0;
    offset->strays = 0;
}

// By least squares, drawn towards 0 while the samples span little time.
static double drift_of(const fk_offset_point *samples, size_t count) {
    double mean_time = 0, covariance = 0, variance = DRIFT_DAMPING;
    for (size_t i = 0; i < count; i++) mean_time += samples[i].time;
    mean_time /= (double)count;
    for (size_t i = 0; i < count; i++) {
        const double time = samples[i].time - mean_time;
        covariance += time * (samples[i].value - samples[0].value);
        variance += time * time;
    }
    return fk_clamp(covariance / variance, -MOST_DRIFT, MOST_DRIFT);
}

// The target is above all the samples but one, so that a single hitch costs no delay.
static void find_target(fk_offset *offset) {
    const size_t count =
        offset->sample_count < FK_OFFSET_SAMPLES ? (size_t)offset->sample_count : FK_OFFSET_SAMPLES;
    if (count >= FIRST_SAMPLES) offset->drift = drift_of(offset->samples, count);
    double first = -0x1p62, second = -0x1p62;
    offset->least = 0x1p62;
    for (const fk_offset_point *at = offset->samples; at < offset->samples + count; at++) {
        const double sample = at->value + offset->drift * (offset->time - at->time);
        if (sample < offset->least) offset->least = sample;
        if (sample > second) second = sample < first ? sample : first;
        if (sample > first) first = sample;
    }
    const double target = (count < FIRST_SAMPLES ? first : second) + MARGIN;
    if (count >= FIRST_SAMPLES || target > offset->target) offset->target = target;
}

void fk_offset_sample(fk_offset *offset, double sample) {
    const int side = sample > offset->value + FAR ? 1 : sample < offset->least - FAR ? -1 : 0;
    offset->strays = side * offset->strays > 0 ? offset->strays + side : side;
    if (side * offset->strays == STRAYS_FOR_A_JUMP)
        fk_offset_start(offset, sample + MARGIN);
    else if (side < 0 || sample > offset->value + PAUSE)
        return;
    offset->samples[offset->sample_count++ % FK_OFFSET_SAMPLES] =
        (fk_offset_point){offset->time, fk_clamp(sample, -0x1p62, offset->value + FAR)};
    find_target(offset);
}

void fk_offset_advance(fk_offset *offset, double ticks, uint32_t tick_rate) {
    const double most =
        ticks * (offset->sample_count < FIRST_SAMPLES ? FIRST_SPEED_CHANGE : SPEED_CHANGE);
    offset->time += ticks;
    offset->target += offset->drift * ticks;
    offset->least += offset->drift * ticks;
    offset->value += ticks > fk_most_catch_up(tick_rate)
                         ? offset->drift * ticks
                         : fk_clamp(offset->target - offset->value, -most, most);
}
