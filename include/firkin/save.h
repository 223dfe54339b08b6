/// @file
/// Saves: a world, named containers or both, with the schemas that a later build needs to load
/// them. docs/formats.md has the bytes.
///
/// Opening gives FK_MISMATCH for a foreign file or a newer format, and FK_CORRUPT for a damaged or
/// truncated one. A file gives FK_NOT_FOUND if it is not there, and FK_IO for other trouble. Paths
/// are UTF-8 on Windows. `problem` says which, and does not repeat the path.
#ifndef FK_SAVE_H
#define FK_SAVE_H

#include <firkin/import.h>

FK_BEGIN_C

/// The format that this build writes.
#define FK_SAVE_VERSION 3
#define FK_MAX_NAMED_CONTAINERS 4095
/// The largest struct that a save can have as its header.
#define FK_MAX_SAVE_HEADER 65536

/// An open save. Any number of threads may use it.
typedef struct fk_save fk_save;

/// A container outside any world. Most members are those of fk_component_options.
typedef struct fk_named_container {
    const char *name;
    const fk_type *type;
    fk_bytes block; ///< Not needed to ask for one.
    const char *alias;
    const fk_schema *const *schemas;
    size_t schema_count;
    /// What a load may drop, as in fk_world_options: "items.weight".
    const char *retired;
    fk_load_reporter reporter;
} fk_named_container;

typedef struct fk_save_contents {
    const fk_world *world; ///< May be NULL.
    const fk_named_container *containers;
    size_t container_count;
    /// A struct of the game's choice, such as a slot's name and the time played, or NULL.
    const fk_schema *header_schema;
    const void *header;
    uint32_t game_version; ///< 0 means that of the world.
} fk_save_contents;

/// What a migration works on. Find components by name, with fk_world_find(). Both worlds have all
/// of the save's entities, under their own ids.
typedef struct fk_migration_step {
    const fk_world *old; ///< Has the components of `reads`.
    /// Has those of `writes` and, as the save describes them, all others that are not in `reads`.
    fk_world *world;
    /// The world as the save, or the migration before, describes it, with nothing converted.
    const fk_world *saved;
    void *context;
    fk_problem *problem; ///< For saying why it failed. Never NULL.
} fk_migration_step;

/// A change of meaning. It describes the components as they were at its own version, so that it
/// stays right when they change again. Saved values are converted to those by name.
typedef struct fk_migration {
    uint32_t version; ///< It runs for a save whose game version is lower.
    fk_status (*run)(const fk_migration_step *step);
    /// The components that it replaces. They are gone afterwards.
    const fk_component_options *reads;
    size_t read_count;
    /// Those that it changes or makes. Each starts with its saved values, unless it is in `reads`.
    const fk_component_options *writes;
    size_t write_count;
    void *context;
} fk_migration;

typedef enum fk_trust {
    FK_VERIFY = 0, ///< Check every byte, in linear time.
    FK_TRUST       ///< Check only the header and the schemas. For files that ship with the program.
} fk_trust;

/// Saves the world to a file, as fk_save_create() and fk_save_write() do. Once the world has been
/// loaded from a file with a header or named containers, it is FK_MISMATCH to replace one that has
/// any which are not retired.
FK_API fk_status fk_world_save_file(const fk_world *world, const char *path, fk_allocator scratch,
                                    fk_problem *problem);

/// Loads the world from a file, as fk_save_read() and fk_world_load() do.
FK_API fk_status fk_world_load_file(fk_world *world, const char *path, fk_allocator scratch,
                                    fk_problem *problem);

/// Reads a file's game version and its header, as fk_save_load_header() does, in a time that does
/// not depend on the data. `game_version` may be NULL, and so may `schema`, to ask for no header.
FK_API fk_status fk_save_peek(const char *path, uint32_t *game_version, const fk_schema *schema,
                              void *header, fk_allocator scratch, fk_problem *problem);

/// Copies the contents, without their padding, removed values or free space, to a save in memory.
/// It fails as fk_component_check() does, with FK_EXISTS if two containers have one name, and with
/// FK_INVALID for a value that could not be loaded again, whose entity, key and field it names.
FK_API fk_status fk_save_create(fk_save **save, const fk_save_contents *contents,
                                fk_allocator allocator, fk_problem *problem);

/// The bytes last as long as the save.
FK_API FK_PURE fk_bytes fk_save_bytes(const fk_save *save);

/// Replaces the file in one step: after a crash or a failure it is the old one or the new one.
FK_API fk_status fk_save_write(const fk_save *save, const char *path, fk_problem *problem);

/// Bytes that are aligned to 64 are used in place, and others are copied. They must outlive it.
FK_API fk_status fk_save_open(fk_save **save, fk_bytes bytes, fk_trust trust,
                              fk_allocator allocator, fk_problem *problem);

/// Reads a file or a pipe into memory, and verifies it.
FK_API fk_status fk_save_read(fk_save **save, const char *path, fk_allocator allocator,
                              fk_problem *problem);

/// Maps a file in place, or reads one that cannot be mapped. It may be replaced meanwhile, but not
/// changed or cut short.
FK_API fk_status fk_save_map(fk_save **save, const char *path, fk_trust trust,
                             fk_allocator allocator, fk_problem *problem);

/// Ends all that was viewed in it. `save` may be NULL.
FK_API void fk_save_free(fk_save *save);

/// Replaces the world's state with the saved one, converted by name to the components that it has
/// registered, or fails and changes nothing. FK_MISMATCH for saved components and fields that the
/// world neither knows nor has retired, for what cannot be converted and for a save with no world.
/// The same for a newer game version. FK_FULL if it does not fit. `scratch` may lend a copy of the
/// old state, and up to three worlds for migrations unless this one lies in reserved pages.
FK_API fk_status fk_world_load(fk_world *world, const fk_save *save, fk_allocator scratch,
                               fk_problem *problem);

/// fk_world_import() from the saved world, once that is converted and migrated as in a load.
FK_API fk_status fk_world_import_save(fk_world *world, const fk_save *save,
                                      const fk_import_options *options, fk_allocator scratch,
                                      fk_entity *first, fk_problem *problem);

/// Converts the save's header by name, and leaves out the fields that `schema` lacks.
/// FK_NOT_FOUND if it has none.
FK_API fk_status fk_save_load_header(const fk_save *save, const fk_schema *schema, void *header,
                                     fk_allocator scratch, fk_problem *problem);

/// Initialises `out` with the saved container, converted in the same way, or gives FK_NOT_FOUND.
FK_API fk_status fk_save_load_container(fk_container *out, const fk_save *save,
                                        const fk_named_container *wanted, fk_allocator allocator,
                                        fk_allocator scratch, fk_problem *problem);

/// Opens the saved container in place, for reading. FK_MISMATCH if it would need converting.
FK_API fk_status fk_save_view_container(fk_container *out, const fk_save *save,
                                        const fk_named_container *wanted, fk_problem *problem);

/// The same for the saved world, with the components and their numbers that `like` has. It is to
/// be given to fk_world_free(), and neither the save nor `like` may go first. If it leaves out
/// components that are not retired, it cannot be saved.
FK_API fk_status fk_save_view_world(fk_world **view, const fk_save *save, const fk_world *like,
                                    fk_allocator allocator, fk_problem *problem);

/// The contents as the save itself describes them, for tools. They last as long as it does. Where
/// a type had an FK_HASH, entries can be walked but not found.
FK_API FK_PURE fk_save_contents fk_save_describe(const fk_save *save);

/// Appends all of it, with the types and sizes, as JSON on one line.
FK_API fk_status fk_save_print_json(const fk_save *save, fk_string *out);

/// Appends the differences of the worlds and the containers, as fk_world_print_differences() does.
/// Where types differ it says so, and compares the values as `b` has them if they can be converted.
FK_API fk_status fk_save_print_differences(const fk_save *a, const fk_save *b, fk_allocator scratch,
                                           fk_string *out);

FK_END_C

#endif
