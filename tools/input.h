// A text file or standard input, read as UTF-8 with `\n` line ends however it was saved.
#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

#include "problem.h"

#include <stdio.h>

typedef struct input {
    FILE *file;
    const char *name; ///< For messages.
    enum { ENCODING_BYTES, ENCODING_UTF16_LE, ENCODING_UTF16_BE } encoding;
    bool after_return;
    size_t position, size;
    unsigned char pending[4]; ///< The rest of a character's UTF-8, last byte first.
    size_t pending_count;
    unsigned char buffer[1 << 14];
} input;

/// `-` is standard input. With `read_twice`, a pipe is first copied to a temporary file.
bool input_open(input *in, const char *path, bool read_twice, problem *why);

bool input_rewind(input *in, problem *why);

/// The next byte, or EOF at the end and after an error.
int input_next(input *in, problem *why);

/// Safe on a zeroed input.
void input_close(input *in);

#endif
