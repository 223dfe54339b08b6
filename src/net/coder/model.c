#include "net/coder/model.h"

enum { LENGTH_BITS = 4 };

static size_t size_of(uint32_t context_count) {
    return sizeof(fk_model) + context_count * sizeof(fk_prefix_code);
}

fk_model *fk_model_create(fk_allocator allocator, uint32_t context_count) {
    fk_model *made = fk_allocate(allocator, size_of(context_count), sizeof(uint64_t));
    if (!made) return NULL;
    uint32_t counts[FK_SYMBOLS];
    uint8_t lengths[FK_SYMBOLS];
    for (unsigned i = 0; i < FK_SYMBOLS; i++) counts[i] = i < 16 ? 1024 / (i + 1) : 4;
    fk_choose_lengths(counts, lengths);
    (void)fk_prefix_code_init(made->codes, lengths);
    for (uint32_t i = 1; i < context_count; i++) made->codes[i] = made->codes[0];
    made->context_count = context_count;
    return made;
}

fk_model *fk_model_copy(fk_allocator allocator, const fk_model *model) {
    fk_model *made = fk_allocate(allocator, size_of(model->context_count), sizeof(uint64_t));
    return made ? memcpy(made, model, size_of(model->context_count)) : NULL;
}

void fk_model_free(fk_allocator allocator, fk_model *model) {
    if (model) fk_deallocate(allocator, model, size_of(model->context_count), sizeof(uint64_t));
}

void fk_model_write(fk_bit_writer *out, const fk_model *model, const fk_model *base) {
    for (uint32_t i = 0; i < model->context_count; i++) {
        const bool differs = memcmp(&model->codes[i], &base->codes[i], sizeof *base->codes) != 0;
        fk_put_bits(out, differs, 1);
        for (unsigned symbol = 0; differs && symbol < FK_SYMBOLS; symbol++) {
            const unsigned length = fk_word_length(&model->codes[i], symbol);
            fk_put_bits(out, length != FK_LONGEST_WORD, 1);
            if (length != FK_LONGEST_WORD) fk_put_bits(out, length, LENGTH_BITS);
        }
    }
}

fk_status fk_model_read(fk_bytes bytes, const fk_model *base, fk_allocator allocator,
                        fk_model **out) {
    fk_model *made = fk_model_copy(allocator, base);
    if (!made) return FK_NO_MEMORY;
    fk_bit_reader in = {bytes.data, bytes.size, 0};
    bool is_sound = true;
    for (uint32_t i = 0; i < made->context_count && is_sound; i++) {
        if (!fk_take_bits(&in, 1)) continue;
        uint8_t lengths[FK_SYMBOLS];
        for (unsigned symbol = 0; symbol < FK_SYMBOLS; symbol++)
            lengths[symbol] =
                (uint8_t)(fk_take_bits(&in, 1) ? fk_take_bits(&in, LENGTH_BITS) : FK_LONGEST_WORD);
        is_sound = fk_prefix_code_init(&made->codes[i], lengths);
    }
    if (is_sound && (in.at + 7) / 8 == bytes.size) {
        *out = made;
        return FK_OK;
    }
    fk_model_free(allocator, made);
    return FK_CORRUPT;
}
