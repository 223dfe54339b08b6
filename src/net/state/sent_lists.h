// The lists that a component names travel beside it, as a store (codec/lists.h) of their payloads.
// So they go to the same peers, in the same update, and only a new list costs bytes.
#ifndef FK_NET_SENT_LISTS_H
#define FK_NET_SENT_LISTS_H

#include "net/state/protocol.h"

/// Makes that store, in the workspace, for a value of the component. FK_NOT_FOUND if `source` lacks
/// a list, and FK_TOO_LARGE for an element that does not fit.
fk_status fk_pack_lists(fk_container *packed, const fk_component_options *options, fk_bytes value,
                        const fk_header *source, fk_workspace *memory);

/// Adds the lists that the value names to `store`, unless they are there. `packed` may be NULL.
fk_status fk_unpack_lists(fk_container *store, const fk_component_options *options, fk_bytes value,
                          const fk_header *packed, fk_workspace *memory);

#endif
