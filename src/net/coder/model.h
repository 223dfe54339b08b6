// What packets are written with: a prefix code for each context, and a dictionary of frequent words
// for each lane. A model never changes, so all peers that have it share the bits of an update. Both
// sides start with the built-in one.
#ifndef FK_NET_CODER_MODEL_H
#define FK_NET_CODER_MODEL_H

#include "net/coder/prefix_code.h"

#define FK_MOST_CONTEXTS (1U << 23)

/// The contexts of a row, which starts at a multiple of this, may share a learnt code.
#define FK_ROW 8

/// A lane has this many contexts, and so each run of them has one dictionary.
#define FK_LANE_CONTEXTS 128
#define FK_DICTIONARY_SIZE 24

#define FK_MOST_BUILT_IN_CODES 144

enum { FK_GAP_CLASSES = 5, FK_MASK_BITS = 6 };

/// The contexts of the protocol itself. Those of the components follow.
enum {
    FK_CONTEXT_TICK,
    FK_CONTEXT_TICK_ERROR,
    FK_CONTEXT_WHOLE,
    FK_CONTEXT_LAG,
    FK_CONTEXT_GAP,
    FK_CONTEXT_SLOT = FK_CONTEXT_GAP + 2 * FK_GAP_CLASSES,
    FK_CONTEXT_KIND,
    FK_CONTEXT_PIECES, ///< By the size of the mask, from 1.
    FK_CONTEXT_GENERATION = FK_CONTEXT_PIECES + FK_MASK_BITS,
    FK_CONTEXT_LENDER,
    FK_CONTEXT_STRUCTURE,
    FK_CONTEXT_SPAWN_STRUCTURE,
    FK_CONTEXT_OWNER,
    FK_CONTEXT_PARENT_SLOT,
    FK_CONTEXT_PARENT_GENERATION,
    FK_CONTEXT_ORDER,
    FK_CONTEXT_FIRST_TOGGLE,
    FK_CONTEXT_ESCAPE,
    FK_CONTEXT_MODEL_GAP,
    FK_CONTEXT_MODEL_NUMBER,
    FK_FIXED_CONTEXTS
};

/// One block, whose size is the same for all the learnt models of a protocol.
typedef struct fk_model {
    const struct fk_model *built_in; ///< It may be this one. Its codes come first.
    uint32_t context_count, code_count, code_room;
    fk_prefix_code *codes;
    uint32_t *words;    ///< The dictionaries. An unused entry is 0.
    uint16_t code_of[]; ///< By context.
} fk_model;

FK_INLINE const fk_prefix_code *fk_code_of(const fk_model *model, uint32_t context) {
    return &model->codes[model->code_of[context]];
}

static inline bool fk_is_learnt(const fk_model *model, uint32_t context) {
    return model->code_of[context] >= model->built_in->code_count;
}

/// Where the dictionary of the lane whose contexts start there is among the words.
FK_INLINE uint32_t fk_dictionary_at(uint32_t context) {
    return context / FK_LANE_CONTEXTS * FK_DICTIONARY_SIZE;
}

static inline uint32_t fk_word_count(const fk_model *model) {
    return fk_dictionary_at(model->context_count);
}

/// How many codes a learnt model can have of its own.
uint32_t fk_most_learnt_codes(uint32_t context_count);

// These give NULL if there is no memory.

/// A built-in one with no codes yet, in which each context has the first.
fk_model *fk_model_create(fk_allocator allocator, uint32_t context_count);

/// One with the dictionaries of `base` and the built-in codes.
fk_model *fk_model_after(fk_allocator allocator, const fk_model *base);

/// `model` may be NULL.
void fk_model_free(fk_allocator allocator, fk_model *model);

/// For a model that is being made, in the order of contexts. False if it is full.
bool fk_model_set_code(fk_model *model, uint32_t context, const fk_prefix_code *code);

// model_message.c

/// Writes how a model differs from another.
void fk_model_write(fk_bit_writer *bits, const fk_model *model, const fk_model *base);

/// Makes a new model of that and `base`.
fk_status fk_model_read(fk_bytes bytes, const fk_model *base, fk_allocator allocator,
                        fk_model **out);

#endif
