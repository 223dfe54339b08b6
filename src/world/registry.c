// The types of component that a world knows.
#include "base/errors/problem.h"
#include "codec/format.h"
#include "world/family.h"
#include "world/layout.h"
#include "world/lists.h"

FK_STATIC_ASSERT(sizeof(fk_registration) + sizeof(uint64_t) <= 128, "see fk_registry_size()");
FK_STATIC_ASSERT(sizeof(fk_registry) <= 64, "see fk_registry_size()");

static bool is_overaligned_list(const fk_field *field) {
    return field->element && fk_field_align(field->element) > FK_MAX_LIST_ALIGN;
}

static fk_status check_schema(const fk_schema *schema, fk_problem *problem) {
    fk_schema_problem found;
    if (!schema) return fk_fail(problem, FK_INVALID, "one of its schemas is NULL");
    fk_status status = fk_schema_check(schema, &found);
    if (status != FK_OK)
        return fk_fail(problem, status, "%s%s%s: %s", fk_text_of(found.schema).data,
                       found.field ? "." : "", fk_text_of(found.field).data, found.reason);
    fk_field whole = fk_field_of_schema(schema);
    if (schema->size > FK_MAX_VALUE_SIZE)
        return fk_fail(problem, FK_TOO_LARGE, "%s is larger than FK_MAX_VALUE_SIZE",
                       fk_text_of(schema->name).data);
    if (fk_field_align(&whole) > FK_MAX_ALIGN)
        return fk_fail(problem, FK_TOO_LARGE, "%s is aligned to more than FK_MAX_ALIGN",
                       fk_text_of(schema->name).data);
    if (fk_find_field(&whole, is_overaligned_list))
        return fk_fail(problem, FK_TOO_LARGE, "%s has a list that is aligned to more than %d",
                       fk_text_of(schema->name).data, FK_MAX_LIST_ALIGN);
    return FK_OK;
}

// A member that is not listed may be a pointer, and a save would lose it.
static fk_status check_coverage(const fk_schema *schema, fk_problem *problem) {
    fk_schema_gap gap;
    if (!schema || fk_schema_gaps(schema, &gap, 1) == 0) return FK_OK;
    return fk_fail(problem, FK_INVALID,
                   "the schema of %s does not list the member at offset %u, and a pointer cannot "
                   "be listed",
                   fk_text_of(gap.schema->name).data, (unsigned)gap.offset);
}

static fk_status check_part(const fk_field *part, const char *macro, fk_problem *problem) {
    if (fk_field_is_pointer(part)) return fk_fail(problem, FK_INVALID, "it holds pointers");
    if (part->kind == FK_DATA_OPAQUE) return fk_fail(problem, FK_INVALID, "it needs %s", macro);
    if (part->kind == FK_DATA_STRUCT) return check_schema(part->schema, problem);
    if (!part->enumeration && !part->element) return FK_OK;
    fk_field member = *part;
    member.offset = 0;
    return check_schema(&(fk_schema){"an entry", part->size, .fields = &member, .field_count = 1},
                        problem);
}

static fk_status check_container(const fk_component_options *options, fk_problem *problem) {
    const fk_type *type = options->type;
    fk_status status = check_part(&type->key, "FK_KEY_SCHEMA", problem);
    if (status == FK_OK) status = check_part(fk_users_value(type), "FK_VALUE_SCHEMA", problem);
    if (status == FK_OK && fk_ops_of(type)->takes_row)
        status = check_schema(type->value.schema, problem);
    if (options->schema_count > FK_MAX_LISTED_SCHEMAS)
        return fk_fail(problem, FK_TOO_LARGE, "it lists more than %d schemas",
                       FK_MAX_LISTED_SCHEMAS);
    if (options->schema_count && !fk_type_holds_any(type))
        return fk_fail(problem, FK_INVALID, "only an any map has a list of schemas");
    for (size_t i = 0; i < options->schema_count && status == FK_OK; i++)
        status = check_schema(options->schemas ? options->schemas[i] : NULL, problem);
    if (status != FK_OK) return status;
    if (!fk_type_fits_its_schemas(type))
        return fk_fail(problem, FK_INVALID, "it names the schema of another struct");
    if (fk_first_list(&type->key))
        return fk_fail(problem, FK_INVALID, "a key cannot have a list or a long text");
    return FK_OK;
}

fk_status fk_check_types(const fk_component_options *options, fk_problem *problem) {
    if (!options->name || !options->name[0]) return fk_fail(problem, FK_INVALID, "it has no name");
    if (options->schema && options->type)
        return fk_fail(problem, FK_INVALID, "it has both a schema and a type");
    if (options->type) return check_container(options, problem);
    if (options->schema_count) return fk_fail(problem, FK_INVALID, "it has schemas but no type");
    return options->schema ? check_schema(options->schema, problem) : FK_OK;
}

static fk_status check_sending(const fk_component_options *options, fk_problem *problem) {
    const fk_codec_options sending = fk_sending_options_of(options);
    fk_codec codec;
    if ((unsigned)options->send > FK_SEND_TEAM)
        return fk_fail(problem, FK_INVALID, "its `send` is no fk_send");
    if (options->type ? fk_codec_begin(&codec, options->type, &sending, FK_TO_SEND) != FK_OK
                      : options->mode != FK_MODE_FIELD)
        return fk_fail(problem, FK_INVALID, "raw mode is only for a container of plain numbers");
    if (!options->type || options->send == FK_SEND_NOBODY) return FK_OK;
    const fk_field *unsent = fk_first_unsent(&options->type->key);
    if (unsent)
        return fk_fail(problem, FK_INVALID, "its key's field %s is unsent, but keys are sent whole",
                       unsent->name);
    if (fk_codec_examine(&codec) != FK_OK)
        return fk_fail(problem, FK_INVALID, "it is sent, but nothing of its entries is");
    return FK_OK;
}

fk_status fk_component_check(const fk_component_options *options, fk_problem *problem) {
    const fk_type *type = options->type;
    fk_status status = fk_check_types(options, problem);
    if (status == FK_OK && strcmp(options->name, FK_LISTS_NAME) == 0)
        status = fk_fail(problem, FK_INVALID, "that name is reserved");
    if (status == FK_OK && type && type->value.element && type->value.element->schema)
        status = check_coverage(type->value.element->schema, problem);
    if (status == FK_OK)
        status = check_coverage(type ? type->key.schema : options->schema, problem);
    if (status == FK_OK && type) status = check_coverage(type->value.schema, problem);
    for (size_t i = 0; i < options->schema_count && status == FK_OK; i++)
        status = check_coverage(options->schemas[i], problem);
    if (status == FK_OK) status = check_sending(options, problem);
    if (status == FK_OK) return FK_OK;
    return fk_fail_within(problem, status, "\"%s\": ", fk_text_of(options->name).data);
}

static bool is_entity(const fk_field *field) {
    return field->kind == FK_DATA_ENTITY || field->kind == FK_DATA_ANY;
}

static unsigned ids_in_field(fk_field field) {
    return (fk_find_field(&field, is_entity) ? FK_HAS_ENTITIES : 0U) |
           (fk_first_list(&field) ? FK_HAS_LISTS : 0U);
}

unsigned fk_ids_in(const fk_component_options *options) {
    unsigned ids = options->schema ? ids_in_field(fk_field_of_schema(options->schema)) : 0;
    if (options->type) ids = ids_in_field(options->type->key) | ids_in_field(options->type->value);
    for (size_t i = 0; i < options->schema_count; i++)
        ids |= ids_in_field(fk_field_of_schema(options->schemas[i]));
    return ids;
}

static void append(fk_registry *registry, const fk_component_options *options) {
    fk_field cell = {.kind = FK_DATA_UNSIGNED, .size = options->type ? sizeof(uint32_t) : 0};
    if (options->schema) cell = fk_field_of_schema(options->schema);
    FK_ASSERT(registry->count < registry->room, "the registry has room");
    const uint32_t index = registry->count++, align = (uint32_t)fk_field_align(&cell);
    registry->entries[index] = (fk_registration){*options,
                                                 cell.size,
                                                 (uint16_t)align,
                                                 (uint16_t)fk_max_size(align, sizeof(fk_header)),
                                                 .ids = (uint16_t)fk_ids_in(options),
                                                 .name_hash = fk_hash_name(options->name, 0)};
    if (options->schema && index != FK_FAMILIES)
        fk_registry_keys(registry)[index] = fk_struct_key(options->schema, cell.size, align) |
                                            (options->is_tracked ? FK_TRACKED_KEY : 0);
}

void fk_registry_init(fk_registry *registry, uint32_t room) {
    *registry = (fk_registry){.room = room};
    memset(fk_registry_keys(registry), 0, room * sizeof(uint64_t));
    append(registry, &(fk_component_options){.name = "(family)", .schema = &fk_family_schema});
}

static uint32_t find(const fk_registry *registry, const char *name) {
    for (uint32_t index = 1; name && index < registry->count; index++)
        if (strcmp(registry->entries[index].options.name, name) == 0) return index;
    return 0;
}

fk_status fk_registry_add(fk_registry *registry, const fk_component_options *options) {
    if (find(registry, options->name)) return FK_EXISTS;
    if (registry->count == registry->room) return FK_TOO_LARGE;
    append(registry, options);
    return FK_OK;
}

static void sign_newest(fk_world *world) {
    fk_registration *newest = &world->registry->entries[world->registry->count - 1];
    world->preamble->signature = newest->signature =
        fk_hash_layout(&newest->options, newest[-1].signature);
}

fk_status fk_world_add_component(fk_world *world, const fk_component_options *options,
                                 fk_problem *problem) {
    fk_registry *registry = world->registry;
    const uint32_t index = registry->count;
    const bool adds_lists = !registry->lists && fk_ids_in(options) & FK_HAS_LISTS;
    fk_status status = adds_lists && index + 1 == registry->room
                           ? FK_TOO_LARGE
                           : fk_registry_add(registry, options);
    if (status == FK_EXISTS) return fk_fail(problem, status, "another component has that name");
    if (status != FK_OK)
        return fk_fail(problem, status, "the world's max_components is %lu",
                       (unsigned long)registry->room - 1);
    if (options->is_singleton)
        status = fk_world_add(world, fk_singleton(), (fk_component){index}, NULL);
    const char *lack = "the singleton cannot be given its default";
    if (status == FK_OK && options->is_tracked) {
        status = fk_world_begin_marks(world);
        lack = "there is no room to track it";
    }
    if (status == FK_OK) {
        sign_newest(world);
        if (!adds_lists) return FK_OK;
        registry->lists = registry->count;
        append(registry, &(fk_component_options){.name = FK_LISTS_NAME, .type = fk_store_type()});
        sign_newest(world);
        return FK_OK;
    }
    (void)fk_storage_remove(world, index, fk_singleton());
    fk_storage_trim(world, index);
    fk_registry_keys(registry)[--registry->count] = 0;
    return fk_fail(problem, status, "%s: %s", lack,
                   status == FK_FULL ? "the world is full" : fk_status_text(status));
}

fk_status(fk_world_register)(fk_world *world, const fk_component_options *options,
                             fk_component *component) {
    if (!world->is_writable) {
        world->problem = "a past tick or a view of a save takes no new component";
        return FK_INVALID;
    }
    const uint32_t index = world->registry->count;
    fk_problem problem = {""};
    fk_status status = fk_component_check(options, &problem);
    if (status == FK_OK && (status = fk_world_add_component(world, options, &problem)) != FK_OK)
        (void)fk_fail_within(&problem, status, "\"%s\": ", options->name);
    problem.text[FK_PROBLEM_ROOM - 1] = 0;
    if (status == FK_OK)
        *component = (fk_component){index};
    else
        world->problem = memcpy(fk_problem_of(world), problem.text, FK_PROBLEM_ROOM);
    return status;
}

fk_status fk_world_register_checked(fk_world *world, const fk_component_options *options,
                                    fk_component *component, fk_alarm alarm) {
    const fk_status status = (fk_world_register)(world, options, component);
    if (status == FK_OK && options->is_tracked) world->alarm = alarm;
    return status;
}

const char *fk_world_problem(const fk_world *world) {
    return world->problem;
}

fk_component fk_world_find(const fk_world *world, const char *name) {
    return (fk_component){find(world->registry, name)};
}

uint32_t fk_namesake(const fk_world *other, const fk_world *world, uint32_t index) {
    const char *name = fk_options_of(world, index)->name;
    bool is_in_step =
        index < other->registry->count && strcmp(fk_options_of(other, index)->name, name) == 0;
    return is_in_step ? index : find(other->registry, name);
}

const fk_component_options *fk_world_describe(const fk_world *world, fk_component component) {
    return fk_is_registered(world, component) ? fk_options_of(world, component.index) : NULL;
}
