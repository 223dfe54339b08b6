// Adds differences to a report, below the path that it has reached.
#ifndef FK_CODEC_DIFFERENCE_H
#define FK_CODEC_DIFFERENCE_H

#include "codec/report.h"

/// Two values that differ, or one and NULL.
void fk_report_change(fk_report *report, const fk_part *part, const void *a, const void *b);

/// Two blocks, neither of which is the report's own string.
void fk_report_blocks(fk_report *report, fk_codec *codec, fk_bytes a, fk_bytes b,
                      fk_allocator scratch);

#endif
