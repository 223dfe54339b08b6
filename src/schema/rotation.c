// A unit quaternion as its smallest three. A level has which number is left out in its low two
// bits, and then the other three. All ones is the zeroed struct.
//
// The number that is left out is the largest by a margin, even after rounding. So what a receiver
// gets has the level that was sent, which a delta's check of its state relies on.
#include "schema/quantize.h"

// In fixed point. REACH is a little less than ONE over the root of 2.
enum { UNIT_BITS = 30, ONE = 1 << UNIT_BITS, MARGIN = 256, REACH = 759250124 - 2 * MARGIN };

typedef struct quaternion {
    int64_t parts[4];
} quaternion;

static int64_t magnitude_of(int64_t number) {
    return number < 0 ? -number : number;
}

// Rounded down. The estimate is within a few of it, and needs no libm.
static int64_t root_of(int64_t square) {
    if (square <= 0) return 0;
    double estimate = fk_power_of_two((int)fk_highest_bit((uint64_t)square) / 2) * 1.5;
    for (int i = 0; i < 4; i++) estimate = (estimate + (double)square / estimate) / 2;
    int64_t root = (int64_t)estimate;
    while (root * root > square) root--;
    while ((root + 1) * (root + 1) <= square) root++;
    return root;
}

// number * times / over, with its magnitude rounded half up.
static int64_t scaled(int64_t number, int64_t times, int64_t over) {
    const int64_t magnitude = (magnitude_of(number) * times + over / 2) / over;
    return number < 0 ? -magnitude : magnitude;
}

// The levels on each side of 0.
static int64_t steps_of(const fk_field *field) {
    return ((int64_t)1 << (field->bits - 1)) - 1;
}

static unsigned largest_of(const quaternion *q) {
    unsigned largest = 0;
    for (unsigned i = 1; i < 4; i++)
        if (magnitude_of(q->parts[i]) > magnitude_of(q->parts[largest])) largest = i;
    return largest;
}

// `levels` has 0 where a number is left out. Returns whether that one comes out as the largest.
static bool complete(const quaternion *levels, unsigned left_out, int64_t steps, quaternion *out) {
    int64_t rest = (int64_t)ONE * ONE;
    for (unsigned i = 0; i < 4; i++) {
        out->parts[i] = scaled(levels->parts[i], REACH, steps);
        rest -= out->parts[i] * out->parts[i];
    }
    const int64_t runner_up = magnitude_of(out->parts[largest_of(out)]);
    out->parts[left_out] = root_of(rest);
    return out->parts[left_out] >= runner_up + MARGIN;
}

// False unless each number is below 2 in size.
static bool load(const fk_field *field, const unsigned char *value, quaternion *out) {
    for (unsigned i = 0; i < 4; i++) {
        const double number =
            fk_load_float(value + field->schema->fields[i].offset, field->size / 4);
        if (fk_exponent_of(number) > 0) return false;
        out->parts[i] = (int64_t)(number * ONE);
    }
    return true;
}

fk_level fk_level_of_rotation(const fk_field *field, const void *value) {
    const uint64_t zeroed = fk_low_bits(UINT64_MAX, 2 + 3 * field->bits), one = (uint64_t)ONE * ONE;
    quaternion q, whole;
    if (!load(field, value, &q)) return (fk_level){zeroed, false};
    uint64_t square = 0;
    for (unsigned i = 0; i < 4; i++) square += (uint64_t)(q.parts[i] * q.parts[i]);
    if (square < one - one / 4 || square > one + one / 4) return (fk_level){zeroed, square == 0};

    const unsigned left_out = largest_of(&q);
    const int64_t steps = steps_of(field), length = root_of((int64_t)square);
    const int64_t reach = scaled(length, REACH, ONE), sign = q.parts[left_out] < 0 ? -1 : 1;
    q.parts[left_out] = 0;
    for (unsigned i = 0; i < 4; i++) q.parts[i] = scaled(sign * q.parts[i], steps, reach);
    while (!complete(&q, left_out, steps, &whole)) {
        int64_t *runner_up = &q.parts[largest_of(&q)];
        *runner_up -= *runner_up < 0 ? -1 : 1;
    }
    uint64_t level = 0;
    for (unsigned i = 4; i-- > 0;)
        if (i != left_out) level = level << field->bits | (uint64_t)(q.parts[i] + steps);
    return (fk_level){level << 2 | left_out, true};
}

bool fk_store_rotation(const fk_field *field, uint64_t level, void *value) {
    const unsigned left_out = level & 3;
    const int64_t steps = steps_of(field);
    quaternion q = {{0}}, whole = q;
    uint64_t rest = level >> 2;
    for (unsigned i = 0; i < 4; i++) {
        if (i == left_out) continue;
        q.parts[i] = (int64_t)fk_low_bits(rest, field->bits) - steps;
        rest >>= field->bits;
    }
    const bool is_valid = level == fk_low_bits(UINT64_MAX, 2 + 3 * field->bits) ||
                          complete(&q, left_out, steps, &whole);
    for (unsigned i = 0; i < 4; i++)
        fk_store_fixed_point((char *)value + field->schema->fields[i].offset, whole.parts[i],
                             -UNIT_BITS, field->size / 4);
    return is_valid;
}
