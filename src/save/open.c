// Opens a save in memory, and reads its catalog.
#include "base/os/file.h"
#include "base/errors/problem.h"
#include "save/catalog.h"
#include "save/save.h"
#include "world/lists.h"

static fk_registry *new_registry(fk_reader *in, uint32_t room) {
    fk_registry *registry =
        fk_reader_space(in, fk_registry_size(room), FK_ALIGNOF(fk_registration));
    if (registry) fk_registry_init(registry, room);
    return registry;
}

static fk_component_options read_into(fk_registry *registry, fk_reader *in, uint32_t version) {
    const fk_component_options options = fk_read_description(in, version);
    if (in->status == FK_OK)
        fk_require(in,
                   fk_check_types(&options, NULL) == FK_OK &&
                       fk_registry_add(registry, &options) == FK_OK,
                   FK_CORRUPT);
    return options;
}

static void read_world(fk_save *save, fk_reader *in, const fk_save_header *header) {
    const uint64_t end = header->catalog;
    const uint32_t count = (uint32_t)fk_read_varint(in, FK_MAX_COMPONENTS + 1);
    if (count == 0) return;
    fk_require(in, sizeof(fk_save_header) + fk_roots_size(count) <= end, FK_CORRUPT);
    fk_registry *registry = new_registry(in, count);
    if (!registry) return;
    registry->game_version = header->game_version;
    for (uint32_t index = 1; index < count && in->status == FK_OK; index++) {
        const fk_component_options options = read_into(registry, in, header->version);
        if (header->version < 3 || strcmp(options.name, FK_LISTS_NAME) != 0) continue;
        fk_require(in, options.type && fk_type_holds_any(options.type) && !options.schema_count,
                   FK_CORRUPT);
        registry->lists = index;
    }
    const void *roots = (const fk_save_header *)save->bytes.data + 1;
    save->world = fk_world_over(save->bytes, roots, count, registry);
}

static void read_containers(fk_save *save, fk_reader *in, const fk_save_header *header) {
    const uint64_t end = header->catalog;
    const uint32_t count =
        (uint32_t)fk_read_varint(in, fk_min_size(FK_MAX_NAMED_CONTAINERS, fk_unread(in)));
    save->containers =
        fk_reader_space(in, count * sizeof(fk_named_container), FK_ALIGNOF(fk_named_container));
    fk_registry *registry = new_registry(in, count + 1); // It checks their names and schemas.
    while (registry && save->container_count < count) {
        const fk_component_options options = read_into(registry, in, header->version);
        const uint64_t offset = fk_read_word(in, sizeof offset),
                       size = fk_read_word(in, sizeof size);
        if (in->status != FK_OK ||
            !fk_require(in,
                        options.type && !(fk_ids_in(&options) & FK_HAS_LISTS) && offset <= end &&
                            size <= end - offset,
                        FK_CORRUPT))
            return;
        const fk_bytes block = {(const char *)save->bytes.data + offset, (size_t)size};
        save->containers[save->container_count++] = (fk_named_container){
            options.name,  options.type,    block,
            options.alias, options.schemas, .schema_count = options.schema_count};
    }
}

static fk_status examine(fk_save *save, fk_problem *problem) {
    fk_save_header header;
    fk_status status = fk_save_read_header(save->bytes, &header, problem);
    if (status == FK_OK) status = fk_save_check_size(&header, save->bytes.size, problem);
    if (status == FK_OK) status = fk_save_check_sums(&header, save->bytes, save->trust, problem);
    if (status != FK_OK) return status;

    const fk_bytes catalog = {(const char *)save->bytes.data + header.catalog,
                              (size_t)(header.size - header.catalog)};
    fk_reader in = fk_reader_of(catalog, &save->memory, UINT64_MAX);
    read_world(save, &in, &header);
    read_containers(save, &in, &header);
    save->header = fk_read_game_header(&in, header.version, &save->header_schema);
    save->game_version = header.game_version;
    fk_require(&in, fk_unread(&in) == 0, FK_CORRUPT);
    if (in.status == FK_CORRUPT)
        return fk_fail(problem, FK_CORRUPT, "the save is damaged in its schemas");
    if (in.status != FK_OK) return fk_explain(problem, in.status);
    return save->trust == FK_TRUST ? FK_OK : fk_save_verify_body(save, header.catalog, problem);
}

static void let_go(fk_bytes bytes, fk_holding holding, fk_allocator allocator) {
    if (holding == FK_ALLOCATED)
        fk_deallocate(allocator, (void *)bytes.data, bytes.size, FK_MAX_ALIGN);
    if (holding == FK_MAPPED) fk_file_unmap(bytes);
}

fk_status fk_save_adopt(fk_save **save, fk_bytes bytes, fk_holding holding, fk_trust trust,
                        fk_allocator allocator, fk_problem *problem) {
    fk_save *made = fk_allocate(allocator, sizeof *made, FK_ALIGNOF(fk_save));
    if (!made) {
        let_go(bytes, holding, allocator);
        return fk_explain(problem, FK_NO_MEMORY);
    }
    *made = (fk_save){.bytes = bytes, .holding = holding, .trust = trust};
    fk_workspace_begin(&made->memory, allocator, UINT64_MAX);
    fk_status status = examine(made, problem);
    if (status == FK_OK)
        *save = made;
    else
        fk_save_free(made);
    return status;
}

fk_status fk_save_open(fk_save **save, fk_bytes bytes, fk_trust trust, fk_allocator allocator,
                       fk_problem *problem) {
    if (!allocator.resize || (bytes.size && !bytes.data)) return fk_explain(problem, FK_INVALID);
    if (bytes.size == 0 || (uintptr_t)bytes.data % FK_MAX_ALIGN == 0)
        return fk_save_adopt(save, bytes, FK_BORROWED, trust, allocator, problem);
    fk_save_header header;
    fk_status status = fk_save_read_header(bytes, &header, problem);
    if (status != FK_OK) return status;
    void *copy = fk_allocate(allocator, bytes.size, FK_MAX_ALIGN);
    if (!copy) return fk_explain(problem, FK_NO_MEMORY);
    bytes.data = memcpy(copy, bytes.data, bytes.size);
    return fk_save_adopt(save, bytes, FK_ALLOCATED, trust, allocator, problem);
}

void fk_save_free(fk_save *save) {
    if (!save) return;
    const fk_allocator allocator = save->memory.scratch;
    const fk_bytes bytes = save->bytes;
    const fk_holding holding = save->holding;
    (void)fk_workspace_end(&save->memory, FK_OK);
    fk_deallocate(allocator, save, sizeof *save, FK_ALIGNOF(fk_save));
    let_go(bytes, holding, allocator);
}

fk_bytes fk_save_bytes(const fk_save *save) {
    return save->bytes;
}

fk_save_contents fk_save_describe(const fk_save *save) {
    return (fk_save_contents){save->world.registry ? &save->world : NULL,
                              save->containers,
                              save->container_count,
                              save->header_schema,
                              save->header,
                              save->game_version};
}

static fk_status check_outside_world(const fk_component_options *options, fk_problem *problem) {
    const fk_status status = fk_component_check(options, problem);
    if (status != FK_OK || !(fk_ids_in(options) & FK_HAS_LISTS)) return status;
    return fk_fail(problem, FK_INVALID, "\"%s\": a list or a long text needs an entity",
                   options->name);
}

fk_status fk_check_named(const fk_named_container *named, fk_problem *problem) {
    const fk_component_options options = fk_options_of_named(named);
    if (!named->type)
        return fk_fail(problem, FK_INVALID, "\"%s\": it has no type", fk_text_of(named->name).data);
    return check_outside_world(&options, problem);
}

fk_status fk_check_header_schema(const fk_schema *schema, fk_problem *problem) {
    if (schema->size > FK_MAX_SAVE_HEADER)
        return fk_fail(problem, FK_TOO_LARGE, "the header is larger than FK_MAX_SAVE_HEADER");
    return check_outside_world(&(fk_component_options){FK_HEADER_NAME, .schema = schema}, problem);
}
