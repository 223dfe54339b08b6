#include "net/script.h"

bool fk_script_grow(fk_script *script) {
    if (script->status != FK_OK) return false;
    const size_t room = 2 * script->room + 64;
    fk_token *grown = room < UINT32_MAX ? fk_recycler_regrow(script->memory, script->tokens,
                                                             script->count * sizeof *grown,
                                                             (uint64_t)room * sizeof *grown)
                                        : NULL;
    if (!grown) {
        script->status = FK_NO_MEMORY;
        return false;
    }
    script->tokens = grown;
    script->room = room;
    return true;
}

void fk_script_free(fk_script *script) {
    fk_recycle(script->memory, script->tokens);
    *script = (fk_script){.memory = script->memory};
}
