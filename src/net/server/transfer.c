#include "net/server/transfer.h"

static uint32_t costliest_account(const fk_server *server) {
    const fk_draft *draft = &server->transfers.draft;
    const fk_odds_update *costliest = draft->odds_updates;
    for (const fk_odds_update *odds_update = costliest;
         odds_update < draft->odds_updates + draft->count; odds_update++)
        if (odds_update->cost > costliest->cost) costliest = odds_update;
    return server->protocol.accounts[costliest->context];
}

static fk_status code(fk_server *server, fk_symbol_span update, size_t limit) {
    fk_symbols_truncate(&server->lead, 0);
    fk_write_number(&server->lead, FK_CONTEXT_TICK, server->options.tick);
    if (server->lead.status != FK_OK) return server->lead.status;
    fk_encoder_begin(&server->transfers, NULL);
    return fk_encoder_add(&server->transfers, fk_symbol_span_of(&server->lead), update, limit, 0);
}

fk_status fk_transfer_start(fk_server *server, fk_remote *remote, fk_peer_slot *peer_slot,
                            fk_baseline result, fk_symbol_span update) {
    const size_t limit = remote->options.max_transfer_bytes;
    fk_status status = code(server, update, limit);
    if (status == FK_TOO_LARGE) peer_slot->frozen_size = UINT32_MAX;
    if (status != FK_OK) return status;
    const uint32_t most = peer_slot->frozen_size = (uint32_t)fk_encoder_size(&server->transfers);
    if (most > limit - remote->frozen_bytes) return FK_FULL;

    const size_t words = (size_t)(fk_cell_count(most) + 63) / 64;
    fk_transfer *made =
        fk_recycler_take(&server->memory, sizeof *made + 8 * (uint64_t)words + most);
    if (!made) return FK_NO_MEMORY;
    *made =
        (fk_transfer){fk_baseline_hold(result), .bytes = (unsigned char *)(made->wanted + words),
                      .account = costliest_account(server)};
    made->size = (uint32_t)fk_encoder_finish(&server->transfers, made->bytes);
    made->unacked = (uint32_t)fk_cell_count(made->size);
    memset(made->wanted, 0xFF, 8 * words);
    fk_encoder_trim(&server->transfers);
    remote->frozen_bytes += made->size;
    peer_slot->transfer = made;
    return FK_OK;
}

static bool wants(const fk_transfer *transfer, uint32_t cell) {
    return transfer->wanted[cell / 64] >> cell % 64 & 1;
}

fk_fragment fk_transfer_next_run(fk_transfer *transfer, uint64_t sequence, size_t most) {
    const uint32_t end = (uint32_t)fk_cell_count(transfer->size);
    uint32_t cell = transfer->lowest, count = 0;
    while (cell < end && !wants(transfer, cell))
        cell = transfer->wanted[cell / 64] >> cell % 64 ? cell + 1 : (cell | 63) + 1;
    transfer->lowest = cell;
    while (count < most && cell + count < end && wants(transfer, cell + count)) count++;
    return (fk_fragment){transfer->id ? transfer->id : sequence, cell, count};
}

void fk_transfer_write(fk_symbols *symbols, const fk_transfer *transfer, fk_fragment fragment,
                       uint64_t sequence) {
    fk_write_symbol(symbols, FK_CONTEXT_KIND, FK_UPDATE_FRAGMENT);
    fk_write_number(symbols, FK_CONTEXT_FRAGMENT + FK_FRAGMENT_AGE, sequence - fragment.transfer);
    fk_write_number(symbols, FK_CONTEXT_FRAGMENT + FK_FRAGMENT_TOTAL, transfer->size);
    fk_write_number(symbols, FK_CONTEXT_FRAGMENT + FK_FRAGMENT_FIRST, fragment.first_cell);
    fk_write_number(symbols, FK_CONTEXT_FRAGMENT + FK_FRAGMENT_CELLS, fragment.cell_count);

    const fk_bytes cells = fk_transfer_cells(transfer, fragment);
    fk_write_plain_bytes(symbols, cells.data, cells.size);
}

void fk_transfer_set_wanted(fk_transfer *transfer, fk_fragment fragment, bool is_wanted) {
    for (uint32_t cell = fragment.first_cell; cell < fragment.first_cell + fragment.cell_count;
         cell++) {
        const uint64_t bit = (uint64_t)1 << cell % 64, word = transfer->wanted[cell / 64];
        transfer->wanted[cell / 64] = is_wanted ? word | bit : word & ~bit;
    }
    if (fragment.first_cell < transfer->lowest) transfer->lowest = fragment.first_cell;
}

void fk_transfer_free(fk_server *server, fk_remote *remote, fk_peer_slot *peer_slot) {
    if (!peer_slot->transfer) return;
    remote->frozen_bytes -= peer_slot->transfer->size;
    fk_baseline_release(&server->memory, peer_slot->transfer->result);
    fk_recycle(&server->memory, peer_slot->transfer);
    peer_slot->transfer = NULL;
}
