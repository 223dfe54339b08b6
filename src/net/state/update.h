// Writes and reads the update of one slot. docs/protocol.md has the grammar.
#ifndef FK_NET_UPDATE_H
#define FK_NET_UPDATE_H

#include "net/coder/decoder.h"
#include "net/coder/symbols.h"
#include "net/state/state.h"

typedef enum fk_update_kind {
    FK_UPDATE_CHANGE,  ///< Only values differ from the baseline.
    FK_UPDATE_RESHAPE, ///< Its owner, its parent or which components it has differ too.
    FK_UPDATE_SPAWN,   ///< It needs no baseline.
    FK_UPDATE_ABSENT,
    FK_UPDATE_FRAGMENT
} fk_update_kind;

/// What an update is written against: a state that the client has, and the one that that was
/// written against. Either may be NULL.
typedef struct fk_baseline {
    fk_state *state, *prior;
} fk_baseline;

static inline fk_baseline fk_baseline_hold(fk_baseline baseline) {
    return (fk_baseline){fk_state_hold(baseline.state), fk_state_hold(baseline.prior)};
}

static inline void fk_baseline_release(fk_recycler *memory, fk_baseline baseline) {
    fk_state_release(memory, baseline.state);
    fk_state_release(memory, baseline.prior);
}

/// What an update from `baseline` to `state` makes the next one's. It holds neither.
static inline fk_baseline fk_baseline_after(fk_baseline baseline, fk_state *state) {
    return (fk_baseline){state, fk_is_same_entity(state, baseline.state) ? baseline.state : NULL};
}

#define FK_COMPANY_SIZE 32

/// The latest states in a packet, from which a spawn may borrow its baseline.
typedef struct fk_company {
    const fk_state *states[FK_COMPANY_SIZE];
    uint32_t count;
} fk_company;

static inline void fk_company_add(fk_company *company, const fk_state *state) {
    if (state) company->states[company->count++ % FK_COMPANY_SIZE] = state;
}

/// Who speaks to whom.
typedef struct fk_update_writer {
    const fk_protocol *protocol;
    const fk_company *company;
    uint32_t player;
    uint32_t component_at_fault; ///< Set if a container cannot be written.
} fk_update_writer;

/// Writes `state`, which may be NULL. Returns whether the player could tell it from the baseline.
/// Only a spawn depends on the company.
bool fk_write_update(fk_symbols *symbols, fk_update_writer *writer, const fk_state *state,
                     fk_baseline baseline);

typedef struct fk_update_reader {
    fk_state_builder *builder;
    const fk_company *company;
    uint64_t seed; ///< For new containers.
} fk_update_reader;

/// Reads the rest of an update that is no fragment, and returns the baseline that it makes, for
/// the caller to release.
fk_baseline fk_read_update(fk_decoder *in, const fk_update_reader *reader, unsigned kind,
                           fk_baseline baseline);

#endif
