// Copies a named container or the game's header out of a save, converting what has changed.
#include "base/errors/problem.h"
#include "codec/convert/container.h"
#include "save/save.h"

fk_status fk_save_load_container(fk_container *out, const fk_save *save,
                                 const fk_named_container *wanted, fk_allocator allocator,
                                 fk_allocator scratch, fk_problem *problem) {
    const fk_named_container *found = NULL;
    fk_status status = allocator.resize && scratch.resize
                           ? fk_save_find_container(save, wanted, &found, problem)
                           : fk_explain(problem, FK_INVALID);
    if (!found) return status;
    const fk_component_options from = fk_options_of_named(found), to = fk_options_of_named(wanted);
    fk_workspace memory;
    fk_load_log log;
    fk_converter converter;
    fk_unknown unknown = {wanted->retired, .log = &log};
    const fk_planner planner = {&memory, problem, .unknown = &unknown};
    fk_workspace_begin(&memory, scratch, UINT64_MAX);
    fk_log_begin(&log, wanted->reporter, fk_workspace_allocator(&memory));
    if (strcmp(from.name, to.name) != 0)
        fk_log_change(&log, FK_LOAD_RENAMED, &(fk_path){.name = to.name}, from.name);
    status = fk_fail_to_convert(
        problem,
        fk_converter_init(&converter, fk_named_type_of(&from), fk_named_type_of(&to), &planner),
        to.name);
    if (status == FK_OK) {
        fk_drop_unlisted(&converter, found->block, to.name, &planner);
        status = fk_unknown_refuse(&unknown, problem);
    }
    if (status == FK_OK) status = fk_explain(problem, fk_log_status(&log));
    if (status == FK_OK)
        status = fk_fail_to_convert(
            problem, fk_convert(&converter, found->block, out, allocator, scratch, problem),
            to.name);
    return fk_workspace_end(&memory, fk_log_end(&log, status));
}

fk_status fk_save_load_header(const fk_save *save, const fk_schema *schema, void *header,
                              fk_allocator scratch, fk_problem *problem) {
    fk_status status = schema && header && scratch.resize ? fk_check_header_schema(schema, problem)
                                                          : fk_explain(problem, FK_INVALID);
    if (status != FK_OK) return status;
    if (!save->header) return fk_fail(problem, FK_NOT_FOUND, "the save has no header");
    const fk_field from = fk_field_of_schema(save->header_schema), to = fk_field_of_schema(schema);
    fk_workspace memory;
    fk_conversion conversion;
    fk_unknown unknown = {.retired = "*"};
    fk_workspace_begin(&memory, scratch, UINT64_MAX);
    void *made = fk_workspace_take(&memory, to.size, fk_field_align(&to));
    status = made ? fk_conversion_init(&conversion, &from, &to, &(fk_path){.name = FK_HEADER_NAME},
                                       &(fk_planner){&memory, problem, .unknown = &unknown})
                  : FK_NO_MEMORY;
    if (status == FK_OK)
        status = fk_convert_value(&conversion, save->header, memset(made, 0, to.size), problem);
    if (status == FK_OK) memcpy(header, made, to.size);
    return fk_workspace_end(&memory, fk_fail_to_convert(problem, status, FK_HEADER_NAME));
}
