// Makes a save in two passes, of which the first only measures. Its bytes start as zeros, and get
// nothing but what is in use.
#include "base/errors/problem.h"
#include "save/catalog.h"
#include "codec/convert/container.h"
#include "save/save.h"
#include "world/lists.h"

// Measuring does so little with a block that it would wait for each header.
enum { BLOCKS_AHEAD = 32 };

typedef struct saver {
    const fk_save_contents *contents;
    fk_writer out;
    fk_workspace *memory;
    fk_problem *problem;
    uint64_t *container_offsets;
    uint64_t catalog;
} saver;

// Sets `*offset`. NULL while measuring.
static void *take(saver *s, uint64_t size, size_t align, uint64_t *offset) {
    *offset = s->out.size = fk_align_up(s->out.size, align);
    return s->out.status == FK_OK ? fk_write_space(&s->out, size) : NULL;
}

static bool is_writing(const saver *s) {
    return s->out.start && s->out.status == FK_OK;
}

// For the blocks of one type.
typedef struct copier {
    fk_sizer sizer;
    fk_converter converter; ///< Only while writing.
} copier;

static void prepare(saver *s, copier *c, const fk_component_options *options) {
    c->sizer = (fk_sizer){.type = options->type};
    const fk_planner planner = {s->memory, .problem = s->problem};
    if (is_writing(s))
        s->out.status =
            fk_fail_to_convert(s->problem,
                               fk_converter_init(&c->converter, fk_named_type_of(options),
                                                 fk_named_type_of(options), &planner),
                               options->name);
}

// `source` is the block that the plan is for. FK_INVALID has no problem yet.
FK_INLINE uint64_t write_block(saver *s, copier *c, const fk_header *source,
                               const fk_header *plan) {
    uint64_t offset;
    fk_header *block = take(s, fk_size_by(&c->sizer, plan), fk_block_align(plan), &offset);
    if (!block) return offset;
    *block = *plan;
    if (fk_block_verify_body(c->sizer.type, source) != FK_OK ||
        fk_convert_in_place(&c->converter, source, block, NULL) != FK_OK)
        s->out.status = FK_INVALID;
    return offset;
}

// One of the world's own arrays or entity tables, without its spare room.
static uint32_t write_own(saver *s, const fk_type *type, const char *name, uint32_t offset) {
    const fk_header *source = fk_world_block(s->contents->world, offset);
    copier c;
    prepare(s, &c, &(fk_component_options){.name = name, .type = type});
    const fk_header plan = fk_tightest_plan(type, source);
    return (uint32_t)write_block(s, &c, source, &plan);
}

static void set_element(const saver *s, uint32_t array, size_t index, uint64_t offset) {
    if (is_writing(s))
        fk_words_at((const void *)(s->out.start + array), sizeof(fk_header))[index] =
            (uint32_t)offset;
}

static uint32_t write_pages(saver *s, uint32_t index) {
    const fk_world *world = s->contents->world;
    const uint32_t count = fk_storage_page_end(world, index);
    fk_header plan = fk_header_for(&fk_words_type, 0, count);
    plan.count = count;
    uint64_t pages, offset;
    fk_header *array = take(s, fk_block_size(&fk_words_type, &plan), 8, &pages);
    if (array) *array = plan;
    for (uint32_t i = 0; i < count; i++) {
        const fk_page *source = fk_storage_page(world, index, i);
        if (!source || fk_page_is_empty(source)) continue;
        fk_page *page = take(s, sizeof *page, 8, &offset);
        if (page) fk_copy_page(page, source);
        set_element(s, (uint32_t)pages, i, offset);
    }
    return (uint32_t)pages;
}

// Without the lists that no value names any more.
static uint64_t write_store(saver *s, fk_entity entity) {
    uint64_t offset = 0;
    fk_workspace memory;
    fk_container live, tight;
    fk_workspace_begin(&memory, s->memory->scratch, UINT64_MAX);
    fk_status status = fk_collect_lists(&live, s->contents->world, entity, &memory);
    if (status == FK_OK)
        status = fk_store_copy(&tight, fk_workspace_allocator(&memory), live.block, 0, 0);
    if (status == FK_OK) {
        const fk_bytes block = fk_container_bytes(&tight);
        void *space = take(s, block.size, fk_block_align(block.data), &offset);
        if (space) memcpy(space, block.data, block.size);
    }
    status = fk_workspace_end(&memory, status);
    if (s->out.status == FK_OK) s->out.status = fk_explain(s->problem, status);
    return offset;
}

static fk_storage write_storage(saver *s, uint32_t index) {
    const fk_world *world = s->contents->world;
    const fk_component_options *options = fk_options_of(world, index);
    const fk_storage *source = fk_storage_of(world, index);
    const fk_type cells = fk_cells_type(world, index);
    const uint32_t count = fk_storage_count(world, index);
    fk_storage made = {0};
    if (count == 0) return made;
    made.row_slots = write_own(s, &fk_words_type, options->name, source->row_slots);
    if (source->cells) made.cells = write_own(s, &cells, options->name, source->cells);
    made.pages = write_pages(s, index);
    for (uint32_t row = 0; index && index == world->registry->lists && row < count; row++)
        set_element(s, made.cells, row, write_store(s, fk_storage_entity(world, index, row)));
    if (!options->type || !fk_is_users_storage(world, index)) return made;
    copier c;
    prepare(s, &c, options);
    const uint32_t *offsets = fk_storage_cell(world, index, 0);
    for (uint32_t row = 0; row < count; row++) {
        if (count - row > BLOCKS_AHEAD)
            FK_PREFETCH(fk_world_block(world, offsets[row + BLOCKS_AHEAD]));
        const fk_header *block = fk_world_block(world, offsets[row]);
        set_element(s, made.cells, row, write_block(s, &c, block, block));
    }
    return made;
}

static void write_world(saver *s) {
    const fk_world *world = s->contents->world;
    uint64_t offset;
    fk_roots *roots = take(s, fk_roots_size(world->registry->count), 8, &offset);
    for (size_t i = 0; i < 2; i++) {
        uint32_t entity_table =
            write_own(s, &fk_entity_table_type, "(entities)", world->roots->entity_tables[i]);
        if (roots) roots->entity_tables[i] = entity_table;
    }
    for (uint32_t index = 0; index < world->registry->count; index++) {
        fk_storage storage = write_storage(s, index);
        if (roots) roots->storages[index] = storage;
    }
    if (s->out.size > UINT32_MAX)
        s->out.status = fk_fail(s->problem, FK_TOO_LARGE, "the world takes more than 4 GiB");
}

// The bytes of a view whose component is gone are no stored layout, so an empty block stands in.
static fk_bytes block_to_save(saver *s, const fk_named_container *named) {
    if (!fk_is_gone(named->block.data)) return named->block;
    fk_container empty, gone = {.block = (fk_header *)named->block.data, .type = named->type};
    const fk_status status = fk_container_clone(&empty, fk_workspace_allocator(s->memory), &gone);
    if (status == FK_OK) return fk_container_bytes(&empty);
    s->out.status = fk_explain(s->problem, status);
    return named->block;
}

static void write_catalog(saver *s) {
    const fk_save_contents *contents = s->contents;
    const uint32_t storage_count = contents->world ? contents->world->registry->count : 0;
    s->catalog = s->out.size;
    fk_write_varint(&s->out, storage_count);
    for (uint32_t index = 1; index < storage_count; index++)
        fk_write_description(&s->out, fk_options_of(contents->world, index));
    fk_write_varint(&s->out, contents->container_count);
    for (size_t i = 0; i < contents->container_count; i++) {
        const fk_component_options options = fk_options_of_named(&contents->containers[i]);
        fk_write_description(&s->out, &options);
        fk_write_word(&s->out, s->container_offsets[i], sizeof(uint64_t));
        fk_write_word(&s->out, block_to_save(s, &contents->containers[i]).size, sizeof(uint64_t));
    }
    fk_write_game_header(&s->out, contents->header_schema, contents->header);
}

static fk_status write_all(saver *s, void *bytes, size_t size) {
    s->out = fk_writer_to(bytes, size);
    s->out.size = sizeof(fk_save_header);
    if (s->contents->world) write_world(s);
    for (size_t i = 0; i < s->contents->container_count; i++) {
        const fk_component_options options = fk_options_of_named(&s->contents->containers[i]);
        const fk_header *block = block_to_save(s, &s->contents->containers[i]).data;
        copier c;
        prepare(s, &c, &options);
        s->container_offsets[i] = write_block(s, &c, block, block);
    }
    write_catalog(s);
    if (s->out.status == FK_OK && s->out.size > PTRDIFF_MAX)
        return fk_fail(s->problem, FK_TOO_LARGE, "the save is too large for this build");
    return s->out.status;
}

static fk_status check_header(const fk_save_contents *contents, fk_problem *problem) {
    if (!contents->header_schema != !contents->header)
        return fk_fail(problem, FK_INVALID, "a header and its schema go together");
    if (!contents->header) return FK_OK;
    const fk_status status = fk_check_header_schema(contents->header_schema, problem);
    const fk_field whole = fk_field_of_schema(contents->header_schema);
    if (status != FK_OK || fk_field_is_readable(&whole, contents->header, problem)) return status;
    return fk_fail_within(problem, FK_INVALID, FK_HEADER_NAME);
}

static fk_status check_contents(const fk_save_contents *contents, fk_problem *problem) {
    if (contents->world && fk_find_missing_list(contents->world, problem)) return FK_INVALID;
    if (contents->world && contents->world->is_partial)
        return fk_fail(problem, FK_MISMATCH,
                       "the world is a view that lacks saved components which are not retired");
    if (contents->container_count > FK_MAX_NAMED_CONTAINERS)
        return fk_fail(problem, FK_TOO_LARGE, "a save holds at most %d named containers",
                       FK_MAX_NAMED_CONTAINERS);
    if (contents->container_count && !contents->containers)
        return fk_fail(problem, FK_INVALID, "the array of named containers is NULL");
    for (size_t i = 0; i < contents->container_count; i++) {
        const fk_named_container *named = &contents->containers[i];
        fk_status status = fk_check_named(named, problem);
        if (status != FK_OK) return status;
        if (fk_block_verify_header(named->type, named->block) != FK_OK)
            return fk_fail(problem, FK_INVALID, "\"%s\": its block is not of its type",
                           named->name);
        for (const fk_named_container *earlier = contents->containers; earlier < named; earlier++)
            if (strcmp(earlier->name, named->name) == 0)
                return fk_fail(problem, FK_EXISTS, "\"%s\": two containers have that name",
                               named->name);
    }
    return check_header(contents, problem);
}

// The workspace of each pass ends with it, so that an arena is left with nothing but the save.
static fk_status pass(saver *s, void *bytes, size_t size, fk_allocator allocator) {
    fk_workspace memory;
    fk_workspace_begin(&memory, allocator, UINT64_MAX);
    s->memory = &memory;
    s->container_offsets = fk_workspace_take(
        &memory, s->contents->container_count * sizeof(uint64_t), sizeof(uint64_t));
    fk_status status =
        s->container_offsets ? write_all(s, bytes, size) : fk_explain(s->problem, FK_NO_MEMORY);
    s->memory = NULL;
    return fk_workspace_end(&memory, status);
}

fk_status fk_save_create(fk_save **save, const fk_save_contents *contents, fk_allocator allocator,
                         fk_problem *problem) {
    saver s = {.contents = contents, .problem = problem};
    if (!allocator.resize) return fk_fail(problem, FK_INVALID, "there is no allocator");
    fk_status status = check_contents(contents, problem);
    if (status == FK_OK) status = pass(&s, NULL, 0, allocator);
    if (status != FK_OK) return status;
    const size_t size = (size_t)s.out.size;
    unsigned char *bytes = fk_allocate(allocator, size, FK_MAX_ALIGN);
    if (!bytes) return fk_explain(problem, FK_NO_MEMORY);
    status = pass(&s, memset(bytes, 0, size), size, allocator);
    if (status != FK_OK) {
        fk_deallocate(allocator, bytes, size, FK_MAX_ALIGN);
        return status == FK_INVALID ? fk_save_explain_refusal(contents, problem) : status;
    }
    FK_ASSERT(s.out.size == size, "writing takes as many bytes as measuring");
    const bool has_own_version = contents->game_version || !contents->world;
    fk_save_seal(bytes, FK_SAVE_VERSION,
                 has_own_version ? contents->game_version : contents->world->registry->game_version,
                 size, s.catalog);
    status =
        fk_save_adopt(save, (fk_bytes){bytes, size}, FK_ALLOCATED, FK_TRUST, allocator, problem);
    if (status == FK_OK) (*save)->trust = FK_VERIFY;
    return status;
}
