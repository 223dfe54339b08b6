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

void fk_offset_start(fk_offset *offset, double value) {
    offset->value = offset->target = value;
    offset->least = value - FAR;
    offset->sample_count = 0;
    offset->strays = 0;
}

// The target is above all the samples but one, so that a single hitch costs no delay.
static void find_target(fk_offset *offset) {
    const size_t count =
        offset->sample_count < FK_OFFSET_SAMPLES ? (size_t)offset->sample_count : FK_OFFSET_SAMPLES;
    double first = offset->least = offset->samples[0], second = -0x1p62;
    for (const double *sample = offset->samples + 1; sample < offset->samples + count; sample++) {
        if (*sample < offset->least) offset->least = *sample;
        if (*sample > second) second = *sample < first ? *sample : first;
        if (*sample > first) first = *sample;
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
        sample < offset->value + FAR ? sample : offset->value + FAR;
    find_target(offset);
}

void fk_offset_advance(fk_offset *offset, double ticks) {
    const double most =
        ticks * (offset->sample_count < FIRST_SAMPLES ? FIRST_SPEED_CHANGE : SPEED_CHANGE);
    offset->value += fk_clamp(offset->target - offset->value, -most, most);
}
