#include "net/script.h"

bool fk_script_grow(fk_script *script) {
    const size_t room = 2 * script->room + 64;
    fk_token *grown = script->status == FK_OK && room < UINT32_MAX
                          ? fk_recycler_take(script->memory, (uint64_t)room * sizeof *grown)
                          : NULL;
    if (!grown) {
        if (script->status == FK_OK) script->status = FK_NO_MEMORY;
        return false;
    }
    if (script->count) memcpy(grown, script->tokens, script->count * sizeof *grown);
    fk_recycle(script->memory, script->tokens);
    script->tokens = grown;
    script->room = room;
    return true;
}

void fk_script_free(fk_script *script) {
    fk_recycle(script->memory, script->tokens);
    *script = (fk_script){.memory = script->memory};
}
