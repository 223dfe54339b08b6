// An update that fits no packet: frozen at one tick, coded once, and sent in runs of cells.
#ifndef FK_NET_TRANSFER_H
#define FK_NET_TRANSFER_H

#include "net/server/server.h"

struct fk_transfer {
    fk_baseline result;
    uint64_t id;          ///< The sequence number of its first packet, or 0 before that.
    uint64_t last_packet; ///< A packet has at most one of its fragments.
    unsigned char *bytes;
    uint32_t size;
    uint32_t account;  ///< The one that most of it is owed to.
    uint32_t unacked;  ///< In cells.
    uint32_t lowest;   ///< No cell below this is wanted.
    uint64_t wanted[]; ///< A bit for each cell that is neither in flight nor acknowledged.
};

/// Freezes an update for a peer slot that has none in flight. FK_FULL if the peer's other transfers
/// leave no room, and FK_TOO_LARGE if there never will be any. The peer slot then has the size.
fk_status fk_transfer_start(fk_server *server, fk_remote *remote, fk_peer_slot *peer_slot,
                            fk_baseline result, fk_symbol_span update);

/// The first run of at most `most` cells that are wanted, for the packet `sequence`. It may be
/// empty.
fk_fragment fk_transfer_next_run(fk_transfer *transfer, uint64_t sequence, size_t most);

static inline fk_bytes fk_transfer_cells(const fk_transfer *transfer, fk_fragment fragment) {
    const size_t start = (size_t)fragment.first_cell * FK_CELL_SIZE;
    return (fk_bytes){
        transfer->bytes + start,
        fk_min_size((size_t)fragment.cell_count * FK_CELL_SIZE, transfer->size - start)};
}

/// Writes the fragment, after its slot, in the packet `sequence`.
void fk_transfer_write(fk_symbols *symbols, const fk_transfer *transfer, fk_fragment fragment,
                       uint64_t sequence);

void fk_transfer_set_wanted(fk_transfer *transfer, fk_fragment fragment, bool is_wanted);

void fk_transfer_free(fk_server *server, fk_remote *remote, fk_peer_slot *peer_slot);

#endif
