#include "net/coder/learner.h"

enum { FIRST_REVIEW = 16, LONGEST_INTERVAL = 1024, BITS_OF_A_CODE = 160, MOST_UPDATES = 64 };

fk_status fk_learner_init(fk_learner *learner, fk_allocator allocator, const fk_model *built_in) {
    const size_t size = built_in->context_count * sizeof *learner->counts;
    *learner = (fk_learner){fk_allocate(allocator, size, sizeof(uint64_t)), built_in->context_count,
                            0, FIRST_REVIEW};
    if (learner->counts) memset(learner->counts, 0, size);
    return learner->counts ? FK_OK : FK_NO_MEMORY;
}

void fk_learner_free(fk_learner *learner, fk_allocator allocator) {
    fk_deallocate(allocator, learner->counts, learner->context_count * sizeof *learner->counts,
                  sizeof(uint64_t));
}

uint32_t fk_learner_appetite(const fk_learner *learner) {
    (void)learner;
    return MOST_UPDATES;
}

// Returns whether a new code would have saved more than it takes to send.
static bool improve(const uint32_t *counts, const fk_prefix_code *present, uint8_t *lengths) {
    int64_t bits = 0;
    for (unsigned i = 0; i < FK_SYMBOLS; i++)
        bits += (int64_t)counts[i] * fk_word_length(present, i);
    if (bits < BITS_OF_A_CODE) return false;
    fk_choose_lengths(counts, lengths);
    for (unsigned i = 0; i < FK_SYMBOLS; i++) bits -= (int64_t)counts[i] * lengths[i];
    return bits > BITS_OF_A_CODE;
}

fk_model *fk_learner_tick(fk_learner *learner, const fk_model *present, fk_allocator allocator) {
    if (++learner->ticks < learner->next_review) return NULL;
    learner->next_review += learner->ticks < LONGEST_INTERVAL ? learner->ticks : LONGEST_INTERVAL;
    fk_model *made = NULL;
    for (uint32_t context = 0; context < learner->context_count; context++) {
        uint8_t lengths[FK_SYMBOLS];
        uint32_t *counts = learner->counts[context];
        if (improve(counts, &present->codes[context], lengths) &&
            (made || (made = fk_model_copy(allocator, present)) != NULL))
            (void)fk_prefix_code_init(&made->codes[context], lengths);
        for (unsigned i = 0; i < FK_SYMBOLS; i++) counts[i] -= counts[i] / 4;
    }
    return made;
}
