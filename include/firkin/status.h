/// @file
/// The result of anything that can fail. A call that fails leaves its object as it was.
#ifndef FK_STATUS_H
#define FK_STATUS_H

#include <firkin/detail/compiler.h>

FK_BEGIN_C

typedef enum fk_status {
    FK_OK = 0,
    FK_NO_MEMORY, ///< The allocator refused.
    FK_FULL,      ///< There is no room, and the container or buffer may not grow.
    FK_EXISTS,    ///< The key is already there.
    FK_NOT_FOUND, ///< The key or entry is not there.
    FK_INVALID,   ///< The arguments make no sense for this call.
    FK_CORRUPT,   ///< The bytes are damaged.
    FK_MISMATCH,  ///< The bytes are of another type or version.
    FK_TOO_LARGE, ///< A size or a value is past its limit.
    FK_IO         ///< A file could not be read or written.
} fk_status;

/// A short lower-case phrase for `status`. The text lasts forever.
FK_API const char *fk_status_text(fk_status status);

/// Where a call can say more than its status: a sentence for a person, with no full stop. It is
/// written only on failure, and a pointer to one may be NULL.
typedef struct fk_problem {
    char text[4096];
} fk_problem;

FK_END_C

#endif
