// Saves in files.
#include "base/os/file.h"
#include "base/errors/problem.h"
#include "save/save.h"
#include "codec/convert/unknown.h"

#define FIRST_READ ((size_t)1 << 16)

fk_status fk_save_write(const fk_save *save, const char *path, fk_problem *problem) {
    if (!path || !path[0]) return fk_fail(problem, FK_INVALID, "the path is empty");
    return fk_file_replace(path, save->bytes, problem);
}

// Whatever is no save is refused before memory is taken for it.
static fk_status open_file(fk_file *file, fk_save_header *header, const char *path,
                           fk_allocator allocator, fk_problem *problem) {
    if (!path || !allocator.resize) return fk_explain(problem, FK_INVALID);
    fk_status status = fk_file_open(file, path, problem);
    if (status != FK_OK) return status;
    unsigned char start[sizeof *header];
    size_t size;
    status = fk_file_read(file, start, sizeof start, &size, problem);
    if (status == FK_OK) status = fk_save_read_header((fk_bytes){start, size}, header, problem);
    if (status == FK_OK)
        status = fk_save_check_size(
            header, file->size == FK_SIZE_UNKNOWN ? header->size : file->size, problem);
    if (status != FK_OK) fk_file_close(file);
    return status;
}

// A pipe may not hold what its header claims, so its memory grows as its bytes come.
static fk_status read_rest(fk_save **save, const fk_file *file, const fk_save_header *header,
                           fk_trust trust, fk_allocator allocator, fk_problem *problem) {
    const size_t size = (size_t)header->size;
    unsigned char *bytes = NULL, extra;
    size_t room = 0, filled = sizeof *header, done = 0;
    fk_status status = FK_OK;
    while (status == FK_OK && filled >= room && filled < size) {
        size_t wanted = file->size == FK_SIZE_UNKNOWN
                            ? fk_min_size(fk_max_size(2 * room, FIRST_READ), size)
                            : size;
        unsigned char *grown =
            allocator.resize(allocator.context, bytes, room, wanted, FK_MAX_ALIGN);
        if (!grown) {
            status = fk_explain(problem, FK_NO_MEMORY);
            break;
        }
        bytes = memcpy(grown, header, sizeof *header);
        room = wanted;
        status = fk_file_read(file, bytes + filled, room - filled, &done, problem);
        filled += done;
    }
    if (status == FK_OK) status = fk_file_read(file, &extra, filled == size, &done, problem);
    if (status == FK_OK) status = fk_save_check_size(header, (uint64_t)filled + done, problem);
    if (status == FK_OK)
        return fk_save_adopt(save, (fk_bytes){bytes, size}, FK_ALLOCATED, trust, allocator,
                             problem);
    fk_deallocate(allocator, bytes, room, FK_MAX_ALIGN);
    return status;
}

static fk_status open_path(fk_save **save, const char *path, bool may_map, fk_trust trust,
                           fk_allocator allocator, fk_problem *problem) {
    fk_file file;
    fk_save_header header;
    fk_status status = open_file(&file, &header, path, allocator, problem);
    if (status != FK_OK) return status;
    fk_bytes bytes = {NULL, (size_t)header.size};
    if (may_map && file.size != FK_SIZE_UNKNOWN) bytes.data = fk_file_map(&file, bytes.size);
    if (bytes.data)
        status = fk_save_adopt(save, bytes, FK_MAPPED, trust, allocator, problem);
    else
        status = read_rest(save, &file, &header, trust, allocator, problem);
    fk_file_close(&file);
    return status;
}

fk_status fk_save_read(fk_save **save, const char *path, fk_allocator allocator,
                       fk_problem *problem) {
    return open_path(save, path, false, FK_VERIFY, allocator, problem);
}

fk_status fk_save_map(fk_save **save, const char *path, fk_trust trust, fk_allocator allocator,
                      fk_problem *problem) {
    return open_path(save, path, true, trust, allocator, problem);
}

fk_status fk_save_peek(const char *path, uint32_t *game_version, const fk_schema *schema,
                       void *header, fk_allocator scratch, fk_problem *problem) {
    fk_save *save = NULL;
    fk_status status = fk_save_map(&save, path, FK_TRUST, scratch, problem);
    if (status == FK_OK && schema)
        status = fk_save_load_header(save, schema, header, scratch, problem);
    if (status == FK_OK && game_version) *game_version = save->game_version;
    fk_save_free(save);
    return status;
}

static fk_status refuse_to_drop_parts(const fk_world *world, const char *path, fk_allocator scratch,
                                      fk_problem *problem) {
    fk_save *old = NULL;
    const fk_status status = fk_save_map(&old, path, FK_TRUST, scratch, NULL);
    if (status != FK_OK) return status == FK_NO_MEMORY ? fk_explain(problem, status) : FK_OK;
    fk_unknown unknown = {.retired = world->registry->retired};
    for (size_t i = 0; i < old->container_count; i++)
        fk_unknown_add(&unknown, &(fk_path){.name = old->containers[i].name});
    if (old->header) fk_unknown_add(&unknown, &(fk_path){.name = FK_HEADER_NAME});
    fk_save_free(old);
    return fk_unknown_refuse(&unknown, problem);
}

fk_status fk_world_save_file(const fk_world *world, const char *path, fk_allocator scratch,
                             fk_problem *problem) {
    fk_save *save = NULL;
    fk_status status = world->registry->has_left_parts
                           ? refuse_to_drop_parts(world, path, scratch, problem)
                           : FK_OK;
    if (status == FK_OK)
        status = fk_save_create(&save, &(fk_save_contents){.world = world}, scratch, problem);
    if (status == FK_OK) status = fk_save_write(save, path, problem);
    fk_save_free(save);
    return status;
}

fk_status fk_world_load_file(fk_world *world, const char *path, fk_allocator scratch,
                             fk_problem *problem) {
    fk_save *save = NULL;
    fk_status status = fk_save_read(&save, path, scratch, problem);
    if (status == FK_OK) status = fk_world_load(world, save, scratch, problem);
    if (status == FK_OK && (save->container_count || save->header))
        world->registry->has_left_parts = true;
    fk_save_free(save);
    return status;
}
