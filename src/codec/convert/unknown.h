// What a save holds and the program has no place for. Unless it is retired, a load names it all.
#ifndef FK_CODEC_CONVERT_UNKNOWN_H
#define FK_CODEC_CONVERT_UNKNOWN_H

#include "codec/convert/log.h"

typedef struct fk_unknown {
    const char *retired;
    fk_load_log *log; ///< Gets what is retired, and every other change. It may be NULL.
    size_t listed, left_out;
    size_t size;
    char list[sizeof(fk_problem) - 128]; ///< The rest is for the words around it.
} fk_unknown;

/// Whether a list with commas has that very path. The list may be NULL.
bool fk_list_has(const char *list, const fk_path *path);

/// Whether the path is retired, by its name or by "*".
bool fk_is_retired(const char *retired, const fk_path *path);

/// Adds it, unless it is retired.
void fk_unknown_add(fk_unknown *unknown, const fk_path *path);

/// FK_MISMATCH if anything was added.
fk_status fk_unknown_refuse(const fk_unknown *unknown, fk_problem *problem);

#endif
