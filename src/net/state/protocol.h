// What both sides agree on: the sent components, numbered in the order of their names, and the
// game's messages and input.
#ifndef FK_NET_PROTOCOL_H
#define FK_NET_PROTOCOL_H

#include "codec/struct.h"
#include "net/coder/model.h"
#include "net/coder/shape.h"
#include "net/connection/handshake.h"
#include "net/recycler.h"
#include "world/world.h"

#include <firkin/hash.h>
#include <firkin/protocol.h>

/// A sent component's own contexts. Only a container has more than the first.
enum {
    FK_SENT_COMPONENT_TOGGLE,
    FK_SENT_COMPONENT_FORM,
    FK_SENT_COMPONENT_COUNT = FK_SENT_COMPONENT_FORM + 2,
    FK_SENT_COMPONENT_SIZE,
    FK_SENT_COMPONENT_BYTES = FK_SENT_COMPONENT_SIZE + 2,
    FK_SENT_COMPONENT_CONTEXTS = FK_SENT_COMPONENT_BYTES + 2 * 16
};

typedef struct fk_sent_component {
    fk_component id;
    const fk_component_options *options;
    uint64_t hash; ///< Of all that decides what its bytes mean.
    uint32_t context;
    uint32_t first_field; ///< Among the fields of all structs.
    uint32_t size;        ///< Of its piece of a state.
    fk_shape shape;       ///< Of a struct. Otherwise it has no lanes.
    fk_codec_options sending;
    fk_codec *codec;       ///< Of a container.
    uint64_t entry_weight; ///< An entry's size without padding, which differs between platforms.
    /// It is no component of the world, but the lists that the one before it names. See
    /// sent_lists.h.
    bool is_lists;
    fk_component_options own_options; ///< Of such a one.
} fk_sent_component;

typedef struct fk_compiled_protocol {
    fk_recycler *memory;
    fk_sent_component *components;
    uint32_t component_count, field_count, context_count;
    uint8_t sends;  ///< A bit for each fk_send that a component has.
    fk_terms terms; ///< For the handshake.
    fk_model *built_in;

    fk_protocol declared;      ///< With its defaults filled in.
    fk_struct_codec *messages; ///< By type. One with no schema has no step.
    size_t largest_value;      ///< Of a message, in memory.
    fk_shape input;
} fk_compiled_protocol;

/// The streams of a connection: models in their order, updates that fit no packet, and the game's
/// reliable messages.
enum { FK_MODEL_STREAM, FK_TRANSFER_STREAM, FK_MESSAGE_STREAM };

enum { FK_COMPONENT_TERM, FK_MESSAGE_TERM, FK_SETTING_TERM };

/// An input's image is no larger, with the bytes that are readable after it.
#define FK_INPUT_IMAGE_ROOM ((size_t)2 * FK_MAX_INPUT_SIZE)

/// `declared` may be NULL. It is safe to free even after a failure.
fk_status fk_protocol_init(fk_compiled_protocol *protocol, const fk_world *world,
                           const fk_protocol *declared, fk_recycler *memory);
void fk_protocol_free(fk_compiled_protocol *protocol);

/// The hash of all that decides what a shape's images mean.
fk_status fk_hash_shape(const fk_shape *shape, uint64_t *hash);

// The messages, the input and the settings: declared_protocol.c

#define FK_SETTING_TERMS 3

/// Writes a term for each message, and then those of the settings.
fk_status fk_compile_declared(fk_compiled_protocol *protocol, const fk_protocol *declared,
                              fk_term *terms);

/// For a protocol that has its components and its input, or NULL if there is no memory. In
/// built_in_model.c.
fk_model *fk_built_in_model(const fk_compiled_protocol *protocol);

/// One past the sent component, and its lists if it has any.
static inline uint32_t fk_end_of_lists(const fk_compiled_protocol *protocol, uint32_t component) {
    const uint32_t next = component + 1;
    return next + (next < protocol->component_count && protocol->components[next].is_lists);
}

/// Ticks wrap around, so they are compared by their difference.
static inline bool fk_is_before(uint64_t tick, uint64_t other) {
    return tick - other > INT64_MAX;
}

// Bytes are charged to accounts: one for the protocol itself, one for each sent component, and then
// one for each field.

#define FK_OVERHEAD_ACCOUNT 0

static inline uint32_t fk_component_account(uint32_t component) {
    return 1 + component;
}

static inline uint32_t fk_field_account(const fk_compiled_protocol *protocol, uint32_t field) {
    return fk_component_account(protocol->component_count) + field;
}

#endif
