#include "net/coder/symbols.h"

bool fk_symbols_grow(fk_symbols *symbols) {
    if (symbols->status != FK_OK) return false;
    const size_t room = 2 * symbols->room + 64;
    fk_token *grown = room < UINT32_MAX ? fk_recycler_regrow(symbols->memory, symbols->tokens,
                                                             symbols->count * sizeof *grown,
                                                             (uint64_t)room * sizeof *grown)
                                        : NULL;
    if (!grown) {
        symbols->status = FK_NO_MEMORY;
        return false;
    }
    symbols->tokens = grown;
    symbols->room = room;
    return true;
}

void fk_symbols_free(fk_symbols *symbols) {
    fk_recycle(symbols->memory, symbols->tokens);
    *symbols = (fk_symbols){.memory = symbols->memory};
}
