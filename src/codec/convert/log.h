// Keeps what a load has changed until the load is known to have succeeded.
#ifndef FK_CODEC_CONVERT_LOG_H
#define FK_CODEC_CONVERT_LOG_H

#include "codec/workspace.h"

#include <firkin/load_report.h>

#define FK_NAME fk_change_set
#define FK_KEY uint64_t
#include <firkin/set.h>

/// A component or a part of one, such as `bag.(key).x`.
typedef struct fk_path {
    const struct fk_path *parent; ///< NULL for a component or a named container.
    const char *name;
    bool is_bracketed;
} fk_path;

/// As snprintf(): returns the length of the whole text.
size_t fk_path_text(const fk_path *path, char *out, size_t out_size);

/// It points into itself, so it cannot be copied.
typedef struct fk_load_log {
    fk_load_reporter reporter;
    struct fk_logged_change *first, **end;
    fk_change_set seen; ///< The hashes of this step's changes.
    fk_workspace memory;
} fk_load_log;

void fk_log_begin(fk_load_log *log, fk_load_reporter reporter, fk_allocator scratch);

/// `log` may be NULL. A lack of memory is kept for fk_log_status().
void fk_log_change(fk_load_log *log, fk_load_change_kind kind, const fk_path *path,
                   const char *was);

static inline fk_status fk_log_status(const fk_load_log *log) {
    return log ? log->memory.refusal : FK_OK;
}

/// Reports the changes if `status` is FK_OK, and returns that.
fk_status fk_log_end(fk_load_log *log, fk_status status);

#endif
