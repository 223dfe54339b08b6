#include "net/state/protocol.h"

#include "codec/lists.h"

#include <firkin/server.h>

static uint64_t packed_size(const fk_field *field) {
    if (field->kind != FK_DATA_STRUCT)
        return fk_field_is_view(field) ? sizeof(uint64_t) : field->size;
    uint64_t size = 0;
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++)
        size += fk_member_length(m) * packed_size(m) + m->count_size;
    return size;
}

static fk_status init_container(fk_sent_component *component, fk_recycler *memory) {
    component->size = sizeof(uint64_t);
    component->entry_weight =
        packed_size(&component->options->type->key) + packed_size(&component->options->type->value);
    component->sending = fk_sending_options_of(component->options);
    component->sending.max_bytes = memory->limit;
    component->codec = fk_recycler_take(memory, sizeof *component->codec);
    if (!component->codec) return memory->refusal;
    fk_status status =
        fk_codec_init(component->codec, component->options->type, &component->sending, FK_TO_SEND);
    return status == FK_OK
               ? fk_protocol_hash(component->options->type, &component->hash, &component->sending)
               : status;
}

fk_status fk_hash_shape(const fk_shape *shape, uint64_t *hash) {
    if (shape->lane_count == 0) return FK_OK;
    const fk_type cells = fk_cells_type_of(shape->schema);
    const fk_status status = fk_protocol_hash(
        &cells, hash, &(fk_codec_options){.skips_state_check = true, .sends_list_ids = true});
    // The codec's hash leaves out the size of a bounded array's count, which limits its lane.
    for (uint32_t i = 0; i < shape->lane_count; i++)
        *hash = fk_hash_u64(shape->lanes[i].most, *hash);
    return status;
}

static fk_status init_struct(fk_sent_component *component, fk_compiled_protocol *protocol) {
    const fk_schema *schema = component->options->schema;
    const fk_status status =
        fk_shape_init(&component->shape, schema, fk_recycler_allocator(protocol->memory),
                      &protocol->context_count);
    component->size = component->shape.size;
    protocol->field_count += schema->field_count;
    return status == FK_OK ? fk_hash_shape(&component->shape, &component->hash) : status;
}

static fk_status init_component(fk_sent_component *component, fk_compiled_protocol *protocol) {
    const fk_component_options *options = component->options;
    component->context = protocol->context_count;
    component->first_field = protocol->field_count;
    protocol->context_count += options->type ? FK_SENT_COMPONENT_CONTEXTS : 1;
    fk_status status = FK_OK;
    if (options->type) status = init_container(component, protocol->memory);
    if (options->schema) status = init_struct(component, protocol);
    const uint64_t rules =
        4 * (uint64_t)options->send + 2 * (uint64_t)!options->roots_only + (options->type != NULL);
    component->hash = fk_hash_name(options->name, fk_hash_u64(rules, component->hash));
    protocol->sends |= (uint8_t)(1U << options->send);
    return status;
}

static void list_by_name(fk_compiled_protocol *protocol, const fk_world *world) {
    for (uint32_t index = 1; index < world->registry->count; index++) {
        const fk_sent_component component = {{index}, fk_options_of(world, index), .hash = 0};
        if (component.options->send == FK_SEND_NOBODY) continue;
        fk_sent_component *place = protocol->components + protocol->component_count++;
        for (; place > protocol->components &&
               strcmp(place[-1].options->name, component.options->name) > 0;
             place--)
            *place = place[-1];
        *place = component;
    }
}

// Puts one after each component that has lists, for `count` in all.
static void add_lists(fk_compiled_protocol *protocol, const fk_world *world, size_t count) {
    fk_sent_component *end = protocol->components + count;
    for (uint32_t i = protocol->component_count; i-- > 0;) {
        const fk_sent_component owner = protocol->components[i];
        if (fk_has_lists(world, owner.id.index)) {
            *--end = (fk_sent_component){owner.id, .is_lists = true};
            end->own_options = (fk_component_options){
                owner.options->name, .type = fk_store_type(), .send = owner.options->send,
                .roots_only = owner.options->roots_only, .is_atomic = owner.options->is_atomic};
            end->options = &end->own_options;
        }
        *--end = owner;
    }
    protocol->component_count = (uint32_t)count;
}

static fk_status list_terms(fk_compiled_protocol *protocol, const fk_protocol *declared) {
    const uint32_t count =
        protocol->component_count + (uint32_t)declared->message_count + FK_SETTING_TERMS;
    fk_term *terms = fk_recycler_take(protocol->memory, count * sizeof *terms);
    if (!terms) return protocol->memory->refusal;
    protocol->terms =
        (fk_terms){{"component", "message", "setting"}, terms, count, FK_PROTOCOL_VERSION};
    for (uint32_t i = 0; i < protocol->component_count; i++)
        terms[i] = (fk_term){protocol->components[i].options->name, protocol->components[i].hash,
                             FK_COMPONENT_TERM};
    const fk_status status =
        fk_compile_declared(protocol, declared, terms + protocol->component_count);
    for (uint32_t i = 0; i < count && status == FK_OK; i++)
        protocol->terms.hash = fk_hash_u64(terms[i].hash, protocol->terms.hash);
    return status;
}

fk_status fk_protocol_init(fk_compiled_protocol *protocol, const fk_world *world,
                           const fk_protocol *declared, fk_recycler *memory) {
    static const fk_protocol only_state = {0};
    *protocol = (fk_compiled_protocol){memory, .context_count = FK_FIXED_CONTEXTS};
    fk_status status = declared ? fk_protocol_check(declared, NULL) : FK_OK;
    if (status != FK_OK) return status;
    size_t count = 0, sent_fields = 0;
    for (uint32_t index = 1; index < world->registry->count; index++)
        if (fk_options_of(world, index)->send != FK_SEND_NOBODY)
            count += 1U + fk_has_lists(world, index);
    protocol->components = fk_recycler_take(memory, count * sizeof(fk_sent_component));
    if (!protocol->components) return memory->refusal;
    list_by_name(protocol, world);
    add_lists(protocol, world, count);
    for (size_t i = 0; i < count; i++) {
        status = init_component(&protocol->components[i], protocol);
        if (status != FK_OK) return status;
        sent_fields += protocol->components[i].shape.field_count;
        if (sent_fields > FK_MAX_SENT_FIELDS || protocol->context_count > FK_MOST_CONTEXTS)
            return FK_TOO_LARGE;
    }
    status = list_terms(protocol, declared ? declared : &only_state);
    if (status != FK_OK) return status;
    protocol->built_in = fk_built_in_model(protocol);
    return protocol->built_in ? FK_OK : memory->refusal;
}

void fk_protocol_free(fk_compiled_protocol *protocol) {
    for (uint32_t i = 0; i < protocol->component_count; i++) {
        fk_shape_free(&protocol->components[i].shape, fk_recycler_allocator(protocol->memory));
        fk_recycle(protocol->memory, protocol->components[i].codec);
    }
    if (protocol->input.lanes)
        fk_shape_free(&protocol->input, fk_recycler_allocator(protocol->memory));
    fk_recycle(protocol->memory, protocol->messages);
    fk_recycle(protocol->memory, protocol->built_in);
    fk_recycle(protocol->memory, (void *)protocol->terms.items);
    fk_recycle(protocol->memory, protocol->components);
}
