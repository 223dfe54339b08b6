#include "codec/convert/log.h"

#include "schema/field.h"

#include <stdio.h>
#include <string.h>

typedef struct fk_logged_change {
    struct fk_logged_change *next;
    fk_load_change change;
    char texts[];
} logged_change;

const char *fk_load_change_text(fk_load_change_kind kind) {
    static const char *const texts[] = {"defaulted", "converted", "renamed", "retired", "migrated"};
    const size_t index = (size_t)kind - FK_LOAD_DEFAULTED;
    return index < sizeof texts / sizeof *texts ? texts[index] : "unknown";
}

size_t fk_path_text(const fk_path *path, char *out, size_t out_size) {
    const size_t size = path->parent ? fk_path_text(path->parent, out, out_size) : 0;
    const bool has_room = size < out_size;
    return size + (size_t)snprintf(has_room ? out + size : NULL, has_room ? out_size - size : 0,
                                   path->is_bracketed ? "%s(%s)" : "%s%s", path->parent ? "." : "",
                                   path->name);
}

void fk_log_begin(fk_load_log *log, fk_load_reporter reporter, fk_allocator scratch) {
    log->reporter = reporter;
    log->first = NULL;
    log->end = &log->first;
    log->seen = (fk_change_set){0};
    fk_workspace_begin(&log->memory, scratch, UINT64_MAX);
}

// An enum that many fields have is planned for each.
static bool is_new(fk_load_log *log, const fk_load_change *change) {
    if (!log->seen.base.block &&
        fk_change_set_init(&log->seen, fk_workspace_allocator(&log->memory), 0) != FK_OK)
        return false;
    if (change->kind == FK_LOAD_MIGRATED) fk_change_set_clear(&log->seen);
    const uint64_t hash = fk_hash_name(change->was, fk_hash_name(change->path, change->kind));
    return fk_change_set_add(&log->seen, hash) == FK_OK;
}

void fk_log_change(fk_load_log *log, fk_load_change_kind kind, const fk_path *path,
                   const char *was) {
    if (!log || !log->reporter.report) return;
    const size_t path_size = fk_path_text(path, NULL, 0) + 1, was_size = strlen(was) + 1;
    logged_change *added = fk_workspace_take(&log->memory, sizeof *added + path_size + was_size,
                                             FK_ALIGNOF(logged_change));
    if (!added) return;
    (void)fk_path_text(path, added->texts, path_size);
    added->next = NULL;
    added->change =
        (fk_load_change){kind, added->texts, memcpy(added->texts + path_size, was, was_size)};
    if (!is_new(log, &added->change)) return;
    *log->end = added;
    log->end = &added->next;
}

fk_status fk_log_end(fk_load_log *log, fk_status status) {
    for (const logged_change *at = log->first; at && status == FK_OK; at = at->next)
        log->reporter.report(log->reporter.context, &at->change);
    return fk_workspace_end(&log->memory, status);
}
