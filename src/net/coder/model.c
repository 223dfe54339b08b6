#include "net/coder/model.h"

uint32_t fk_most_learnt_codes(uint32_t context_count) {
    return (uint32_t)fk_min_size(fk_min_size(context_count / 3, 256 + context_count / 16), 4096);
}

static size_t words_offset(uint32_t context_count) {
    return sizeof(fk_model) + (size_t)fk_align_up(context_count, 2) * sizeof(uint16_t);
}

static size_t codes_offset(uint32_t context_count) {
    return words_offset(context_count) + fk_dictionary_at(context_count) * sizeof(uint32_t);
}

static size_t size_of(uint32_t context_count, uint32_t code_room) {
    return codes_offset(context_count) + code_room * sizeof(fk_prefix_code);
}

static fk_model *allocate(fk_allocator allocator, uint32_t context_count, uint32_t code_room) {
    unsigned char *block =
        fk_allocate(allocator, size_of(context_count, code_room), sizeof(uint64_t));
    fk_model *made = (void *)block;
    if (made)
        *made = (fk_model){made,
                           context_count,
                           0,
                           code_room,
                           (void *)(block + codes_offset(context_count)),
                           (void *)(block + words_offset(context_count))};
    return made;
}

fk_model *fk_model_create(fk_allocator allocator, uint32_t context_count) {
    fk_model *made = allocate(allocator, context_count, FK_MOST_BUILT_IN_CODES);
    if (!made) return NULL;
    memset(made->code_of, 0, context_count * sizeof *made->code_of);
    memset(made->words, 0, fk_word_count(made) * sizeof *made->words);
    return made;
}

fk_model *fk_model_after(fk_allocator allocator, const fk_model *base) {
    const fk_model *built_in = base->built_in;
    fk_model *made = allocate(allocator, base->context_count,
                              built_in->code_count + fk_most_learnt_codes(base->context_count));
    if (!made) return NULL;
    made->built_in = built_in;
    made->code_count = built_in->code_count;
    memcpy(made->code_of, built_in->code_of, made->context_count * sizeof *made->code_of);
    memcpy(made->codes, built_in->codes, made->code_count * sizeof *made->codes);
    memcpy(made->words, base->words, fk_word_count(made) * sizeof *made->words);
    return made;
}

void fk_model_free(fk_allocator allocator, fk_model *model) {
    if (model)
        fk_deallocate(allocator, model, size_of(model->context_count, model->code_room),
                      sizeof(uint64_t));
}

bool fk_model_set_code(fk_model *model, uint32_t context, const fk_prefix_code *code) {
    for (uint32_t other = context - context % FK_ROW; other < context; other++) {
        if (!fk_is_learnt(model, other) ||
            memcmp(fk_code_of(model, other), code, sizeof *code) != 0)
            continue;
        model->code_of[context] = model->code_of[other];
        return true;
    }
    if (model->code_count == model->code_room) return false;
    model->codes[model->code_count] = *code;
    model->code_of[context] = (uint16_t)model->code_count++;
    return true;
}
