#include "world/pairing.h"

#include "codec/difference.h"
#include "codec/patch.h"
#include "world/layout.h"
#include "world/storage.h"

static void report_problem(fk_report *report, fk_status status, const fk_problem *problem) {
    if (status != FK_MISMATCH) {
        fk_report_fail(report, status);
        return;
    }
    fk_print_escaped(&report->printer, fk_text_of(problem->text));
    fk_report_end_line(report);
}

static fk_status init_converter(fk_pairing *pairing, size_t side, const fk_component_options *last,
                                fk_workspace *memory, fk_problem *problem) {
    fk_named_type from = fk_named_type_of(pairing->sides[side]), to = fk_named_type_of(last);
    from.type = &pairing->types[side];
    to.type = &pairing->type;
    pairing->converts[side] = true;
    return fk_converter_init(&pairing->converters[side], from, to,
                             &(fk_planner){memory, .problem = problem});
}

void fk_pairing_init(fk_pairing *pairing, const fk_component_options *a,
                     const fk_component_options *b, fk_workspace *memory, fk_report *report) {
    const fk_component_options *last = b ? b : a;
    *pairing = (fk_pairing){last->name, {a, b}, .options = fk_codec_options_of(last)};
    for (size_t side = 0; side < 2; side++) {
        const fk_component_options *own = pairing->sides[side] ? pairing->sides[side] : last;
        pairing->types[side] = own->type ? *own->type : fk_cells_type_of(own->schema);
    }
    pairing->type = pairing->types[1];
    const bool lacks_hash = fk_lacks_hash(&pairing->types[0]) || fk_lacks_hash(&pairing->type);
    if (lacks_hash) {
        pairing->type.keying = FK_KEYING_FOR(pairing->type.key.kind);
        pairing->type.compare = NULL;
    }
    fk_codec codec;
    fk_report_fail(report, fk_codec_init(&codec, &pairing->type, &pairing->options, FK_TO_INSPECT));
    if (!a || !b) return;

    pairing->types_differ = !fk_layouts_match(a, b);
    fk_problem problem = {""};
    fk_status status = !a->type == !b->type && !a->schema == !b->schema ? FK_OK : FK_MISMATCH;
    if (status == FK_OK && (pairing->types_differ || lacks_hash))
        status = init_converter(pairing, 0, b, memory, &problem);
    if (status == FK_OK && lacks_hash) status = init_converter(pairing, 1, b, memory, &problem);
    pairing->is_comparable = status == FK_OK;
    if (status != FK_MISMATCH) fk_report_fail(report, status);
    if (!pairing->types_differ || !fk_report_resume(report, fk_report_path(report))) return;
    fk_print_escaped(&report->printer, fk_text_of(pairing->name));
    fk_print(&report->printer, pairing->is_comparable ? ": the types differ"
                                                      : ": the types differ too much to compare");
    fk_report_end_line(report);
}

bool fk_pairing_sees_same_bytes(const fk_pairing *pairing, const void *a, const void *b) {
    if (!a || !b) return a == b;
    const fk_component_options *options = pairing->sides[0];
    if (pairing->types_differ) return false;
    if (!options->type) return !options->schema || memcmp(a, b, options->schema->size) == 0;
    const size_t size = fk_bytes_of_block(options->type, a).size;
    return size == fk_bytes_of_block(options->type, b).size && memcmp(a, b, size) == 0;
}

static void report_structs(fk_pairing *pairing, const fk_part *part, const void *a, const void *b,
                           fk_workspace *memory, fk_report *report) {
    fk_problem problem;
    fk_status status = FK_OK;
    if (pairing->converts[0]) {
        void *converted = fk_workspace_take(memory, part->size, part->align);
        if (!converted) {
            fk_report_fail(report, memory->refusal);
            return;
        }
        status = fk_convert_value(&pairing->converters[0].value, a,
                                  memset(converted, 0, part->size), &problem);
        a = converted;
    }
    if (status != FK_OK)
        report_problem(report, status, &problem);
    else if (!fk_values_same(part, a, b))
        fk_report_change(report, part, a, b);
}

static void report_blocks(fk_pairing *pairing, fk_codec *codec, fk_bytes blocks[2],
                          fk_workspace *memory, fk_report *report) {
    const fk_allocator scratch = fk_workspace_allocator(memory);
    fk_problem problem;
    for (size_t side = 0; side < 2; side++) {
        if (!pairing->converts[side]) continue;
        fk_container converted;
        fk_status status = fk_convert(&pairing->converters[side], blocks[side], &converted, scratch,
                                      scratch, &problem);
        if (status != FK_OK) {
            report_problem(report, memory->refusal ? memory->refusal : status, &problem);
            return;
        }
        blocks[side] = fk_container_bytes(&converted);
    }
    fk_report_blocks(report, codec, blocks[0], blocks[1], memory->scratch);
}

void fk_pairing_report(fk_pairing *pairing, const void *a, const void *b, fk_allocator scratch,
                       fk_report *report) {
    fk_print_escaped(&report->printer, fk_text_of(pairing->name));
    if (!a || !b) fk_report_presence(report, a != NULL);
    if (!a || !b || !pairing->is_comparable) return;
    fk_codec codec;
    if (fk_codec_init(&codec, &pairing->type, &pairing->options, FK_TO_INSPECT) != FK_OK) return;
    fk_workspace memory;
    if (pairing->sides[1]->type) {
        fk_bytes blocks[] = {fk_bytes_of_block(&pairing->types[0], a),
                             fk_bytes_of_block(&pairing->types[1], b)};
        // One save's capacity times the other's entries could be anything.
        fk_workspace_begin(
            &memory, scratch,
            fk_codec_allowance(&codec, (fk_bytes){NULL, blocks[0].size + blocks[1].size}));
        report_blocks(pairing, &codec, blocks, &memory, report);
    } else {
        fk_workspace_begin(&memory, scratch, UINT64_MAX);
        report_structs(pairing, &codec.value, a, b, &memory, report);
    }
    (void)fk_workspace_end(&memory, FK_OK);
}
