// How a model differs from another: a list of contexts with their codes, and one of dictionary
// entries with their words. All of it is numbers in the built-in model.
#include "net/coder/decoder.h"

// Where a context's code comes from. Past these, it is the one of an earlier context of the row.
enum { NEW_CODE, BUILT_IN_CODE };

enum { FIRST_LENGTH = 6 };

// An item of a list is one more than its distance from `*next`, and 0 ends the list.
static void write_item(fk_encoder *out, uint32_t *next, uint32_t item) {
    fk_write_number(out, FK_CONTEXT_MODEL_GAP, item + 1 - *next);
    *next = item + 1;
}

// Gives `count` at the end, and after a failure.
static uint32_t read_item(fk_decoder *in, uint32_t next, uint32_t count) {
    const uint32_t gap = (uint32_t)fk_read_number(in, FK_CONTEXT_MODEL_GAP, count - next);
    return gap ? next + gap - 1 : count;
}

// A list of the symbols whose words are not the longest, each with its step in length.
static void write_code(fk_encoder *out, const fk_prefix_code *code) {
    uint64_t last = FIRST_LENGTH;
    for (uint32_t symbol = 0, next = 0; symbol < FK_SYMBOLS; symbol++) {
        const unsigned length = fk_word_length(code, symbol);
        if (length == FK_LONGEST_WORD) continue;
        write_item(out, &next, symbol);
        fk_write_number(out, FK_CONTEXT_MODEL_NUMBER, fk_zigzag(length - last));
        last = length;
    }
    fk_write_number(out, FK_CONTEXT_MODEL_GAP, 0);
}

static bool read_code(fk_decoder *in, fk_prefix_code *code) {
    uint8_t lengths[FK_SYMBOLS], last = FIRST_LENGTH;
    memset(lengths, FK_LONGEST_WORD, sizeof lengths);
    for (uint32_t symbol = 0; (symbol = read_item(in, symbol, FK_SYMBOLS)) < FK_SYMBOLS; symbol++) {
        const uint64_t step =
            fk_read_number(in, FK_CONTEXT_MODEL_NUMBER, 2 * (uint64_t)FK_LONGEST_WORD);
        lengths[symbol] = last = (uint8_t)(last + fk_unzigzag(step));
    }
    return fk_expect(in, fk_prefix_code_init(code, lengths), FK_CORRUPT);
}

static bool have_same_code(const fk_model *a, const fk_model *b, uint32_t context) {
    if (fk_is_learnt(a, context) != fk_is_learnt(b, context)) return false;
    return !fk_is_learnt(a, context) ||
           memcmp(fk_code_of(a, context), fk_code_of(b, context), sizeof(fk_prefix_code)) == 0;
}

static unsigned source_of(const fk_model *model, uint32_t context) {
    if (!fk_is_learnt(model, context)) return BUILT_IN_CODE;
    for (unsigned distance = 1; distance <= context % FK_ROW; distance++)
        if (model->code_of[context - distance] == model->code_of[context])
            return BUILT_IN_CODE + distance;
    return NEW_CODE;
}

void fk_model_write(fk_bit_writer *bits, const fk_model *model, const fk_model *base) {
    fk_encoder out = {*bits, .model = model->built_in};
    for (uint32_t context = 0, next = 0; context < model->context_count; context++) {
        if (have_same_code(model, base, context)) continue;
        const unsigned source = source_of(model, context);
        write_item(&out, &next, context);
        fk_write_number(&out, FK_CONTEXT_MODEL_NUMBER, source);
        if (source == NEW_CODE) write_code(&out, fk_code_of(model, context));
    }
    fk_write_number(&out, FK_CONTEXT_MODEL_GAP, 0);
    for (uint32_t entry = 0, next = 0; entry < fk_word_count(model); entry++) {
        if (model->words[entry] == base->words[entry]) continue;
        write_item(&out, &next, entry);
        fk_write_number(&out, FK_CONTEXT_ESCAPE, model->words[entry]);
    }
    fk_write_number(&out, FK_CONTEXT_MODEL_GAP, 0);
    *bits = out.bits;
}

static void read_codes(fk_decoder *in, fk_model *model, const fk_model *base) {
    uint32_t listed = read_item(in, 0, model->context_count);
    for (uint32_t context = 0; context < model->context_count && in->status == FK_OK; context++) {
        const fk_prefix_code *code = fk_is_learnt(base, context) ? fk_code_of(base, context) : NULL;
        fk_prefix_code made;
        if (context == listed) {
            const uint32_t source = (uint32_t)fk_read_number(in, FK_CONTEXT_MODEL_NUMBER,
                                                             BUILT_IN_CODE + context % FK_ROW);
            code = source == NEW_CODE && read_code(in, &made) ? &made : NULL;
            if (source > BUILT_IN_CODE) code = fk_code_of(model, context + BUILT_IN_CODE - source);
            listed = read_item(in, context + 1, model->context_count);
        }
        if (code) fk_expect(in, fk_model_set_code(model, context, code), FK_CORRUPT);
    }
}

fk_status fk_model_read(fk_bytes bytes, const fk_model *base, fk_allocator allocator,
                        fk_model **out) {
    fk_model *made = fk_model_after(allocator, base);
    if (!made) return FK_NO_MEMORY;
    fk_decoder in = fk_decoder_of(bytes, base->built_in);
    read_codes(&in, made, base);
    const uint32_t count = fk_word_count(made);
    for (uint32_t entry = 0; (entry = read_item(&in, entry, count)) < count; entry++)
        made->words[entry] = (uint32_t)fk_read_number(&in, FK_CONTEXT_ESCAPE, UINT32_MAX);
    if (fk_decoder_finish(&in) == FK_OK)
        *out = made;
    else
        fk_model_free(allocator, made);
    return in.status;
}
