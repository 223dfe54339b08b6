#include "play/blend.h"

#include "play/offset.h"

#define TELEPORT_RATIO 4.0
// A top speed fades as slower ones are seen, so that one freak does not count for ever.
#define SPEED_MEMORY (1 - 1.0 / 1024)
#define ROTATION_PARTS 4

typedef struct walk {
    const fk_played_component *component;
    const fk_blend *blend;
    double ticks;
    unsigned char *value; // NULL to learn speeds, or to look for a teleport.
    bool *has_teleport;
} walk;

// A float, and a bit for each state that has it in use.
typedef struct place {
    size_t offset, size;
    unsigned states;
} place;

static double number_at(const walk *w, place at, unsigned state) {
    return fk_load_float((const char *)w->blend->states[state] + at.offset, at.size);
}

static double magnitude(double number) {
    return number < 0 ? -number : number;
}

static double larger(double a, double b) {
    return a > b ? a : b;
}

// From that state to the next. 0 if either lacks the float, or it is not finite.
static double velocity_after(const walk *w, place at, unsigned state) {
    if ((at.states >> state & 3) != 3) return 0;
    const double velocity =
        (number_at(w, at, state + 1) - number_at(w, at, state)) / w->blend->ticks[state];
    return fk_exponent_of(velocity) == 1024 ? 0 : velocity;
}

// A float that has never moved goes by the fastest of its struct.
static double top_speed_of(const fk_played_component *component, const fk_step *step) {
    double top = component->top_speeds[step - component->steps];
    const bool is_known = top > 0;
    for (uint32_t i = 0; !is_known && i <= component->steps->extent; i++)
        top = larger(top, component->top_speeds[i]);
    return top;
}

// It does not leave a range that it is in.
static void add_to(const walk *w, place at, const fk_field *field, double amount) {
    const double old = fk_load_float(w->value + at.offset, at.size);
    const bool is_in_range = field->bits && old >= field->min && old <= field->max;
    if (amount != 0)
        fk_store_float(w->value + at.offset,
                       is_in_range ? fk_clamp(old + amount, field->min, field->max) : old + amount,
                       at.size);
}

static void move_in_a_line(const walk *w, place at, const fk_step *step) {
    const double before = velocity_after(w, at, FK_BEFORE),
                 velocity = velocity_after(w, at, FK_FROM);
    if (!w->value && !w->has_teleport) {
        double *top_speed = &w->component->top_speeds[step - w->component->steps];
        const double kept = -larger(-magnitude(before), -magnitude(velocity));
        if (kept > 0) *top_speed = larger(*top_speed * SPEED_MEMORY, kept);
        return;
    }
    if (velocity == 0) return;
    const double usual = larger(top_speed_of(w->component, step),
                                larger(magnitude(before), magnitude(velocity_after(w, at, FK_TO))));
    const bool is_known = usual > 0 || at.states & (1U << FK_BEFORE | 1U << FK_AFTER);
    const bool teleports = is_known && magnitude(velocity) > TELEPORT_RATIO * usual;
    if (w->value)
        add_to(w, at, step->field, w->ticks * (teleports ? before : velocity));
    else
        *w->has_teleport |= teleports;
}

static void turn_angle(const walk *w, place at, const fk_field *field) {
    const double turn = field->max - field->min, ticks = w->blend->ticks[FK_FROM];
    double change = velocity_after(w, at, FK_FROM) * ticks;
    change -= turn * (double)fk_floor(change / turn + 0.5);
    if (change == 0) return;
    const double angle = fk_load_float(w->value + at.offset, at.size) + change * w->ticks / ticks;
    if (fk_exponent_of(angle) < 1024)
        fk_store_float(w->value + at.offset,
                       angle - turn * (double)fk_floor((angle - field->min) / turn), at.size);
}

// Newton's method, since the core links no libm. The square is near 1.
static double inverse_root(double square) {
    double guess = 2 / (1 + square);
    for (int i = 0; i < 4; i++) guess *= 1.5 - 0.5 * square * guess * guess;
    return guess;
}

// A quaternion and its negative are one rotation, so the nearer of the two is taken.
static void turn_rotation(const walk *w, size_t offset, const fk_field *parts) {
    double from[ROTATION_PARTS], to[ROTATION_PARTS], sum[ROTATION_PARTS];
    double to_along_from = 0, own_along_from = 0, square = 0;
    for (size_t i = 0; i < ROTATION_PARTS; i++) {
        const place at = {offset + parts[i].offset, parts[i].size, 0};
        from[i] = number_at(w, at, FK_FROM);
        to[i] = number_at(w, at, FK_TO);
        sum[i] = fk_load_float(w->value + at.offset, at.size);
        to_along_from += to[i] * from[i];
        own_along_from += sum[i] * from[i];
    }
    const double share = w->ticks / w->blend->ticks[FK_FROM] * (own_along_from < 0 ? -1 : 1);
    for (size_t i = 0; i < ROTATION_PARTS; i++) {
        sum[i] += share * ((to_along_from < 0 ? -to[i] : to[i]) - from[i]);
        square += sum[i] * sum[i];
    }
    if (!(square > 0.125 && square < 8)) return;
    const double scale = inverse_root(square);
    for (size_t i = 0; i < ROTATION_PARTS; i++)
        fk_store_float(w->value + offset + parts[i].offset, sum[i] * scale, parts[i].size);
}

static void walk_struct(const walk *w, const fk_step *whole, place at);

static void walk_element(const walk *w, const fk_step *step, place at) {
    const fk_field *field = step->field;
    if (step->kind == FK_STEP_STRUCT)
        walk_struct(w, step, at);
    else if (field->quantizing < FK_QUANTIZE_ANGLE)
        move_in_a_line(w, at, step);
    else if (w->value && field->quantizing == FK_QUANTIZE_ANGLE)
        turn_angle(w, at, field);
    else if (w->value)
        turn_rotation(w, at.offset, fk_first_member(field));
}

// Which of the states have that element of a member in use.
static unsigned states_with(const walk *w, const fk_field *member, place whole, uint32_t index) {
    unsigned states = whole.states;
    for (unsigned state = 0; fk_member_varies(member) && state < FK_BLEND_STATES; state++)
        if (states >> state & 1 &&
            index >=
                fk_elements_in_use(member, (const char *)w->blend->states[state] + whole.offset))
            states &= ~(1U << state);
    return states;
}

static void walk_struct(const walk *w, const fk_step *whole, place at) {
    static const unsigned needed = 1U << FK_FROM | 1U << FK_TO;
    for (const fk_step *m = whole + 1; m <= whole + whole->extent; m += 1 + m->extent) {
        const fk_field *member = m->field;
        if (member->kind != FK_DATA_FLOAT && member->kind != FK_DATA_STRUCT) continue;
        const uint32_t count =
            w->value ? fk_elements_in_use(member, w->value + at.offset) : fk_member_length(member);
        for (uint32_t i = 0; i < count; i++) {
            const place element = {at.offset + m->offset + (size_t)i * m->size, m->size,
                                   states_with(w, member, at, i)};
            if ((element.states & needed) != needed) break;
            walk_element(w, m, element);
        }
    }
}

static void walk_whole(const walk *w) {
    const void *const *states = w->blend->states;
    if (!w->component->has_floats || !states[FK_FROM] || !states[FK_TO] ||
        memcmp(states[FK_FROM], states[FK_TO], w->component->whole.size) == 0)
        return;
    place at = {0};
    for (unsigned state = 0; state < FK_BLEND_STATES; state++)
        at.states |= (unsigned)(states[state] != NULL) << state;
    walk_struct(w, w->component->steps, at);
}

void fk_add_motion(const fk_played_component *component, const fk_blend *blend, double ticks,
                   void *value) {
    if (value && ticks != 0) walk_whole(&(walk){component, blend, ticks, value, NULL});
}

void fk_learn_speeds(const fk_played_component *component, const fk_blend *blend) {
    if (blend->states[FK_BEFORE]) walk_whole(&(walk){component, blend, 0, NULL, NULL});
}

bool fk_has_teleport(const fk_played_component *component, const fk_blend *blend) {
    bool found = false;
    walk_whole(&(walk){component, blend, 0, NULL, &found});
    return found;
}
