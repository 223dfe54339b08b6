// What the transports need of the operating system besides sockets.
#ifndef FK_ADAPTERS_OS_SYSTEM_H
#define FK_ADAPTERS_OS_SYSTEM_H

#include <firkin/memory.h>

#include <string.h>

/// In seconds, on a clock that never goes back.
double fk_now(void);

/// Up to 256 bytes that are fit for keys.
bool fk_random_bytes(void *out, size_t size);

/// Makes a file that only its owner can read, whole or not at all. FK_EXISTS if it is there.
fk_status fk_create_private_file(const char *path, fk_bytes bytes, fk_problem *problem);

#endif
