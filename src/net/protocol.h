// What both sides agree on: the components that are sent, as topics in the order of their names.
#ifndef FK_NET_PROTOCOL_H
#define FK_NET_PROTOCOL_H

#include "codec/format.h"
#include "net/shape.h"
#include "world/world.h"

#include <firkin/hash.h>

#define FK_PROTOCOL_VERSION 1

/// A topic's own contexts. Only a container has more than the first.
enum {
    FK_TOPIC_TOGGLE,
    FK_TOPIC_FORM,
    FK_TOPIC_COUNT = FK_TOPIC_FORM + 2,
    FK_TOPIC_SIZE,
    FK_TOPIC_BYTES = FK_TOPIC_SIZE + 2,
    FK_TOPIC_CONTEXTS = FK_TOPIC_BYTES + 2 * 3 * 16
};

typedef struct fk_topic {
    fk_component component;
    const fk_component_options *options;
    uint64_t hash; ///< Of all that decides what its bytes mean.
    uint32_t context;
    uint32_t first_field; ///< Among the fields of all structs.
    uint32_t size;        ///< Of its piece of a state.
    fk_shape shape;       ///< Of a struct. Otherwise it has no lanes.
    fk_codec_options sending;
    fk_codec *codec;       ///< Of a container.
    uint64_t entry_weight; ///< An entry's size without padding, which differs between platforms.
    bool can_name_entities;
} fk_topic;

typedef struct fk_protocol {
    fk_recycler *memory;
    fk_topic *topics;
    uint32_t topic_count, field_count, context_count;
    uint64_t hash;
    uint32_t *accounts; ///< For each context.
} fk_protocol;

/// It is safe to free even after a failure.
fk_status fk_protocol_init(fk_protocol *protocol, const fk_world *world, fk_recycler *memory);
void fk_protocol_free(fk_protocol *protocol);

// Bytes are charged to accounts: one for the protocol itself, one for each topic, and then one for
// each field.

#define FK_OVERHEAD_ACCOUNT 0

static inline uint32_t fk_topic_account(uint32_t topic) {
    return 1 + topic;
}

static inline uint32_t fk_field_account(const fk_protocol *protocol, uint32_t field) {
    return fk_topic_account(protocol->topic_count) + field;
}

#endif
