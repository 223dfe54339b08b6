// Checks and compiles what a game declares: its messages, its input and its settings.
#include "base/errors/problem.h"
#include "net/state/protocol.h"

#define DEFAULT_TICK_RATE 60
#define MOST_TICK_RATE 1000
#define DEFAULT_QUEUED_BYTES ((size_t)256 << 10)
#define LEAST_QUEUED_BYTES ((size_t)1 << 10)
#define MOST_QUEUED_BYTES ((size_t)256 << 20)

static fk_status check_value(const char *name, const fk_schema *schema, fk_problem *problem) {
    const fk_component_options as_component = {name, schema, .send = FK_SEND_ALL};
    const fk_status status = fk_component_check(&as_component, problem);
    if (status != FK_OK || !(fk_ids_in(&as_component) & FK_HAS_LISTS)) return status;
    return fk_fail(problem, FK_INVALID, "\"%s\": only an entity can have a list or a long text",
                   name);
}

static fk_status check_messages(const fk_protocol *protocol, fk_problem *problem) {
    if (protocol->message_count > FK_MAX_MESSAGE_TYPES)
        return fk_fail(problem, FK_TOO_LARGE, "there are more than %d messages",
                       FK_MAX_MESSAGE_TYPES);
    if (protocol->message_count && !protocol->messages)
        return fk_fail(problem, FK_INVALID, "there is a count of messages, but no list");
    for (size_t i = 0; i < protocol->message_count; i++) {
        const fk_message_type *type = &protocol->messages[i];
        if (!type->name || !type->name[0])
            return fk_fail(problem, FK_INVALID, "message %u has no name", (unsigned)i);
        for (const fk_message_type *other = protocol->messages; other < type; other++)
            if (strcmp(other->name, type->name) == 0)
                return fk_fail(problem, FK_INVALID, "two messages are named \"%s\"", type->name);
        const fk_status status = check_value(type->name, type->schema, problem);
        if (status != FK_OK) return status;
    }
    return FK_OK;
}

fk_status fk_protocol_check(const fk_protocol *protocol, fk_problem *problem) {
    const size_t queued = protocol->max_queued_bytes;
    if (protocol->tick_rate > MOST_TICK_RATE)
        return fk_fail(problem, FK_TOO_LARGE, "tick_rate is above %d", MOST_TICK_RATE);
    if (queued && (queued < LEAST_QUEUED_BYTES || queued > MOST_QUEUED_BYTES))
        return fk_fail(problem, queued < LEAST_QUEUED_BYTES ? FK_INVALID : FK_TOO_LARGE,
                       "max_queued_bytes is not from 1 KiB to 256 MiB");
    if (protocol->input && protocol->input->size > FK_MAX_INPUT_SIZE)
        return fk_fail(problem, FK_TOO_LARGE, "the input has more than %d bytes",
                       FK_MAX_INPUT_SIZE);
    const fk_status status = check_value("input", protocol->input, problem);
    return status == FK_OK ? check_messages(protocol, problem) : status;
}

static fk_status compile_message(fk_compiled_protocol *protocol, uint32_t index, fk_term *term) {
    const fk_message_type *type = &protocol->declared.messages[index];
    fk_status status = FK_OK;
    uint64_t hash = 0;
    protocol->messages[index].step = NULL;
    if (type->schema) {
        const fk_type cells = fk_cells_type_of(type->schema);
        status = fk_struct_codec_init(&protocol->messages[index], type->schema, FK_TO_SEND);
        if (status == FK_OK) status = fk_protocol_hash(&cells, &hash, NULL);
        protocol->largest_value = fk_max_size(protocol->largest_value, type->schema->size);
    }
    const uint64_t rules =
        4 * (uint64_t)index + 2 * (uint64_t)type->from_client + type->is_unreliable;
    *term =
        (fk_term){type->name, fk_hash_name(type->name, fk_hash_u64(rules, hash)), FK_MESSAGE_TERM};
    return status;
}

static fk_status compile_input(fk_compiled_protocol *protocol, uint64_t *hash) {
    *hash = protocol->declared.input != NULL;
    if (!protocol->declared.input) return FK_OK;
    const fk_status status =
        fk_shape_init(&protocol->input, protocol->declared.input,
                      fk_recycler_allocator(protocol->memory), &protocol->context_count);
    if (status != FK_OK) return status;
    if (protocol->input.size + sizeof(uint64_t) > FK_INPUT_IMAGE_ROOM ||
        protocol->context_count > FK_MOST_CONTEXTS)
        return FK_TOO_LARGE;
    return fk_hash_shape(&protocol->input, hash);
}

fk_status fk_compile_declared(fk_compiled_protocol *protocol, const fk_protocol *declared,
                              fk_term *terms) {
    fk_protocol *own = &protocol->declared;
    *own = *declared;
    if (!own->tick_rate) own->tick_rate = DEFAULT_TICK_RATE;
    if (!own->max_queued_bytes) own->max_queued_bytes = DEFAULT_QUEUED_BYTES;
    protocol->messages =
        fk_recycler_take(protocol->memory, own->message_count * sizeof *protocol->messages);
    if (!protocol->messages) return protocol->memory->refusal;
    uint64_t input_hash;
    fk_status status = compile_input(protocol, &input_hash);
    for (uint32_t i = 0; i < own->message_count && status == FK_OK; i++)
        status = compile_message(protocol, i, &terms[i]);
    const fk_term settings[FK_SETTING_TERMS] = {
        {"input", input_hash, FK_SETTING_TERM},
        {"tick_rate", own->tick_rate, FK_SETTING_TERM},
        {"max_queued_bytes", own->max_queued_bytes, FK_SETTING_TERM}};
    memcpy(terms + own->message_count, settings, sizeof settings);
    return status;
}
