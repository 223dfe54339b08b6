// Names the differences between two states. Ops come in an order that depends on capacity, so
// "first" is by identity: two peers that hunt one desync get the same line.
#include "codec/difference.h"

#include "codec/any.h"
#include "codec/diff.h"
#include "codec/patch.h"
#include "codec/print.h"
#include "containers/free_slots.h"

#include <inttypes.h>

typedef struct finder {
    const fk_codec *codec;
    const void *key; // The lowest at which entries differ, or NULL.
    union {
        uint32_t index;
        fk_handle handle;
        fk_text text;
    } held; // The key, if it is not in a block.
    fk_report *report;
    size_t path;
    bool has_moves, has_any_op, has_reported;
} finder;

static bool is_about_a_value(const fk_op *op) {
    return op->kind != FK_OP_MOVE && op->kind != FK_OP_FREE_LIST;
}

static bool keep_lowest_key(void *context, const fk_op *op, uint32_t run) {
    (void)run;
    finder *f = context;
    const fk_type *type = f->codec->type;
    const fk_field identity = fk_identity_field(type);
    f->has_any_op = true;
    f->has_moves |= op->kind == FK_OP_MOVE;
    if (!is_about_a_value(op) || (f->key && fk_field_compare(&identity, op->key, f->key) >= 0))
        return true;
    f->key = op->key;
    if (fk_field_is_view(&identity)) f->key = memcpy(&f->held, op->key, sizeof(fk_text));
    if (type->key.size == 0) f->key = memcpy(&f->held, op->key, identity.size);
    return true;
}

static void print_index(fk_printer *printer, uint64_t index) {
    fk_printf(printer, "[%" PRIu64 "]", index);
}

static void print_side(fk_printer *printer, const fk_part *part, const void *value,
                       bool with_type) {
    if (!value || part->field->kind == FK_DATA_NONE) {
        fk_print(printer, value ? "present" : "absent");
        return;
    }
    if (with_type) fk_print_type(printer, part, value);
    fk_print(printer, with_type ? " " : "");
    fk_print_value(printer, part, value);
}

static void report_elements(fk_report *report, const fk_step *step, const void *a, const void *b) {
    fk_report_change(report, &(fk_part){.field = step->field, .step = step}, a, b);
}

static void report_member(fk_report *report, const fk_step *step, const void *a, const void *b) {
    const fk_field *member = step->field;
    size_t in_a = fk_elements_in_use(member, a), in_b = fk_elements_in_use(member, b);
    const size_t path = fk_report_path(report);
    for (size_t i = 0; i < fk_max_size(in_a, in_b); i++) {
        const void *x = i < in_a ? fk_element(member, a, i) : NULL;
        const void *y = i < in_b ? fk_element(member, b, i) : NULL;
        if (x && y && fk_elements_same(step, x, y)) continue;
        if (!fk_report_resume(report, path)) return;
        if (member->length) print_index(&report->printer, i);
        report_elements(report, step, x, y);
    }
    if (in_a != in_b || fk_member_count(member, a) == fk_member_count(member, b)) return;
    if (!fk_report_resume(report, path)) return;
    fk_printf(&report->printer, ".(count): %" PRIu64 " != %" PRIu64, fk_member_count(member, a),
              fk_member_count(member, b));
    fk_report_end_line(report);
}

void fk_report_change(fk_report *report, const fk_part *part, const void *a, const void *b) {
    fk_printer *printer = &report->printer;
    bool are_anys = a && b && part->field->kind == FK_DATA_ANY;
    bool types_differ = are_anys && !fk_any_same_type(*(const fk_any *)a, *(const fk_any *)b);
    if (are_anys && !types_differ && !fk_any_is_string(a)) {
        fk_any_step held;
        report_elements(report, fk_step_of_any(part, a, &held), ((const fk_any *)a)->data,
                        ((const fk_any *)b)->data);
    } else if (a && b && part->step->kind == FK_STEP_STRUCT) {
        const size_t path = fk_report_path(report);
        fk_lone_step spare;
        for (const fk_step *m = NULL; (m = fk_next_member(part->step, m, &spare));) {
            if (fk_members_same(m, a, b)) continue;
            if (!fk_report_resume(report, path)) return;
            if (fk_name_is_shown(m->field->name)) {
                fk_print(printer, ".");
                fk_print_escaped(printer, fk_text_of(m->field->name));
            }
            report_member(report, m, a, b);
        }
    } else {
        fk_print(printer, ": ");
        printer->lists = report->lists[0];
        print_side(printer, part, a, types_differ);
        fk_print(printer, " != ");
        printer->lists = report->lists[1];
        print_side(printer, part, b, types_differ);
        fk_report_end_line(report);
    }
}

static void print_identity(fk_printer *printer, const fk_codec *codec, const void *key,
                           uint32_t ordinal) {
    fk_print(printer, "[");
    fk_print_key(printer, codec, key);
    fk_print(printer, "]");
    if (codec->family == FK_FAMILY_MULTIMAP) print_index(printer, ordinal);
}

// Either word is NULL if its set is too short to have it. Returns whether there is room for more.
static bool report_bits(fk_report *report, const fk_codec *codec, const void *key, const void *a,
                        const void *b) {
    fk_printer *printer = &report->printer;
    const size_t path = fk_report_path(report);
    const uint64_t first = a ? fk_load(a, sizeof first) : 0,
                   second = b ? fk_load(b, sizeof second) : 0;
    if (first == second) {
        print_identity(printer, codec, &(uint32_t){64 * fk_load_index(key)}, 0);
        fk_print(printer, a ? ": absent != past the size" : ": past the size != absent");
        fk_report_end_line(report);
    }
    for (uint64_t rest = first ^ second; rest; rest &= rest - 1) {
        if (!fk_report_resume(report, path)) return false;
        print_identity(printer, codec, &(uint32_t){64 * fk_load_index(key) + fk_lowest_bit(rest)},
                       0);
        fk_print(printer,
                 first >> fk_lowest_bit(rest) & 1 ? ": present != absent" : ": absent != present");
        fk_report_end_line(report);
    }
    return true;
}

static bool report_op(void *context, const fk_op *op, uint32_t run) {
    finder *f = context;
    if (!is_about_a_value(op)) return keep_lowest_key(f, op, run);
    f->has_reported = true;
    if (!fk_report_resume(f->report, f->path)) return false;
    const fk_part *part = &f->codec->value;
    const void *old = op->kind == FK_OP_ADD ? NULL : op->old_value;
    const void *now = op->kind == FK_OP_REMOVE ? NULL : op->new_value;
    if (f->codec->ops->has_bits) return report_bits(f->report, f->codec, op->key, old, now);
    print_identity(&f->report->printer, f->codec, op->key, op->ordinal);
    fk_report_change(f->report, part, old, now);
    return true;
}

static void print_keys(fk_printer *printer, const fk_codec *codec, const void *a, const void *b) {
    fk_print(printer, ": ");
    fk_print_key(printer, codec, a);
    fk_print(printer, " != ");
    fk_print_key(printer, codec, b);
}

// An op tells how to get from one state to the other. This tells what each has under its key.
static void report_entries(fk_report *report, const fk_codec *codec, fk_bytes a, fk_bytes b,
                           const void *key) {
    fk_printer *printer = &report->printer;
    const fk_type *type = codec->type;
    fk_walk x, y;
    bool in_a = fk_block_find(type, a, key, &x), in_b = fk_block_find(type, b, key, &y);
    if (codec->ops->has_bits) {
        (void)report_bits(report, codec, key, in_a ? x.value : NULL, in_b ? y.value : NULL);
        return;
    }
    uint32_t ordinal = 0;
    for (; in_a && in_b && fk_keys_spelled_alike(type, x.key, y.key) &&
           fk_values_same(&codec->value, x.value, y.value);
         ordinal++) {
        in_a = fk_walk_next(&x);
        in_b = fk_walk_next(&y);
    }
    print_identity(printer, codec, key, ordinal);
    if (in_a && in_b && !fk_keys_spelled_alike(type, x.key, y.key)) {
        fk_print(printer, ".(key)");
        print_keys(printer, codec, x.key, y.key);
        fk_report_end_line(report);
    } else {
        fk_report_change(report, &codec->value, in_a ? x.value : NULL, in_b ? y.value : NULL);
    }
}

// The states have the same entries.
static void print_order(fk_printer *printer, const fk_codec *codec, fk_bytes a, fk_bytes b) {
    const fk_type *type = codec->type;
    const fk_field identity = fk_identity_field(type);
    fk_walk x = fk_block_walk(type, a), y = fk_block_walk(type, b);
    for (uint32_t place = 0; fk_walk_next(&x) && fk_walk_next(&y); place++) {
        fk_handle next[2] = {{0}, {0}};
        if (codec->ops->has_generations) {
            next[0] = fk_slots_of(type, a.data).by_place[place];
            next[1] = fk_slots_of(type, b.data).by_place[place];
        }
        bool is_same_entry = fk_field_same(&identity, x.key, y.key);
        if (is_same_entry && next[0].bits == next[1].bits) continue;
        fk_print(printer, is_same_entry ? ".(next handle)" : ".(order)");
        print_index(printer, place);
        print_keys(printer, codec, is_same_entry ? &next[0] : x.key,
                   is_same_entry ? &next[1] : y.key);
        return;
    }
}

// The slot that is reused after `turn` others.
static void print_free_slot(fk_printer *printer, const fk_codec *codec, const fk_header *block,
                            uint32_t turn) {
    uint32_t count = fk_free_slot_count(block);
    if (turn >= count) {
        fk_print(printer, "absent");
        return;
    }
    fk_handle next = fk_free_slot_at(codec->type, block, count - 1 - turn);
    fk_print_key(printer, codec, &next);
}

static void print_free_lists(fk_printer *printer, const fk_codec *codec, const fk_header *a,
                             const fk_header *b) {
    uint32_t in_a = fk_free_slot_count(a), in_b = fk_free_slot_count(b), turn = 0;
    while (turn < in_a && turn < in_b &&
           fk_free_slot_at(codec->type, a, in_a - 1 - turn).bits ==
               fk_free_slot_at(codec->type, b, in_b - 1 - turn).bits)
        turn++;
    fk_print(printer, ".(free list)");
    print_index(printer, turn);
    fk_print(printer, ": ");
    print_free_slot(printer, codec, a, turn);
    fk_print(printer, " != ");
    print_free_slot(printer, codec, b, turn);
}

void fk_report_blocks(fk_report *report, fk_codec *codec, fk_bytes a, fk_bytes b,
                      fk_allocator scratch) {
    fk_printer *printer = &report->printer;
    finder f = {.codec = codec, .report = report, .path = fk_report_path(report)};
    fk_status status =
        fk_find_ops(codec, a, b, scratch, report->lists_all ? report_op : keep_lowest_key, &f);
    fk_report_fail(report, status);
    if (!f.has_any_op || f.has_reported || !fk_report_resume(report, f.path)) return;
    if (f.key) {
        report_entries(report, codec, a, b, f.key);
        return;
    }
    if (f.has_moves)
        print_order(printer, codec, a, b);
    else
        print_free_lists(printer, codec, a.data, b.data);
    fk_report_end_line(report);
}

static fk_status report_states(fk_report report, const fk_type *type, fk_bytes a, fk_bytes b,
                               fk_allocator scratch, const char *name,
                               const fk_codec_options *options) {
    fk_codec codec;
    fk_status status = fk_codec_begin(&codec, type, options, FK_TO_INSPECT);
    if (status != FK_OK) return status;
    // Growing the string would move what is being printed.
    const void *own = report.printer.out ? fk_block_of(&report.printer.out->base) : NULL;
    if (a.data == own || b.data == own) return FK_INVALID;
    fk_print_escaped(&report.printer, fk_text_of(name));
    fk_report_blocks(&report, &codec, a, b, scratch);
    return fk_report_finish(&report);
}

fk_status fk_first_difference(const fk_type *type, fk_bytes a, fk_bytes b, fk_allocator scratch,
                              const char *name, fk_string *out, const fk_codec_options *options) {
    return report_states(fk_report_to(out, false), type, a, b, scratch, name, options);
}

fk_status fk_print_differences(const fk_type *type, fk_bytes a, fk_bytes b, fk_allocator scratch,
                               const char *name, fk_string *out, const fk_codec_options *options) {
    return report_states(fk_report_to(out, true), type, a, b, scratch, name, options);
}
