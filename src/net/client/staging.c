// Gathers the fragments of an update. They count for nothing until the last one is there.
#include "net/client/client.h"

struct fk_staging {
    uint64_t id; ///< The sequence number of its first packet.
    unsigned char *bytes;
    uint32_t size;
    uint32_t missing;    ///< In cells.
    uint32_t first, end; ///< The cells of the last fragment.
    uint64_t reading;    ///< The one that it came in.
    uint64_t present[];
};

void fk_staging_drop(fk_client *client, fk_record *record, uint64_t sequence) {
    if (!record->staging || record->staging->id > sequence) return;
    fk_recycle(&client->memory, record->staging);
    record->staging = NULL;
}

// The server counts all of a rejected packet's cells as missing, so it sends them again.
void fk_staging_undo(fk_client *client, fk_record *record) {
    fk_staging *staging = record->staging;
    if (!staging || staging->reading != client->reading) return;
    for (uint32_t cell = staging->first; cell < staging->end; cell++) {
        staging->missing += (uint32_t)(staging->present[cell / 64] >> cell % 64 & 1);
        staging->present[cell / 64] &= ~((uint64_t)1 << cell % 64);
    }
    if (staging->missing == fk_cell_count(staging->size))
        fk_staging_drop(client, record, UINT64_MAX);
}

// NULL if the transfer is over.
static fk_staging *staging_for(fk_client *client, fk_decoder *in, fk_record *record, uint64_t id,
                               uint32_t size) {
    if ((record->newest && record->newest->sequence >= id) ||
        (record->staging && record->staging->id > id))
        return NULL;
    fk_staging_drop(client, record, id - 1);
    if (!record->staging) {
        const uint32_t cells = (uint32_t)fk_cell_count(size), words = (cells + 63) / 64;
        fk_staging *made =
            fk_recycler_take(&client->memory, sizeof *made + 8 * (uint64_t)words + size);
        if (!fk_expect(in, made != NULL, FK_NO_MEMORY)) return NULL;
        *made =
            (fk_staging){id, (unsigned char *)(made->present + words), size, cells, .reading = 0};
        memset(made->present, 0, 8 * (size_t)words);
        record->staging = made;
    }
    return fk_expect(in, record->staging->size == size, FK_CORRUPT) ? record->staging : NULL;
}

static void read_cell(fk_decoder *in, fk_staging *staging, uint32_t cell, uint32_t total) {
    const size_t start = (size_t)cell * FK_CELL_SIZE,
                 size = fk_min_size(FK_CELL_SIZE, total - start);
    const uint64_t word = fk_read_bits(in, 8 * (unsigned)size);
    const uint64_t bit = (uint64_t)1 << cell % 64;
    if (!staging || in->status != FK_OK || staging->present[cell / 64] & bit) return;
    fk_store(staging->bytes + start, word, size);
    staging->present[cell / 64] |= bit;
    staging->missing--;
}

static fk_status finish(fk_client *client, uint32_t slot, fk_record *record) {
    static const fk_company alone = {0};
    const fk_staging *staging = record->staging;
    const fk_update_reader reader = {&client->builder, &alone, client->handshake.session};
    fk_decoder in =
        fk_decoder_of((fk_bytes){staging->bytes, staging->size}, &client->transfers, NULL);
    const uint64_t tick = fk_read_number(&in, FK_CONTEXT_TICK, UINT64_MAX);
    const unsigned kind = fk_read_symbol(&in, FK_CONTEXT_KIND);
    const fk_baseline received =
        fk_read_update(&in, &reader, kind, fk_record_baseline(record, staging->id));
    if (fk_decoder_finish(&in) == FK_OK)
        return fk_reading_add(client, slot, record, received, staging->id, tick);
    fk_baseline_release(&client->memory, received);
    return in.status;
}

void fk_read_fragment(fk_client *client, fk_decoder *in, uint32_t slot, fk_record *record,
                      uint64_t sequence) {
    const uint32_t context = FK_CONTEXT_FRAGMENT;
    const uint64_t id = sequence - fk_read_number(in, context + FK_FRAGMENT_AGE, sequence - 1);
    const uint32_t total =
        (uint32_t)fk_read_number(in, context + FK_FRAGMENT_TOTAL, FK_MAX_TRANSFER_SIZE);
    const uint32_t first =
        (uint32_t)fk_read_number(in, context + FK_FRAGMENT_FIRST, fk_cell_count(total));
    const uint32_t count =
        (uint32_t)fk_read_number(in, context + FK_FRAGMENT_CELLS, fk_cell_count(total) - first);
    if (!fk_expect(in, count > 0 && count <= fk_cell_count(fk_unheard(in)) + 1, FK_CORRUPT)) return;
    fk_staging *staging = staging_for(client, in, record, id, total);
    if (staging) {
        staging->first = first;
        staging->end = first + count;
        staging->reading = client->reading;
    }
    for (uint32_t cell = first; cell < first + count; cell++) read_cell(in, staging, cell, total);
    if (!staging || staging->missing || in->status != FK_OK) return;
    const fk_status status = finish(client, slot, record);
    fk_expect(in, status == FK_OK, status);
}
