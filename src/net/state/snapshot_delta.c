#include "net/state/snapshot_delta.h"

#include "codec/payload.h"

enum { FORM_SAME, FORM_DELTA, FORM_WHOLE, FORM_ESCAPING_WHOLE };

// Later bytes are plain, which keeps a large transfer as quick as a copy.
#define MODELLED_BYTES 4096

static uint32_t form_context(const fk_sent_component *component,
                             const fk_container_snapshot *base) {
    return component->context + FK_SENT_COMPONENT_FORM + (base != NULL);
}

// The first bytes each have their own, and those of later entries repeat in step with fields of 2,
// 4 or 8.
static uint32_t byte_context(const fk_sent_component *component, unsigned form, size_t place) {
    const uint32_t column = place < 8 ? (uint32_t)place : 8 + place % 8;
    return component->context + FK_SENT_COMPONENT_BYTES + 2 * column + (form == FORM_WHOLE);
}

static void write_bytes(fk_encoder *out, const fk_sent_component *component, unsigned form,
                        const unsigned char *bytes, size_t size) {
    const size_t modelled = fk_min_size(size, MODELLED_BYTES);
    fk_write_number(out, component->context + FK_SENT_COMPONENT_SIZE + (form == FORM_WHOLE), size);
    for (size_t i = 0; i < modelled; i++)
        fk_write_byte(out, byte_context(component, form, i), bytes[i]);
    fk_put_bytes(&out->bits, bytes + modelled, size - modelled);
}

// Returns memory to recycle, with `front` bytes before those that were written.
static fk_bytes read_bytes(fk_decoder *in, const fk_sent_component *component, fk_recycler *memory,
                           unsigned form, size_t front) {
    const size_t size = (size_t)fk_read_number(
        in, component->context + FK_SENT_COMPONENT_SIZE + (form == FORM_WHOLE),
        MODELLED_BYTES + (uint64_t)fk_bytes_left(in));
    unsigned char *bytes = fk_recycler_take(memory, (uint64_t)front + size);
    if (!fk_expect(in, bytes != NULL, FK_NO_MEMORY)) return (fk_bytes){bytes, 0};
    const size_t modelled = fk_min_size(size, MODELLED_BYTES);
    for (size_t i = 0; i < modelled; i++)
        bytes[front + i] = fk_read_byte(in, byte_context(component, form, i));
    fk_take_bytes(&in->bits, bytes + front + modelled, size - modelled);
    return (fk_bytes){bytes, front + size};
}

static fk_status encode_delta(const fk_sent_component *component, fk_recycler *memory,
                              const fk_container_snapshot *base, fk_bytes block, fk_bytes *delta) {
    if (!base->newer)
        return fk_snapshot_encode(component, memory, fk_snapshot_block(base), block, delta);
    fk_bytes old;
    fk_status status = fk_snapshot_borrow(component, memory, base, &old);
    if (status != FK_OK) return status;
    status = fk_snapshot_encode(component, memory, old, block, delta);
    fk_snapshot_give_back(component, memory, base, old);
    return status;
}

void fk_write_snapshot(fk_encoder *out, const fk_sent_component *component, fk_recycler *memory,
                       const fk_container_snapshot *snapshot, const fk_container_snapshot *base) {
    const fk_bytes block = fk_snapshot_block(snapshot);
    fk_bytes delta = {0}, payload = {0};
    // If the baseline cannot be had, the whole will do.
    bool is_whole = !base || encode_delta(component, memory, base, block, &delta) != FK_OK;
    if (is_whole || delta.size > fk_block_count(block) * (component->codec->key.least +
                                                          component->codec->value.least)) {
        fk_status status = fk_snapshot_encode(component, memory, (fk_bytes){0}, block, &payload);
        if (status != FK_OK) out->status = status;
        is_whole = is_whole || payload.size < FK_PAYLOAD_HEADER_SIZE + delta.size;
    }
    const unsigned form = is_whole ? FORM_WHOLE : delta.size ? FORM_DELTA : FORM_SAME;
    fk_payload_header header = {0};
    if (is_whole && payload.data) memcpy(&header, payload.data, sizeof header);
    fk_write_symbol(out, form_context(component, base), header.flags ? FORM_ESCAPING_WHOLE : form);
    if (form == FORM_DELTA) write_bytes(out, component, form, delta.data, delta.size);
    if (form == FORM_WHOLE && payload.data) {
        fk_write_number(out, component->context + FK_SENT_COMPONENT_COUNT, fk_block_count(block));
        write_bytes(out, component, form,
                    (const unsigned char *)payload.data + FK_PAYLOAD_HEADER_SIZE,
                    payload.size - FK_PAYLOAD_HEADER_SIZE);
    }
    fk_recycle(memory, (void *)delta.data);
    fk_recycle(memory, (void *)payload.data);
}

static fk_status read_whole(fk_decoder *in, const fk_sent_component *component, fk_recycler *memory,
                            fk_container *container, bool escapes) {
    fk_payload_header header = {.version = FK_PAYLOAD_VERSION,
                                .flags = escapes ? FK_PAYLOAD_ESCAPES : 0};
    header.count =
        (uint32_t)fk_read_number(in, component->context + FK_SENT_COMPONENT_COUNT, FK_MAX_CAPACITY);
    const fk_bytes payload = read_bytes(in, component, memory, FORM_WHOLE, sizeof header);
    header.size = (uint32_t)payload.size;
    fk_status status = in->status;
    if (status == FK_OK) {
        memcpy((void *)payload.data, &header, sizeof header);
        status = fk_snapshot_decode(component, memory, container, payload);
    }
    fk_recycle(memory, (void *)payload.data);
    return status;
}

static fk_status read_delta(fk_decoder *in, const fk_sent_component *component, fk_recycler *memory,
                            fk_container *container) {
    const fk_bytes delta = read_bytes(in, component, memory, FORM_DELTA, 0);
    fk_status status = in->status;
    if (status == FK_OK) status = fk_snapshot_apply(component, memory, container, delta);
    fk_recycle(memory, (void *)delta.data);
    return status;
}

fk_container_snapshot *fk_read_snapshot(fk_decoder *in, const fk_sent_component *component,
                                        fk_recycler *memory, fk_container_snapshot *base,
                                        bool has_changed, uint64_t seed) {
    const unsigned symbol =
                       has_changed ? fk_read_symbol(in, form_context(component, base)) : FORM_SAME,
                   form = symbol == FORM_ESCAPING_WHOLE ? FORM_WHOLE : symbol;
    if (!fk_expect(in, form == FORM_WHOLE || (base && form < FORM_WHOLE), FK_CORRUPT)) return NULL;
    if (form == FORM_SAME && !base->newer) {
        base->holders++;
        return base;
    }
    fk_container container = {0};
    fk_container_snapshot *made = NULL;
    fk_status status = form == FORM_WHOLE ? fk_snapshot_empty(component, memory, seed, &container)
                                          : fk_snapshot_open(component, memory, base, &container);
    if (status == FK_OK && form == FORM_WHOLE)
        status = read_whole(in, component, memory, &container, symbol != form);
    if (status == FK_OK && form == FORM_DELTA)
        status = read_delta(in, component, memory, &container);
    if (status == FK_OK)
        status = fk_snapshot_adopt(component, memory, &container, &made);
    else
        fk_container_free(&container);
    // The schemas are known to agree, so only a lack of memory is not the packet's fault.
    const bool lacks_memory = status == FK_NO_MEMORY || status == FK_TOO_LARGE;
    fk_expect(in, status == FK_OK, lacks_memory ? status : FK_CORRUPT);
    return made;
}
