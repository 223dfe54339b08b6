#include "schema/steps.h"

#include <firkin/assertion.h>

static bool is_left_out(const fk_field *member, unsigned form) {
    return member->is_unsent && !(form & FK_FORM_EXACT);
}

static bool needs_quantizer(const fk_field *field, unsigned form) {
    if (field->enumeration) return !(form & FK_FORM_UNCHECKED);
    return fk_field_is_quantized(field) && !(form & FK_FORM_EXACT);
}

static void describe_word(fk_step *step) {
    const fk_field *field = step->field;
    const unsigned bits = field->kind == FK_DATA_FLOAT ? 8 * field->size : fk_field_bits(field);
    step->least = step->form & FK_FORM_RAW ? field->size : (bits + 7) / 8;
    step->is_signed = field->kind == FK_DATA_SIGNED;
    step->most = field->choices ? field->choices - 1 : fk_low_bits(UINT64_MAX, bits);
    if (field->kind == FK_DATA_ENTITY) step->traits = FK_HAS_ENTITIES;
    if (field->element) step->traits = FK_HAS_LISTS;
    if ((field->choices || bits != 8 * field->size) && !(step->form & FK_FORM_UNCHECKED))
        step->traits = field->kind == FK_DATA_BOOL ? FK_HAS_BOOLS : FK_HAS_LIMITS;
}

static void describe_level(fk_step *step, fk_quantizer *quantizer) {
    const fk_field *field = step->field;
    const bool is_varint = field->quantizing == FK_QUANTIZE_STEP;
    *quantizer = fk_quantizer_of(field);
    step->kind = FK_STEP_LEVEL;
    step->traits = (uint16_t)(FK_HAS_LEVELS | (field->enumeration ? FK_HAS_NAMES : 0) |
                              (is_varint ? FK_HAS_VARINTS : 0));
    step->quantizer = quantizer;
    step->most = quantizer->top;
    step->least = is_varint ? 1 : (fk_level_bits(quantizer) + 7) / 8;
}

static void start_run(fk_step *step) {
    const bool is_plain = fk_step_is_plain(step) && !fk_member_varies(step->field);
    step->run_size = is_plain ? step->size * fk_member_length(step->field) : 0;
    step->run_extent = step->extent;
}

// `quantizer` is written only if the field needs one.
static void describe(fk_step *step, const fk_field *field, unsigned form, fk_quantizer *quantizer) {
    *step = (fk_step){field, .offset = field->offset, .size = field->size, .form = (uint8_t)form};
    if (needs_quantizer(field, form)) {
        describe_level(step, quantizer);
    } else if (field->kind == FK_DATA_STRUCT) {
        step->kind = FK_STEP_STRUCT;
        step->traits = UINT16_MAX;
        for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++)
            step->member_count = (uint16_t)(step->member_count + !is_left_out(m, form));
    } else if (fk_kind_is_word(field->kind)) {
        describe_word(step);
    } else if (field->kind == FK_DATA_TEXT || fk_field_is_view(field)) {
        step->kind = field->kind == FK_DATA_TEXT ? FK_STEP_TEXT : FK_STEP_VIEW;
        step->traits = field->kind == FK_DATA_TEXT ? FK_HAS_TEXT : FK_HAS_VIEWS;
        if (field->kind == FK_DATA_ANY) step->traits |= FK_HAS_IDS;
        step->least = 1;
    } else {
        step->kind = FK_STEP_BYTES;
        step->least = field->size;
    }
    // Also an integer that always fits, since the other side may keep it in a wider member.
    if (form & FK_FORM_ESCAPES && (step->kind == FK_STEP_LEVEL || fk_field_is_integer(field)))
        step->traits |= FK_HAS_ESCAPES;
    start_run(step);
}

const fk_step *fk_compile_alone(const fk_field *field, unsigned form, fk_lone_step *out) {
    describe(&out->step, field, form, &out->quantizer);
    return &out->step;
}

const fk_step *fk_compile_member(const fk_step *whole, const fk_step *previous, fk_lone_step *out) {
    FK_ASSERT(whole->kind == FK_STEP_STRUCT, "only a struct has members");
    const fk_field *end = fk_members_end(whole->field);
    const fk_field *next = previous ? previous->field + 1 : fk_first_member(whole->field);
    while (next < end && is_left_out(next, whole->form)) next++;
    return next < end ? fk_compile_alone(next, whole->form, out) : NULL;
}

// NULL if the room is NULL or full.
static fk_step *append(const fk_field *field, unsigned form, fk_step_room *room, size_t kept_free) {
    const bool quantizes = needs_quantizer(field, form);
    if (!room || (size_t)((char *)room->quantizers - (char *)room->steps) <
                     kept_free + sizeof(fk_step) + (quantizes ? sizeof(fk_quantizer) : 0))
        return NULL;
    room->quantizers -= quantizes;
    describe(room->steps, field, form, room->quantizers);
    return room->steps++;
}

// Returns the run that the next member could join.
static fk_step *join(fk_step *run, fk_step *member) {
    if (!run || !member->run_size || run->offset + run->run_size != member->offset)
        return member->run_size ? member : NULL;
    run->run_size += member->run_size;
    run->run_extent += 1 + member->extent;
    return run;
}

// Sums up a struct's members. It keeps their steps if all fit the room, which may be NULL.
static void compile_members(fk_step *whole, fk_step_room *room) {
    const fk_step_room before = room ? *room : (fk_step_room){NULL, NULL};
    fk_step_room *left = room;
    fk_step *run = NULL;
    uint64_t end = 0;
    whole->traits = 0;
    for (const fk_field *m = fk_first_member(whole->field); m < fk_members_end(whole->field); m++) {
        if (is_left_out(m, whole->form)) continue;
        fk_lone_step spare;
        fk_step *member = append(m, whole->form, left, sizeof(fk_lone_step));
        if (!member) {
            left = NULL;
            member = &spare.step;
            describe(member, m, whole->form, &spare.quantizer);
        }
        if (member->kind == FK_STEP_STRUCT) compile_members(member, left);
        if (left) run = join(run, member);
        whole->traits |= member->traits;
        if (fk_member_varies(m)) whole->traits |= FK_HAS_COUNTS;
        if (m->offset != end) whole->traits |= FK_HAS_GAPS;
        end = fk_member_end(m);
        if (!m->tag_size) whole->least += m->count_size ? 1 : fk_member_length(m) * member->least;
    }
    if (end != whole->size) whole->traits |= FK_HAS_GAPS;
    if (left) whole->extent = (uint32_t)(left->steps - before.steps);
    if (room && !left) *room = before;
    start_run(whole);
}

const fk_step *fk_compile(const fk_field *field, unsigned form, fk_step_room *room) {
    fk_step *step = append(field, form, room, 0);
    FK_ASSERT(step, "there is room for the first step");
    if (step->kind == FK_STEP_STRUCT) compile_members(step, room);
    return step;
}

uint64_t fk_step_count(const fk_field *field) {
    uint64_t count = 1;
    for (uint32_t i = 0; field->kind == FK_DATA_STRUCT && i < field->schema->field_count; i++)
        count += fk_step_count(&field->schema->fields[i]);
    return count;
}
