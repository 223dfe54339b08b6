// The counts are taken to foretell as many symbols again. So a code is replaced if that would have
// saved more bits on them than it takes to send.
#include "net/coder/learner.h"

enum {
    FIRST_REVIEW = 8,
    LONGEST_INTERVAL = 1024,
    MOST_UPDATES = 64,
    LEAST_UPDATES = 2,
    ENOUGH_VOTES = 64
};

// About what things take to send, in bits, with a margin for codes that fit their sample too well.
enum { MESSAGE_BITS = 128, CODE_BITS = 32, LENGTH_BITS = 8, SHARING_BITS = 6 };

fk_status fk_learner_init(fk_learner *learner, fk_allocator allocator, const fk_model *built_in) {
    const uint32_t room = 3 * fk_most_learnt_codes(built_in->context_count);
    const size_t zeroed = fk_word_count(built_in) * sizeof(fk_candidate) +
                          built_in->context_count * sizeof(uint16_t),
                 size = room * sizeof(fk_histogram) + zeroed;
    *learner =
        (fk_learner){size, fk_allocate(allocator, size, sizeof(uint64_t)), .histogram_room = room,
                     .appetite = MOST_UPDATES, .next_review = FIRST_REVIEW};
    if (!learner->histograms) return FK_NO_MEMORY;
    learner->candidates = memset(learner->histograms + room, 0, zeroed);
    learner->histogram_of = (void *)(learner->candidates + fk_word_count(built_in));
    return FK_OK;
}

void fk_learner_free(fk_learner *learner, fk_allocator allocator) {
    fk_deallocate(allocator, learner->histograms, learner->size, sizeof(uint64_t));
}

// Returns whether any count is left.
static bool decay(fk_histogram *histogram, unsigned eighths) {
    unsigned left = 0;
    for (unsigned i = 0; i < FK_SYMBOLS; i++)
        left |= histogram->counts[i] = (uint16_t)(histogram->counts[i] * eighths / 8);
    return left != 0;
}

void fk_learner_count(fk_learner *learner, uint32_t context, unsigned symbol) {
    uint16_t *number = &learner->histogram_of[context];
    if (!*number) {
        if (learner->histogram_count == learner->histogram_room) return;
        learner->histograms[learner->histogram_count] = (fk_histogram){context, {0}};
        *number = (uint16_t)++learner->histogram_count;
    }
    fk_histogram *histogram = &learner->histograms[*number - 1];
    if (++histogram->counts[symbol] == UINT16_MAX) (void)decay(histogram, 4);
}

bool fk_learner_vote(fk_learner *learner, uint32_t entry, uint32_t word, unsigned bits) {
    fk_candidate *leader = &learner->candidates[entry];
    if (leader->word == word)
        leader->votes += bits;
    else if (leader->votes > bits)
        leader->votes -= bits;
    else
        *leader = (fk_candidate){word, bits};
    return leader->word == word && leader->votes >= ENOUGH_VOTES;
}

// Choosing codes

// In 256ths of a bit, and within 2 of those.
static int64_t log_of(uint32_t number) {
    const unsigned whole = fk_highest_bit(number);
    const uint32_t part = (uint32_t)((uint64_t)number << 8 >> whole) - 256;
    return 256 * whole + part + part * (256 - part) / 740;
}

static int64_t bits_in(const fk_prefix_code *code, const uint32_t *counts) {
    int64_t bits = 0;
    for (unsigned i = 0; i < FK_SYMBOLS; i++) bits += (int64_t)counts[i] * fk_word_length(code, i);
    return bits;
}

// Makes a code for counts that now take `bits`, if it pays. Returns what it saves, or else 0.
static int64_t try_code(const uint32_t *counts, int64_t bits, fk_prefix_code *code) {
    uint32_t total = 0;
    int64_t logs = 0;
    bits -= CODE_BITS;
    for (unsigned i = 0; i < FK_SYMBOLS; i++) {
        if (!counts[i]) continue;
        total += counts[i];
        logs += counts[i] * log_of(counts[i]);
        bits -= LENGTH_BITS;
    }
    // No code beats the entropy, which is much quicker to find.
    if (total == 0 || bits <= total || 256 * bits <= total * log_of(total) - logs) return 0;
    uint8_t lengths[FK_SYMBOLS];
    fk_choose_lengths(counts, lengths);
    (void)fk_prefix_code_init(code, lengths);
    bits -= bits_in(code, counts);
    return bits > 0 ? bits : 0;
}

typedef struct review {
    const fk_learner *learner;
    const fk_model *present;
    fk_model *made;
    bool is_full;
    int64_t saved, spent; // In bits: by the new codes, and with the present ones.
} review;

// One context of a row, and the best that has been found for it.
typedef struct choice {
    const fk_prefix_code *code; // NULL for its built-in one.
    int64_t bits;
    uint32_t counts[FK_SYMBOLS];
    fk_prefix_code own;
} choice;

static void start_choice(review *r, uint32_t context, choice *c) {
    const unsigned number = r->learner->histogram_of[context];
    for (unsigned i = 0; i < FK_SYMBOLS; i++)
        c->counts[i] = number ? r->learner->histograms[number - 1].counts[i] : 0;
    const int64_t built_in = bits_in(fk_code_of(r->present->built_in, context), c->counts);
    c->code = fk_is_learnt(r->present, context) ? fk_code_of(r->present, context) : NULL;
    c->bits = c->code ? bits_in(c->code, c->counts) : built_in;
    r->spent += c->bits;
    r->saved += c->bits;
    if (r->learner->least_gain && built_in - c->bits < r->learner->least_gain) {
        c->code = NULL;
        c->bits = built_in;
    }
}

static void offer(choice *c, const fk_prefix_code *code) {
    const int64_t bits = c->bits > SHARING_BITS ? bits_in(code, c->counts) + SHARING_BITS : c->bits;
    if (bits >= c->bits) return;
    c->code = code;
    c->bits = bits;
}

// Contexts that are too rare for a code of their own may take a neighbour's, or pay for one
// together.
static void review_row(review *r, uint32_t first, unsigned size) {
    choice row[FK_ROW];
    fk_prefix_code shared;
    uint32_t pooled[FK_SYMBOLS] = {0};
    int64_t pooled_bits = -r->learner->least_gain;
    for (unsigned i = 0; i < size; i++) start_choice(r, first + i, &row[i]);
    for (choice *c = row; c < row + size; c++) {
        for (uint32_t other = first; other < first + size; other++)
            if (fk_is_learnt(r->present, other) && !r->learner->least_gain)
                offer(c, fk_code_of(r->present, other));
        pooled_bits += c->bits;
        for (unsigned i = 0; i < FK_SYMBOLS; i++) pooled[i] += c->counts[i];
    }
    const int64_t shared_saves = try_code(pooled, pooled_bits, &shared);
    for (choice *c = row; c < row + size; c++) {
        if (shared_saves) offer(c, &shared);
        const int64_t saved = try_code(c->counts, c->bits - r->learner->least_gain, &c->own);
        if (saved) c->code = &c->own;
        r->saved -= c->bits - saved;
        if (c->code && !fk_model_set_code(r->made, first + (uint32_t)(c - row), c->code))
            r->is_full = true;
    }
}

static bool is_idle(const review *r, uint32_t first, unsigned size) {
    for (uint32_t context = first; context < first + size; context++)
        if (r->learner->histogram_of[context] || fk_is_learnt(r->present, context)) return false;
    return true;
}

// If the codes do not fit a model, it tries again with only those that gain more.
static review review_codes(fk_learner *learner, const fk_model *present, fk_allocator allocator) {
    for (learner->least_gain /= 2;; learner->least_gain += learner->least_gain + CODE_BITS) {
        review r = {learner, present, fk_model_after(allocator, present), .saved = -MESSAGE_BITS};
        for (uint32_t first = 0; r.made && !r.is_full && first < present->context_count;
             first += FK_ROW) {
            const unsigned size = (unsigned)fk_min_size(present->context_count - first, FK_ROW);
            if (!is_idle(&r, first, size)) review_row(&r, first, size);
        }
        if (!r.is_full) return r;
        fk_model_free(allocator, r.made);
    }
}

static bool is_mature(const fk_learner *learner) {
    return learner->ticks > LONGEST_INTERVAL;
}

static void forget_a_little(fk_learner *learner, uint32_t word_count) {
    for (uint32_t i = learner->histogram_count; i-- > 0;) {
        fk_histogram *histogram = &learner->histograms[i];
        if (decay(histogram, is_mature(learner) ? 4 : 7)) continue;
        const uint32_t context = histogram->context;
        *histogram = learner->histograms[--learner->histogram_count];
        learner->histogram_of[histogram->context] = (uint16_t)(i + 1);
        learner->histogram_of[context] = 0;
    }
    for (uint32_t i = 0; i < word_count; i++)
        learner->candidates[i].votes -= learner->candidates[i].votes / 4;
}

fk_model *fk_learner_tick(fk_learner *learner, const fk_model *present, fk_allocator allocator) {
    if (++learner->ticks < learner->next_review) return NULL;
    learner->next_review += is_mature(learner) ? LONGEST_INTERVAL : learner->ticks;
    const review r = review_codes(learner, present, allocator);
    if (!r.made) return NULL;
    for (uint32_t i = 0; i < fk_word_count(present); i++)
        if (learner->candidates[i].votes >= ENOUGH_VOTES)
            r.made->words[i] = learner->candidates[i].word;
    forget_a_little(learner, fk_word_count(present));

    // It samples less and less while there is little to gain, until the game changes.
    if (r.saved > r.spent / 32)
        learner->appetite = MOST_UPDATES;
    else if (is_mature(learner) && learner->appetite > LEAST_UPDATES)
        learner->appetite /= 2;
    if (r.saved > r.spent / 512) return r.made;
    fk_model_free(allocator, r.made);
    return NULL;
}
