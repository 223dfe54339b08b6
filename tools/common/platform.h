// What the command needs of the system beyond C. All text here is UTF-8, on Windows too.
#ifndef TOOLS_COMMON_PLATFORM_H
#define TOOLS_COMMON_PLATFORM_H

#include <stdbool.h>
#include <stdio.h>

/// Readies the standard streams, and returns the arguments, or NULL if there is no memory for them.
char **platform_start(char **argv);

/// These fail as fopen() does. The temporary file has no name, or loses it when it is closed.
FILE *platform_open_to_read(const char *path);
FILE *platform_open_temporary(void);

/// Converts `size` bytes of little-endian UTF-16, which it may read as 16-bit units. `utf8` has
/// room for half as many again. Returns the size written, or 0 if the text is not valid.
size_t platform_decode_utf16(const void *utf16, size_t size, char *utf8);

#endif
