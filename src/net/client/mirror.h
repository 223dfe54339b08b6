// Makes the client's world show new states. It is one batch of edits (world/edit.h), in steps:
//
//   plan     takes what is needed of the client's memory, and leaves the world alone
//   reserve  takes room in the world, and may be tried several times
//   release  takes out of the world what the batch replaces, only if there is no room otherwise
//   commit   cannot fail
//
// The game may have done anything to the world, so each step goes by what is there.
#ifndef FK_NET_MIRROR_H
#define FK_NET_MIRROR_H

#include "net/client/client.h"
#include "world/edit.h"

/// A child that is to be put among its parent's children.
typedef struct fk_link {
    fk_entity child, parent;
    uint64_t order;
} fk_link;

#define FK_NAME fk_link_list
#define FK_VALUE fk_link
#include <firkin/array.h>

#define FK_NAME fk_linked_set
#define FK_KEY uint64_t
#include <firkin/set.h>

typedef struct fk_mirror {
    fk_client *client;
    fk_world *world;
    const fk_arrival *first, *end;
    bool restores_all;     ///< The world has been replaced.
    bool fixes_containers; ///< See fk_smallest_plan().
    bool reshapes;         ///< An entity or a link may come or go, which in most batches none does.
    fk_edit edit;
    fk_workspace *memory;

    struct fk_coming_store *stores; ///< In the order of their arrivals.
    void *scratch;                  ///< For one struct or block at a time.
    size_t scratch_size;

    fk_link_list links;   ///< By parent, and then in the server's order. It may have no block.
    fk_linked_set linked; ///< The children and the parents of those.
    bool changes_index;
} fk_mirror;

#define FK_EACH_ARRIVAL(a, m)                                                                      \
    for (const fk_arrival *a = (m)->first; (a) < (m)->end; (a)++) /* NOLINT(bugprone-macro-*) */   \
        if (!(a)->is_late)

static inline fk_entity fk_arriving_entity(const fk_arrival *arrival) {
    return arrival->new_state ? fk_entity_of_state(arrival->slot, arrival->new_state)
                              : (fk_entity){0};
}

/// Whether it also undoes the game's writes to what has not changed on the server.
static inline bool fk_overwrites_all(const fk_mirror *m, const fk_arrival *arrival) {
    return m->restores_all || !arrival->version;
}

/// Whether this reading has a state for the world in the slot. `record` may be NULL.
static inline bool fk_has_arrival(const fk_client *client, const fk_record *record) {
    return record && record->reading == client->reading && record->arrival;
}

/// The state that the slot is to have.
static inline const fk_state *fk_coming_state(const fk_client *client, const fk_record *record) {
    return fk_has_arrival(client, record)
               ? fk_arrival_list_at(&client->arrivals, record->arrival - 1)->new_state
               : fk_newest_state(record);
}

// What comes back: restore.c

/// Adds an arrival for each slot that has none, but has to be put right with those that do: all of
/// them in a world that was replaced, and otherwise the descendants of an entity that comes back.
bool fk_add_restores(fk_client *client);

// Components: mirror_components.c

fk_status fk_plan_lists(fk_mirror *m);
fk_status fk_reserve_components(fk_mirror *m);
void fk_release_components(const fk_mirror *m);
void fk_commit_components(fk_mirror *m, const fk_arrival *arrival);

// Parents and the order of children: mirror_links.c

bool fk_plan_links(fk_mirror *m);
fk_status fk_reserve_links(fk_mirror *m);
void fk_commit_links(const fk_mirror *m);

#endif
