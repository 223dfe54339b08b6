// The odds that packets are coded with. A symbol is one of 16, and each context has its own odds.
//
// A packet starts from a model that both sides have, and learns as it goes in a draft, which holds
// only the contexts that it has used. So a packet costs nothing for the fields that it leaves out.
#ifndef FK_NET_MODEL_H
#define FK_NET_MODEL_H

#include "net/state/recycler.h"

#include <firkin/detail/bits.h>

#define FK_SYMBOLS 16
#define FK_ODDS_BITS 15
/// A weight stops falling here, so that the odds follow the last 128 symbols or so.
#define FK_LEAST_WEIGHT 512

/// The contexts of the protocol itself. Those of the components follow.
enum {
    FK_NO_SYMBOL, ///< A token that has this is only more plain bits for the one before.
    FK_CONTEXT_TICK,
    FK_CONTEXT_REFERENCE,
    FK_CONTEXT_WHOLE,
    FK_CONTEXT_GAP,
    FK_CONTEXT_SLOT,
    FK_CONTEXT_KIND,
    FK_CONTEXT_GENERATION,
    FK_CONTEXT_LIKENESS,
    FK_CONTEXT_STRUCTURE,
    FK_CONTEXT_SPAWN_STRUCTURE,
    FK_CONTEXT_OWNER,
    FK_CONTEXT_PARENT_SLOT,
    FK_CONTEXT_PARENT_GENERATION,
    FK_CONTEXT_FIRST_TOGGLE,
    FK_CONTEXT_FRAGMENT, ///< One for each of its four numbers.
    FK_FIXED_CONTEXTS = FK_CONTEXT_FRAGMENT + 4
};

/// Symbol s has the share of 2^15 from `bounds[s]` up to the next bound. The first stays 0.
typedef struct fk_odds {
    int16_t bounds[FK_SYMBOLS + 1];
    int16_t weight; ///< Of the next symbol, in 65,536ths. It falls like 1/n.
} fk_odds;

typedef struct fk_odds_update {
    fk_odds odds;
    uint32_t context;
    uint64_t cost; ///< What the encoder has spent on its symbols and their plain bits.
} fk_odds_update;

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
    const fk_odds *model;    ///< NULL for even odds.
    fk_odds_update **places; ///< For each context, its odds update or NULL.
    fk_odds_update *odds_updates;
    uint32_t count;
} fk_draft;

extern const fk_odds fk_even_odds;

/// For each symbol, the bounds after the first that come of seeing only it.
extern const int16_t fk_certainties[FK_SYMBOLS][FK_SYMBOLS];

/// Both return false if there is no memory, and are then safe to free.
bool fk_model_init(fk_model *model, fk_recycler *memory, uint32_t contexts);
bool fk_draft_init(fk_draft *draft, fk_recycler *memory, uint32_t contexts);
void fk_draft_free(fk_draft *draft, fk_recycler *memory);

void fk_model_reset(fk_model *model, uint32_t contexts);
void fk_model_update(fk_model *model, const fk_odds_update *odds_updates, size_t count,
                     const fk_memo *memo);

/// Forgets all odds updates but the first `count`.
void fk_draft_truncate(fk_draft *draft, uint32_t count);

/// `model` is NULL for even odds.
void fk_draft_begin(fk_draft *draft, const fk_model *model);

/// Adds the odds update of a context that has none.
FK_INLINE fk_odds_update *fk_draft_load(fk_draft *draft, uint32_t context) {
    fk_odds_update *odds_update = draft->places[context] = &draft->odds_updates[draft->count++];
    *odds_update =
        (fk_odds_update){draft->model ? draft->model[context] : fk_even_odds, context, 0};
    return odds_update;
}

/// Compilers turn the loop into two vector multiplications. No share ever falls to 0, since the
/// bounds and their targets both rise strictly.
FK_INLINE void fk_odds_adapt(fk_odds *restrict odds, unsigned symbol) {
    const int16_t *target = fk_certainties[symbol], weight = odds->weight;
    int16_t *ends = odds->bounds + 1;
    for (unsigned i = 0; i < FK_SYMBOLS; i++)
        ends[i] = (int16_t)(ends[i] + (int16_t)((int16_t)(target[i] - ends[i]) * weight >> 16));
    if (FK_UNLIKELY(weight > FK_LEAST_WEIGHT))
        odds->weight = (int16_t)(weight - (weight * weight >> 16));
}

#endif
