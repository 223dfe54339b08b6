#include "codec/diff.h"

#include "codec/free_list.h"

#include <firkin/detail/span_core.h>

bool fk_chunks_are_same(const fk_differ *differ, size_t first, size_t last) {
    const fk_type *type = differ->codec->type;
    const fk_entries from = fk_entries_of(type, differ->from), to = fk_entries_of(type, differ->to);
    const size_t start = ((const fk_span *)(void *)fk_entries_at(&from, first))->offset;
    const void *entry = fk_entries_at(&from, last);
    const fk_span *text = entry;
    const fk_any_entry *any = entry;
    const size_t end = fk_type_holds_any(type) ? (size_t)fk_any_value_offset(any) + any->size
                                               : (size_t)text->offset + text->size;
    return memcmp(from.index.bytes + start, to.index.bytes + start, end - start) == 0;
}

static fk_status diff_by_kind(fk_differ *differ) {
    const fk_codec *codec = differ->codec;
    if (codec->family == FK_FAMILY_MULTIMAP)
        fk_diff_multimap(differ);
    else if (codec->ops->is_append_only)
        fk_diff_interner(differ);
    else if (codec->family == FK_FAMILY_SEQUENCE)
        fk_diff_array(differ);
    else
        return fk_diff_keyed(differ);
    return FK_OK;
}

static bool free_lists_differ(const fk_type *type, const fk_header *from, const fk_header *to) {
    uint32_t kept = fk_free_slots_kept(type, from, to);
    return kept != fk_free_slot_count(from) || kept != fk_free_slot_count(to);
}

fk_status fk_visit_ops(const fk_codec *codec, fk_bytes from, fk_bytes to, fk_allocator scratch,
                       fk_run_visitor visitor, void *context) {
    fk_workspace memory;
    fk_workspace_begin(&memory, scratch, UINT64_MAX);
    fk_differ differ = {codec, from.data, to.data, &memory, visitor, context, false};
    const fk_status status = diff_by_kind(&differ);
    if (status == FK_OK && codec->family == FK_FAMILY_SLOTS &&
        free_lists_differ(codec->type, differ.from, differ.to))
        fk_emit(&differ, (fk_op){.kind = FK_OP_FREE_LIST}, 1);
    return fk_workspace_end(&memory, status);
}

fk_status fk_find_ops(fk_codec *codec, fk_bytes from, fk_bytes to, fk_allocator scratch,
                      fk_run_visitor visitor, void *context) {
    if (!scratch.resize || !from.data || !to.data) return FK_INVALID;
    if (from.size == to.size && memcmp(from.data, to.data, to.size) == 0)
        return fk_block_verify_header(codec->type, from);
    fk_status status = fk_codec_examine(codec);
    if (status == FK_OK) status = fk_codec_accept(codec, from);
    if (status == FK_OK) status = fk_codec_accept(codec, to);
    return status == FK_OK ? fk_visit_ops(codec, from, to, scratch, visitor, context) : status;
}

typedef struct users_visitor {
    fk_op_visitor visitor;
    void *context;
} users_visitor;

static bool pass_on(void *context, const fk_op *op, uint32_t run) {
    (void)run;
    const users_visitor *user = context;
    return user->visitor(user->context, op);
}

fk_status fk_diff(const fk_type *type, fk_bytes from, fk_bytes to, fk_allocator scratch,
                  fk_op_visitor visitor, void *context, const fk_codec_options *options) {
    fk_codec codec;
    fk_status status = visitor ? fk_codec_begin(&codec, type, options, FK_TO_INSPECT) : FK_INVALID;
    users_visitor user = {visitor, context};
    return status == FK_OK ? fk_find_ops(&codec, from, to, scratch, pass_on, &user) : status;
}
