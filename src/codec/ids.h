// Visits and replaces the ids in values: those of entities, of lists, or both.
#ifndef FK_CODEC_IDS_H
#define FK_CODEC_IDS_H

#include "codec/format.h"

/// fk_visit_elements() for each key and value of a block.
bool fk_visit_block(const fk_codec *codec, fk_bytes block, unsigned trait,
                    fk_element_visitor visitor, void *context);

typedef struct fk_id_mapping {
    unsigned trait; ///< Which ids it is for.
    /// Never gets 0. It may be asked about one id several times, and must give the same answer.
    uint64_t (*map)(void *context, const fk_field *field, uint64_t id);
    void *context;
    bool drops_keys; ///< An entry is left out if an id in its key would become null.
} fk_id_mapping;

/// Whether each id in a key or a value is mapped to itself.
bool fk_keeps_ids(const fk_part *part, const void *value, const fk_id_mapping *mapping);

void fk_map_ids(const fk_step *step, void *value, const fk_id_mapping *mapping);

/// If any id in the block changes, makes `*out` a copy with the new ones, and otherwise zeroes it.
/// Either way it is to be freed. FK_EXISTS if two keys would become one.
fk_status fk_map_ids_in_block(const fk_codec *codec, fk_bytes block, const fk_id_mapping *mapping,
                              fk_allocator allocator, fk_container *out);

#endif
