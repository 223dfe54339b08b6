// A save: its header, and what is known of it once it is open.
//
//   offset  size  meaning
//   0       64    the header
//   64            the body: a world's roots and blocks (world.h), then the named containers
//                 the catalog: the descriptions (catalog.h), where each named container
//                 lies, and the game's own header
#ifndef FK_SAVE_SAVE_H
#define FK_SAVE_SAVE_H

#include "codec/convert/alias.h"
#include "world/world.h"

#include <firkin/save.h>

/// Every version keeps the mark, the version and the header's checksum where they are.
typedef struct fk_save_header {
    unsigned char mark[8];
    uint32_t version;
    uint32_t game_version; ///< 0 before version 3.
    uint64_t size;
    uint64_t catalog; ///< Its offset.
    uint64_t body_checksum, catalog_checksum;
    uint64_t reserved;
    uint64_t header_checksum; ///< Of all before it.
} fk_save_header;

FK_STATIC_ASSERT(sizeof(fk_save_header) == 64, "the header has no hidden padding");

/// For an assignment or memcpy(), gcc emits `rep movs`, which takes several times as long.
static inline void fk_copy_page(fk_page *to, const fk_page *from) {
    memmove(to, from, sizeof *to);
}

/// What problems and differences call the game's own header.
#define FK_HEADER_NAME "(header)"

typedef enum fk_holding { FK_BORROWED, FK_ALLOCATED, FK_MAPPED } fk_holding;

struct fk_save {
    fk_bytes bytes;
    fk_holding holding;
    fk_trust trust;
    fk_world world; ///< It has no registry if there is none.
    fk_named_container *containers;
    size_t container_count;
    const fk_schema *header_schema; ///< Of the game's own header, or NULL.
    const void *header;
    uint32_t game_version;
    fk_workspace memory; ///< Holds the descriptions, and knows the allocator.
};

/// Writes the header of a save whose other bytes are there.
void fk_save_seal(unsigned char *bytes, uint32_t version, uint32_t game_version, uint64_t size,
                  uint64_t catalog);

/// Reads the header from the first bytes of a file, or all if it has fewer than a header.
fk_status fk_save_read_header(fk_bytes start, fk_save_header *header, fk_problem *problem);

/// Compares the size of the whole file with the header's.
fk_status fk_save_check_size(const fk_save_header *header, uint64_t size, fk_problem *problem);

fk_status fk_save_check_sums(const fk_save_header *header, fk_bytes bytes, fk_trust trust,
                             fk_problem *problem);

/// Opens bytes that are aligned to 64. It takes them over, even if it fails.
fk_status fk_save_adopt(fk_save **save, fk_bytes bytes, fk_holding holding, fk_trust trust,
                        fk_allocator allocator, fk_problem *problem);

/// Checks the structure of the body, which ends at `end`.
fk_status fk_save_verify_body(const fk_save *save, uint64_t end, fk_problem *problem);

/// Returns FK_INVALID, and names the first value of the contents that could not be loaded again.
fk_status fk_save_explain_refusal(const fk_save_contents *contents, fk_problem *problem);

/// Whether a value names a list that its entity lacks. The problem then says which.
bool fk_find_missing_list(const fk_world *world, fk_problem *problem);

/// FK_MISMATCH if it holds no world.
fk_status fk_save_require_world(const fk_save *save, fk_problem *problem);

/// Whether a migration listed a component that the save lacked, and gave it to no entity. Later
/// steps then take it for a new one.
bool fk_is_still_unsaved(const fk_world *world, uint32_t index);

/// Sets `*sources` to the index in `saved` of each of the world's storages, or FK_NO_INDEX. The
/// planner is told the other components, if any entity has them.
fk_status fk_save_pair_components(const uint32_t **sources, const fk_world *saved,
                                  const fk_world *world, const fk_planner *planner);

/// Replaces the world's state as fk_world_load() does, but with no migration. `sources` is as
/// above for a migration's world, or NULL to pair all components.
fk_status fk_load_state(fk_world *world, const fk_world *saved, const uint32_t *sources,
                        fk_load_log *log, fk_allocator scratch, fk_problem *problem);

/// fk_world_load(), to a log.
fk_status fk_load_and_migrate(fk_world *world, const fk_save *save, fk_load_log *log,
                              fk_allocator scratch, fk_problem *problem);

/// An empty world for `component_count` components, in which to work on `saved` on its way to
/// `target`. It has the target's retired names.
fk_status fk_create_working_world(fk_world **made, const fk_world *target, const fk_world *saved,
                                  size_t component_count, fk_allocator scratch,
                                  fk_problem *problem);

/// FK_MISMATCH if the save is of a later game version than the world.
fk_status fk_save_check_game_version(const fk_save *save, const fk_world *world,
                                     fk_problem *problem);

/// Whether a schema can be that of the game's own header.
fk_status fk_check_header_schema(const fk_schema *schema, fk_problem *problem);

/// Sets `*found` only if it succeeds.
fk_status fk_save_find_container(const fk_save *save, const fk_named_container *wanted,
                                 const fk_named_container **found, fk_problem *problem);

/// fk_component_check() for a named container.
fk_status fk_check_named(const fk_named_container *named, fk_problem *problem);

static inline fk_component_options fk_options_of_named(const fk_named_container *named) {
    return (fk_component_options){.name = named->name,
                                  .type = named->type,
                                  .alias = named->alias,
                                  .schemas = named->schemas,
                                  .schema_count = named->schema_count};
}

#endif
