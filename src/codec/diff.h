// The stream of operations between two states, which deltas and everything like them consume.
#ifndef FK_CODEC_DIFF_H
#define FK_CODEC_DIFF_H

#include "codec/format.h"
#include "codec/workspace.h"

/// In a sequence or a multimap, `run` is how many ops of this kind come in a row on adjacent
/// entries from this one on, or 0 if an earlier op has counted it. Elsewhere it is 1.
typedef bool (*fk_run_visitor)(void *context, const fk_op *op, uint32_t run);

/// Takes a codec that has only begun, and examines it unless the blocks are the same bytes.
fk_status fk_find_ops(fk_codec *codec, fk_bytes from, fk_bytes to, fk_allocator scratch,
                      fk_run_visitor visitor, void *context);

/// The same for a codec that is ready, and blocks of its type. Only `to` may hold a struct that is
/// not listed. It reads no byte that is not in use (containers/used_bytes.h).
fk_status fk_visit_ops(const fk_codec *codec, fk_bytes from, fk_bytes to, fk_allocator scratch,
                       fk_run_visitor visitor, void *context);

typedef struct fk_differ {
    const fk_codec *codec;
    const fk_header *from, *to;
    fk_workspace *memory;
    fk_run_visitor visitor;
    void *context;
    bool is_stopped;
} fk_differ;

static inline void fk_emit(fk_differ *differ, fk_op op, uint32_t run) {
    if (!differ->is_stopped) differ->is_stopped = !differ->visitor(differ->context, &op, run);
}

/// Custom equality can call two keys equal though a receiver could tell them apart.
static inline bool fk_keys_spelled_alike(const fk_type *type, const void *a, const void *b) {
    return type->keying != FK_KEYING_CUSTOM || fk_field_same(&type->key, a, b);
}

/// For an interner or an any map: whether the chunks from that of place `first` to that of `last`
/// are the same bytes. Both states have the very same entries at those two places.
bool fk_chunks_are_same(const fk_differ *differ, size_t first, size_t last);

/// For the unordered, ordered and slots families.
fk_status fk_diff_keyed(fk_differ *differ);
void fk_diff_array(fk_differ *differ);
void fk_diff_interner(fk_differ *differ);
void fk_diff_multimap(fk_differ *differ);

#endif
