#include "net/protocol.h"

#include "net/word_delta.h"

#include <firkin/server.h>

static uint64_t packed_size(const fk_field *field) {
    if (field->kind != FK_DATA_STRUCT)
        return fk_field_is_view(field) ? sizeof(uint64_t) : field->size;
    uint64_t size = 0;
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++)
        size += fk_member_length(m) * packed_size(m) + m->count_size;
    return size;
}

static fk_status init_container(fk_sent_component *sent_component, fk_recycler *memory) {
    sent_component->size = sizeof(uint64_t);
    sent_component->entry_weight = packed_size(&sent_component->options->type->key) +
                                   packed_size(&sent_component->options->type->value);
    sent_component->sending = fk_sending_options_of(sent_component->options);
    sent_component->sending.max_bytes = memory->limit;
    sent_component->codec = fk_recycler_take(memory, sizeof *sent_component->codec);
    if (!sent_component->codec) return memory->refusal;
    fk_status status = fk_codec_init(sent_component->codec, sent_component->options->type,
                                     &sent_component->sending, FK_TO_SEND);
    return status == FK_OK ? fk_protocol_hash(sent_component->options->type, &sent_component->hash,
                                              &sent_component->sending)
                           : status;
}

static fk_status init_struct(fk_sent_component *sent_component, fk_protocol *protocol) {
    const fk_schema *schema = sent_component->options->schema;
    const fk_type cells = fk_cells_type_of(schema);
    fk_status status =
        fk_shape_init(&sent_component->shape, schema, protocol->memory, &protocol->context_count);
    sent_component->size = sent_component->shape.size;
    protocol->field_count += schema->field_count;
    if (status != FK_OK || sent_component->shape.lane_count == 0) return status;
    status = fk_protocol_hash(&cells, &sent_component->hash,
                              &(fk_codec_options){.skips_state_check = true});
    // The codec's hash leaves out the size of a bounded array's count, which limits its lane.
    for (uint32_t i = 0; i < sent_component->shape.lane_count; i++)
        sent_component->hash =
            fk_hash_u64(sent_component->shape.lanes[i].most, sent_component->hash);
    return status;
}

static fk_status init_sent_component(fk_sent_component *sent_component, fk_protocol *protocol) {
    const fk_component_options *options = sent_component->options;
    sent_component->context = protocol->context_count;
    sent_component->first_field = protocol->field_count;
    protocol->context_count += options->type ? FK_SENT_COMPONENT_CONTEXTS : 1;
    fk_status status = FK_OK;
    if (options->type) status = init_container(sent_component, protocol->memory);
    if (options->schema) status = init_struct(sent_component, protocol);
    const uint64_t rules =
        4 * (uint64_t)options->send + 2 * (uint64_t)!options->roots_only + (options->type != NULL);
    sent_component->hash = fk_hash_name(options->name, fk_hash_u64(rules, sent_component->hash));
    protocol->hash = fk_hash_u64(sent_component->hash, protocol->hash);
    return status;
}

static void list_by_name(fk_protocol *protocol, const fk_world *world) {
    for (uint32_t index = 1; index < world->registry->count; index++) {
        const fk_sent_component sent_component = {{index}, fk_options_of(world, index), .hash = 0};
        if (sent_component.options->send == FK_SEND_NOBODY) continue;
        fk_sent_component *place = protocol->sent_components + protocol->sent_component_count++;
        for (; place > protocol->sent_components &&
               strcmp(place[-1].options->name, sent_component.options->name) > 0;
             place--)
            *place = place[-1];
        *place = sent_component;
    }
}

static fk_status assign_accounts(fk_protocol *protocol) {
    uint32_t *accounts = protocol->accounts =
        fk_recycler_take_zeroed(protocol->memory, protocol->context_count * sizeof *accounts);
    if (!accounts) return protocol->memory->refusal;
    for (uint32_t number = protocol->sent_component_count, end = protocol->context_count;
         number-- > 0;) {
        const fk_sent_component *sent_component = &protocol->sent_components[number];
        while (end > sent_component->context) accounts[--end] = fk_sent_component_account(number);
        for (uint32_t i = 0; i < sent_component->shape.lane_count; i++) {
            const fk_lane *lane = &sent_component->shape.lanes[i];
            // The elements of an array share the contexts that its first has been given.
            if (accounts[lane->context] != fk_sent_component_account(number)) continue;
            for (uint32_t context = fk_lane_contexts(lane); context-- > 0;)
                accounts[lane->context + context] =
                    fk_field_account(protocol, sent_component->first_field + lane->field);
        }
    }
    return FK_OK;
}

fk_status fk_protocol_init(fk_protocol *protocol, const fk_world *world, fk_recycler *memory) {
    *protocol =
        (fk_protocol){memory, .context_count = FK_FIXED_CONTEXTS, .hash = FK_PROTOCOL_VERSION};
    size_t count = 0, sent_fields = 0;
    for (uint32_t index = 1; index < world->registry->count; index++)
        count += fk_options_of(world, index)->send != FK_SEND_NOBODY;
    protocol->sent_components = fk_recycler_take(memory, count * sizeof(fk_sent_component));
    if (!protocol->sent_components) return memory->refusal;
    list_by_name(protocol, world);
    for (size_t i = 0; i < count; i++) {
        fk_status status = init_sent_component(&protocol->sent_components[i], protocol);
        if (status != FK_OK) return status;
        sent_fields += protocol->sent_components[i].shape.field_count;
        if (sent_fields > FK_MAX_SENT_FIELDS || protocol->context_count > FK_MOST_CONTEXTS)
            return FK_TOO_LARGE;
    }
    return assign_accounts(protocol);
}

void fk_protocol_free(fk_protocol *protocol) {
    for (uint32_t i = 0; i < protocol->sent_component_count; i++) {
        fk_shape_free(&protocol->sent_components[i].shape, protocol->memory);
        fk_recycle(protocol->memory, protocol->sent_components[i].codec);
    }
    fk_recycle(protocol->memory, protocol->accounts);
    fk_recycle(protocol->memory, protocol->sent_components);
}
