// Lines that each have a path to a difference, and what the two states have there. A path is
// printed on the way down, and is taken back if nothing below it differs.
#ifndef FK_CODEC_REPORT_H
#define FK_CODEC_REPORT_H

#include "codec/print.h"

typedef struct fk_report {
    fk_printer printer;
    bool lists_all;            ///< Otherwise it ends with its first line, which has no newline.
    bool has_ended;            ///< The latest line is whole.
    size_t line;               ///< Where that starts.
    size_t count;              ///< Of whole lines.
    const fk_header *lists[2]; ///< Each side's, as in a printer.
} fk_report;

fk_report fk_report_to(fk_string *out, bool lists_all);

/// FK_NOT_FOUND if it has no line.
fk_status fk_report_finish(fk_report *report);

/// The length of the path so far.
size_t fk_report_path(const fk_report *report);

static inline bool fk_report_wants_more(const fk_report *report) {
    return report->printer.status == FK_OK && (report->lists_all || report->count == 0);
}

/// Goes on from that much of the latest path. False if no more lines are wanted.
bool fk_report_resume(fk_report *report, size_t path);

void fk_report_end_line(fk_report *report);

/// Ends the line for something that only one of the states has.
void fk_report_presence(fk_report *report, bool is_in_first);

/// Keeps the first status that is not FK_OK.
void fk_report_fail(fk_report *report, fk_status status);

#endif
