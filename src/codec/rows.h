// Many values of one fixed size, a field at a time: the schema is read once for all of them, and
// the inner loops are plain copies. The bytes are those of value.h.
#ifndef FK_CODEC_ROWS_H
#define FK_CODEC_ROWS_H

#include "codec/bytes.h"
#include "codec/format.h"

#define FK_MOST_ROWS 64

/// Where the values are in memory.
typedef struct fk_rows {
    unsigned char *at[FK_MOST_ROWS];
    size_t count;
} fk_rows;

void fk_write_rows(fk_writer *out, const fk_part *part, const fk_rows *rows);
void fk_read_rows(fk_reader *in, const fk_part *part, const fk_rows *rows);

#endif
