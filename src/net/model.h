// The odds that packets are coded with. A symbol is one of 16, and each context has its own odds.
//
// A packet starts from a model that both sides have, and learns as it goes in a draft, which holds
// only the contexts that it has used. So a packet costs nothing for the fields that it leaves out.
#ifndef FK_NET_MODEL_H
#define FK_NET_MODEL_H

#include "net/recycler.h"

#include <firkin/detail/bits.h>

#define FK_SYMBOLS 16
#define FK_ODDS_BITS 15
/// No symbol moves the odds by less than this many 65,536ths of the way to certainty.
#define FK_LEAST_WEIGHT 512

/// The contexts of the protocol itself. Those of the components follow.
enum {
    FK_CONTEXT_TICK,
    FK_CONTEXT_REFERENCE,
    FK_CONTEXT_WHOLE,
    FK_CONTEXT_GAP,
    FK_CONTEXT_SLOT,
    FK_CONTEXT_KIND,
    FK_CONTEXT_GENERATION,
    FK_CONTEXT_LIKENESS,
    FK_CONTEXT_NEWS,
    FK_CONTEXT_SPAWN_NEWS,
    FK_CONTEXT_OWNER,
    FK_CONTEXT_PARENT_SLOT,
    FK_CONTEXT_PARENT_GENERATION,
    FK_CONTEXT_FIRST_TOGGLE,
    FK_CONTEXT_FRAGMENT, ///< One for each of its four numbers.
    FK_FIXED_CONTEXTS = FK_CONTEXT_FRAGMENT + 4
};

/// Where each symbol's share of 2^15 starts. The first starts at 0, so its place holds the weight
/// of the next symbol instead, which falls like 1/n by the same step that moves the bounds.
typedef struct fk_odds {
    int16_t bounds[FK_SYMBOLS];
} fk_odds;

typedef struct fk_lesson {
    fk_odds odds;
    uint64_t cost; ///< What the encoder has spent on its symbols and their plain bits.
    uint32_t context;
} fk_lesson;

#define FK_MEMO_SLOTS 64

/// What a model remembers of the packet that last taught it.
typedef struct fk_memo {
    uint64_t tick;
    uint32_t slot_count;
    uint32_t slots[FK_MEMO_SLOTS]; ///< The first that rose.
} fk_memo;

typedef struct fk_model {
    fk_odds *odds;
    fk_memo memo;
} fk_model;

typedef struct fk_draft {
    const fk_odds *model; ///< NULL for even odds.
    uint32_t *places;     ///< For each context, its lesson's index plus 1, or 0.
    fk_lesson *lessons;
    uint32_t count;
} fk_draft;

/// For each symbol, the odds that come of seeing only it.
extern const fk_odds fk_certainties[FK_SYMBOLS];

/// Both return false if there is no memory, and are then safe to free.
bool fk_model_init(fk_model *model, fk_recycler *memory, uint32_t contexts);
bool fk_draft_init(fk_draft *draft, fk_recycler *memory, uint32_t contexts);
void fk_draft_free(fk_draft *draft, fk_recycler *memory);

void fk_model_reset(fk_model *model, uint32_t contexts);
void fk_model_learn(fk_model *model, const fk_lesson *lessons, size_t count, const fk_memo *memo);

/// Forgets all lessons but the first `count`.
void fk_draft_truncate(fk_draft *draft, uint32_t count);

/// `model` is NULL for even odds.
void fk_draft_begin(fk_draft *draft, const fk_model *model);

uint32_t fk_draft_load(fk_draft *draft, uint32_t context);

FK_INLINE fk_lesson *fk_draft_lesson(fk_draft *draft, uint32_t context) {
    uint32_t place = draft->places[context];
    if (FK_UNLIKELY(!place)) place = fk_draft_load(draft, context);
    return &draft->lessons[place - 1];
}

// These two have no branch, which a symbol that is worth sending would mislead.

FK_INLINE uint32_t fk_odds_start(const fk_odds *odds, unsigned symbol) {
    return (uint32_t)odds->bounds[symbol] & (0U - (symbol != 0));
}

FK_INLINE uint32_t fk_odds_end(const fk_odds *odds, unsigned symbol) {
    return fk_odds_start(odds, (symbol + 1) % FK_SYMBOLS) | (symbol + 1) / FK_SYMBOLS
                                                                << FK_ODDS_BITS;
}

/// Compilers turn the loop into two vector multiplications. No share ever falls to 0, since the
/// bounds and their targets both rise strictly.
FK_INLINE void fk_odds_adapt(fk_odds *restrict odds, unsigned symbol) {
    const int16_t *target = fk_certainties[symbol].bounds;
    const int16_t weight =
        (int16_t)(odds->bounds[0] > FK_LEAST_WEIGHT ? odds->bounds[0] : FK_LEAST_WEIGHT);
    for (unsigned i = 0; i < FK_SYMBOLS; i++) {
        const int16_t distance = (int16_t)(target[i] - odds->bounds[i]);
        odds->bounds[i] = (int16_t)(odds->bounds[i] + (int16_t)(distance * weight >> 16));
    }
}

#endif
