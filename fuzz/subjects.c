#include "subjects.h"

#include "support/verbs.h"
#include "support/wire.h"

enum { MOST_SUBJECTS = 96 };
static const uint32_t growth[STATE_COUNT] = {2, 6, 14, 50};
static subject subjects[MOST_SUBJECTS];
static size_t subject_count;

static subject *add_subject(const fk_type *type) {
    assert_true(subject_count < MOST_SUBJECTS);
    subjects[subject_count].type = type;
    return &subjects[subject_count++];
}

static void add_samples(void) {
    FOR_EACH_KIND(kind) {
        subject *s = add_subject(sample_type(kind));
        s->is_stamped = true;
        for (size_t i = 0; i < STATE_COUNT; i++)
            s->states[i] = make_sample(kind, fk_heap(), growth[i]);
    }
}

static void add_setups(void) {
    static setup setups[MOST_SUBJECTS];
    FOR_EACH_SETUP(&setups[subject_count], 2 + subject_count % 2) {
        setup *own = &setups[subject_count];
        subject *s = add_subject(&own->type);
        s->options = own->options;
        for (size_t i = 0; i < STATE_COUNT; i++) {
            s->states[i] = i ? clone_of(&s->states[i - 1]) : empty_state(own, fk_heap(), NULL);
            edit_state(own, &s->states[i], growth[i]);
        }
    }
}

// Keys that are stored canonical. A spot starts with a float.
static void add_keyed(fk_type *type, fk_kind kind, fk_field key) {
    const fk_field value = {.kind = FK_DATA_BOOL, .size = 1};
    dice rng = {1};
    assert_ok(fk_type_init(type, kind, &key, &value));
    subject *s = add_subject(type);
    for (size_t i = 0; i < STATE_COUNT; i++) {
        assert_ok(i ? fk_container_clone(&s->states[i], fk_heap(), &s->states[i - 1])
                    : fk_container_init(&s->states[i], type, fk_heap(), 0));
        for (size_t n = 0; n < growth[i]; n++) {
            const spot place = random_spot(&rng);
            assert_ok(fk_container_put(&s->states[i], &place, &(bool){n % 2}));
        }
    }
}

void set_up_subjects(void) {
    static fk_type types[3];
    add_samples();
    add_setups();
    add_keyed(&types[0], FK_KIND_MAP, (fk_field){.kind = FK_DATA_FLOAT, .size = 4});
    add_keyed(&types[1], FK_KIND_ORDERED_MAP, fk_field_of_schema(&spot_schema));
    add_keyed(&types[2], FK_KIND_SORTED_MAP, fk_field_of_schema(&spot_schema));
}

size_t count_subjects(void) {
    return subject_count;
}

const subject *subject_at(size_t number) {
    return &subjects[number % subject_count];
}

void use_received(const subject *s, fk_container *container) {
    fk_container next = clone_of(&s->states[0]);
    fk_codec_options options = s->options;
    options.as_quantized = true;
    assert_ok(fk_decode(&next, payload_of(container, &options), fk_heap(), &options));
    assert_int_equal(checksum_of(&next, &options), checksum_of(container, &options));
    fk_container_free(&next);
    if (s->is_stamped) use_stamped_verbs(container);
    use_erased_verbs(container, &s->states[1]);
}
