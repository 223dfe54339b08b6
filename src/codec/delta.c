// Writes the stream of operations as a delta.
#include "codec/delta.h"

#include "codec/diff.h"
#include "codec/free_list.h"
#include "codec/patch.h"
#include "codec/value.h"

typedef struct delta_writer {
    const fk_codec *codec;
    const fk_header *from, *to;
    fk_writer out;
    unsigned char *check; // Its place in the output, if it has one.
    uint64_t ops_start;
    uint32_t next_place;
    uint32_t leading_removals;
    bool has_other_ops;
} delta_writer;

static void write_code(delta_writer *w, unsigned code, uint64_t number) {
    fk_write_varint(&w->out, number << FK_CODE_BITS | code);
}

// The code, the number and the entry's identity.
static void write_head(delta_writer *w, const fk_op *op, unsigned code) {
    const fk_type *type = w->codec->type;
    uint64_t number = op->kind == FK_OP_ADD ? 0 : op->ordinal;
    if (fk_op_has_place(w->codec, op->kind)) number = op->place - w->next_place;
    const bool has_handles = w->codec->ops->has_generations;
    if (w->codec->family == FK_FAMILY_SLOTS && !has_handles) number = fk_load_index(op->key);
    FK_ASSERT(number <= FK_MAX_CAPACITY, "the ops come by ascending place");
    write_code(w, code, number);
    if (!has_handles)
        fk_write_value(&w->out, &w->codec->key, op->key);
    else if (fk_op_has_place(w->codec, op->kind))
        fk_write_used_slot(&w->out, type, w->to, op->place);
    else
        fk_write_handle(&w->out, *(const fk_handle *)op->key);
}

// Once every entry is gone, one byte can say so, unless it would drop free slots worth keeping.
static void count_removal(delta_writer *w) {
    if (w->has_other_ops || ++w->leading_removals != w->from->count) return;
    if (w->codec->family == FK_FAMILY_SEQUENCE ||
        (w->codec->family == FK_FAMILY_SLOTS && fk_free_slots_kept(w->codec->type, w->from, w->to)))
        return;
    w->out.size = w->ops_start;
    w->out.status = FK_OK;
    write_code(w, FK_CODE_CLEAR, 0);
}

static bool write_op(void *context, const fk_op *op, uint32_t run) {
    delta_writer *w = context;
    const fk_codec *codec = w->codec;
    if (w->out.size == 0) {
        fk_write_word(&w->out, fk_delta_version(codec), 1);
        fk_write_varint(&w->out, w->from->count);
        if (fk_delta_version(codec) == FK_CHECKED_DELTA)
            w->check = fk_write_space(&w->out, sizeof(fk_state_check));
        w->ops_start = w->out.size;
    }
    if (op->kind == FK_OP_FREE_LIST) {
        uint32_t kept = fk_free_slots_kept(codec->type, w->from, w->to);
        write_code(w, FK_OP_FREE_LIST, kept);
        fk_write_free_slots(&w->out, codec->type, w->to, kept);
        return true;
    }
    bool has_run = fk_op_has_run(codec, op->kind) && (op->kind != FK_OP_CHANGE || run != 1);
    if (!has_run || run != 0)
        write_head(w, op,
                   has_run && op->kind == FK_OP_CHANGE ? FK_CODE_CHANGES : (unsigned)op->kind);
    if (has_run && run != 0) fk_write_varint(&w->out, run);
    if (op->kind == FK_OP_ADD) fk_write_value(&w->out, &codec->value, op->new_value);
    if (op->kind == FK_OP_CHANGE)
        fk_write_patch(&w->out, &codec->value, op->old_value, op->new_value);

    if (fk_op_has_place(codec, op->kind)) w->next_place = op->place + (op->kind != FK_OP_REMOVE);
    if (op->kind == FK_OP_REMOVE) count_removal(w);
    w->has_other_ops |= op->kind != FK_OP_REMOVE;
    return true;
}

static fk_status finish(delta_writer *w, fk_bytes from, fk_status status, size_t *size) {
    if (status != FK_OK) w->out.status = status;
    if (w->out.size != 0) write_code(w, FK_CODE_END, 0);
    status = fk_writer_finish(&w->out, 1, size);
    if (status == FK_OK && w->check)
        fk_store(w->check, fk_checksum_block(w->codec, from), sizeof(fk_state_check));
    return status;
}

fk_status fk_write_delta(const fk_codec *codec, fk_bytes from, fk_bytes to, fk_allocator scratch,
                         void *out, size_t out_size, size_t *size) {
    delta_writer w = {codec, from.data, to.data, .out = fk_writer_to(out, out_size)};
    return finish(&w, from, fk_visit_ops(codec, from, to, scratch, write_op, &w), size);
}

fk_status fk_encode_delta(const fk_type *type, fk_bytes from, fk_bytes to, fk_allocator scratch,
                          void *out, size_t out_size, size_t *size,
                          const fk_codec_options *options) {
    fk_codec codec;
    delta_writer w = {&codec, from.data, to.data, .out = fk_writer_to(out, out_size)};
    fk_status status = fk_codec_begin(&codec, type, options, FK_TO_SEND);
    if (status == FK_OK) status = fk_find_ops(&codec, from, to, scratch, write_op, &w);
    return finish(&w, from, status, size);
}
