// fk_apply_delta(). An input is a subject's number, the receiver's state, and a delta. Half of the
// seeds have no check of the state, so that their ops also reach states that they were not made
// for.
#include "subjects.h"
#include "support/wire.h"
#include "target.h"

void set_up_target(void) {
    set_up_subjects();
}

void make_seeds(void (*keep)(fk_bytes)) {
    for (size_t number = 0; number < count_subjects(); number++) {
        const subject *s = subject_at(number);
        fk_codec_options options = s->options;
        for (size_t i = 0; i < 2 * (size_t)STATE_COUNT; i++) {
            const size_t from = i / 2, to = from < 2 ? from + 1 : from - 1;
            options.skips_state_check = i % 2;
            keep_numbered(keep, number | from << 8,
                          delta_of(&s->states[from], &s->states[to], &options));
        }
    }
}

static bool read_op(void *context, const fk_op *op) {
    const fk_type *type = context;
    assert_true(!op->key || fk_field_same(&type->key, op->key, op->key));
    assert_true(!op->old_value || fk_field_same(&type->value, op->old_value, op->old_value));
    assert_true(!op->new_value || fk_field_same(&type->value, op->new_value, op->new_value));
    return true;
}

bool try_input(fk_bytes input) {
    const subject *s = subject_at(take_number(&input, 1));
    const uint32_t choice = take_number(&input, 1);
    fk_container receiver = clone_of(&s->states[choice % STATE_COUNT]);
    fk_codec_options options = s->options;
    options.max_bytes = 1 << 18;
    options.report = choice & STATE_COUNT ? NULL : read_op;
    options.context = (void *)s->type;
    const bool is_accepted =
        receive(fk_apply_delta, &receiver, input, fk_heap(), &options) == FK_OK;
    if (is_accepted) use_received(s, &receiver);
    fk_container_free(&receiver);
    return is_accepted;
}
