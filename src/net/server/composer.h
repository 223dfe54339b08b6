// A packet in the making. Nothing in it counts as sent until it is done.
#ifndef FK_NET_COMPOSER_H
#define FK_NET_COMPOSER_H

#include "net/coder/gap.h"
#include "net/server/server.h"

typedef enum fk_outcome {
    FK_DONE,      ///< It is in the packet, or needs nothing.
    FK_LEFT_OUT,  ///< Of this tick.
    FK_CONTINUES, ///< More of its fragments can follow.
    FK_NO_ROOM,   ///< In this packet.
    FK_OVERSIZED
} fk_outcome;

typedef struct fk_composer {
    fk_server *server;
    fk_remote *remote;
    uint64_t sequence;
    size_t room, full_room; ///< For the body: in this packet, and in the first of a tick.
    size_t first_sent_update;
    fk_route route;
    fk_memo memo;
    fk_company company;
} fk_composer;

static inline size_t fk_sent_update_count(const fk_composer *c) {
    return fk_sent_update_list_count(&c->remote->sent_updates) - c->first_sent_update;
}

static inline fk_symbols *fk_begin_lead(const fk_composer *c) {
    fk_symbols_truncate(&c->server->lead, 0);
    return &c->server->lead;
}

FK_INLINE fk_symbols *fk_lead_with_slot(const fk_composer *c, uint32_t slot) {
    fk_symbols *lead = fk_begin_lead(c);
    fk_write_slot(lead, &c->route, slot);
    return lead;
}

FK_INLINE fk_status fk_code_lead(const fk_composer *c, fk_symbol_span rest, size_t room) {
    const fk_symbols *lead = &c->server->lead;
    if (lead->status != FK_OK) return lead->status;
    return fk_encoder_add(&c->server->packets, fk_symbol_span_of(lead), rest, room, c->full_room);
}

/// Adds what the peer needs of a slot, if anything. `peer_slot` may be NULL.
fk_outcome fk_pack_slot(fk_composer *c, uint32_t slot, fk_peer_slot *peer_slot);

#endif
