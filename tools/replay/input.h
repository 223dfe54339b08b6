// A text file or standard input, read as UTF-8 with `\n` line ends however it was saved.
#ifndef TOOLS_REPLAY_INPUT_H
#define TOOLS_REPLAY_INPUT_H

#include "common/problem.h"

#include <stdio.h>

#define INPUT_CHUNK 8192

typedef struct input {
    FILE *file;
    const char *name; ///< For messages.
    enum { ENCODING_BYTES, ENCODING_UTF16_LE, ENCODING_UTF16_BE } encoding;
    bool after_return;
    size_t raw_size, position, size;
    _Alignas(2) unsigned char raw[INPUT_CHUNK + 2]; ///< As in the file, in whole characters.
    char text[(INPUT_CHUNK + 2) / 2 * 3];
} input;

/// `-` is standard input. With `read_twice`, a pipe is first copied to a temporary file.
bool input_open(input *in, const char *path, bool read_twice, problem *why);

bool input_rewind(input *in, problem *why);

/// The next byte, or EOF at the end and after an error, such as input that is not text.
int input_next(input *in, problem *why);

/// Safe on a zeroed input.
void input_close(input *in);

#endif
