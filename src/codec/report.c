#include "codec/report.h"

size_t fk_report_path(const fk_report *report) {
    return report->printer.out ? fk_string_count(report->printer.out) - report->line : 0;
}

bool fk_report_resume(fk_report *report, size_t path) {
    fk_printer *printer = &report->printer;
    if (!fk_report_wants_more(report)) return false;
    size_t end = fk_string_count(printer->out);
    FK_ASSERT(report->line + path <= end, "the path is part of the latest line");
    if (!report->has_ended) {
        fk_string_truncate(printer->out, report->line + path);
        return true;
    }
    printer->status = fk_string_append(
        printer->out, fk_text_slice(fk_string_text(printer->out), report->line, path));
    report->line = end;
    report->has_ended = false;
    return printer->status == FK_OK;
}

void fk_report_end_line(fk_report *report) {
    if (report->lists_all) fk_print(&report->printer, "\n");
    report->has_ended = true;
    report->count++;
}

void fk_report_presence(fk_report *report, bool is_in_first) {
    fk_print(&report->printer, is_in_first ? ": present != absent" : ": absent != present");
    fk_report_end_line(report);
}

void fk_report_fail(fk_report *report, fk_status status) {
    if (status == FK_NOT_FOUND) status = FK_INVALID; // From a report, that means no difference.
    if (report->printer.status == FK_OK) report->printer.status = status;
}

fk_report fk_report_to(fk_string *out, bool lists_all) {
    fk_printer printer = fk_printer_to(out, true);
    return (fk_report){printer, lists_all, .line = printer.start};
}

fk_status fk_report_finish(fk_report *report) {
    if (!report->has_ended) (void)fk_report_resume(report, 0);
    if (report->printer.status == FK_OK && report->count == 0) return FK_NOT_FOUND;
    return fk_printer_finish(&report->printer);
}
