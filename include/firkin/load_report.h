/// @file
/// What a load did to make an older save fit today's types.
#ifndef FK_LOAD_REPORT_H
#define FK_LOAD_REPORT_H

#include <firkin/status.h>

FK_BEGIN_C

typedef enum fk_load_change_kind {
    FK_LOAD_DEFAULTED = 1, ///< The save lacks it.
    FK_LOAD_CONVERTED,     ///< Its type, its length or the numbers of its enumerators have changed.
    FK_LOAD_RENAMED,       ///< It was found by an alias.
    FK_LOAD_RETIRED,       ///< It was dropped.
    FK_LOAD_MIGRATED       ///< A migration ran. The path is like "(version 3)".
} fk_load_change_kind;

/// The texts last until the reporter returns.
typedef struct fk_load_change {
    fk_load_change_kind kind;
    const char *path; ///< A component, a field or an enumerator, such as "stats.mana".
    const char *was;  ///< Its saved name if it was renamed, its saved type if converted, or "".
} fk_load_change;

/// Is told each change once a load has succeeded. A zeroed one is told nothing.
typedef struct fk_load_reporter {
    void (*report)(void *context, const fk_load_change *change);
    void *context;
} fk_load_reporter;

/// Such as "renamed". The text lasts forever.
FK_API const char *fk_load_change_text(fk_load_change_kind kind);

FK_END_C

#endif
