#include "net/coder/model.h"

FK_STATIC_ASSERT(-3 >> 1 == -2, "fk_odds_adapt() shifts negative numbers");

#define SHARE ((1 << FK_ODDS_BITS) / FK_SYMBOLS)

// clang-format off
#define END(symbol, i) ((i) + 1 + ((i) >= (symbol)) * (INT16_MAX - FK_SYMBOLS))
#define FOUR_ENDS(s, i) END(s, i), END(s, (i) + 1), END(s, (i) + 2), END(s, (i) + 3)
#define CERTAIN(s) {FOUR_ENDS(s, 0), FOUR_ENDS(s, 4), FOUR_ENDS(s, 8), FOUR_ENDS(s, 12)}

const int16_t fk_certainties[FK_SYMBOLS][FK_SYMBOLS] = {
    CERTAIN(0), CERTAIN(1), CERTAIN(2),  CERTAIN(3),  CERTAIN(4),  CERTAIN(5),  CERTAIN(6),
    CERTAIN(7), CERTAIN(8), CERTAIN(9),  CERTAIN(10), CERTAIN(11), CERTAIN(12), CERTAIN(13),
    CERTAIN(14), CERTAIN(15)};

const fk_odds fk_even_odds = {{
    0,         SHARE,     2 * SHARE,  3 * SHARE,  4 * SHARE,  5 * SHARE,  6 * SHARE,  7 * SHARE,
    8 * SHARE, 9 * SHARE, 10 * SHARE, 11 * SHARE, 12 * SHARE, 13 * SHARE, 14 * SHARE, 15 * SHARE,
    INT16_MAX}, INT16_MAX};
// clang-format on

void fk_model_reset(fk_model *model, uint32_t contexts) {
    for (uint32_t i = 0; i < contexts; i++) model->odds[i] = fk_even_odds;
    model->memo.tick = model->memo.slot_count = 0;
}

bool fk_model_init(fk_model *model, fk_recycler *memory, uint32_t contexts) {
    model->odds = fk_recycler_take(memory, (uint64_t)contexts * sizeof(fk_odds));
    if (model->odds) fk_model_reset(model, contexts);
    return model->odds != NULL;
}

void fk_model_update(fk_model *model, const fk_odds_update *odds_updates, size_t count,
                     const fk_memo *memo) {
    for (size_t i = 0; i < count; i++) model->odds[odds_updates[i].context] = odds_updates[i].odds;
    model->memo = *memo;
}

bool fk_draft_init(fk_draft *draft, fk_recycler *memory, uint32_t contexts) {
    draft->places = fk_recycler_take_zeroed(memory, (uint64_t)contexts * sizeof(fk_odds_update *));
    draft->odds_updates = fk_recycler_take(memory, (uint64_t)contexts * sizeof(fk_odds_update));
    return draft->places && draft->odds_updates;
}

void fk_draft_free(fk_draft *draft, fk_recycler *memory) {
    fk_recycle(memory, draft->places);
    fk_recycle(memory, draft->odds_updates);
}

void fk_draft_truncate(fk_draft *draft, uint32_t count) {
    while (draft->count > count) draft->places[draft->odds_updates[--draft->count].context] = NULL;
}

void fk_draft_begin(fk_draft *draft, const fk_model *model) {
    fk_draft_truncate(draft, 0);
    draft->model = model ? model->odds : NULL;
}
