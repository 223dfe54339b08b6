#include "codec/value.h"

#include "codec/any.h"
#include "codec/rows.h"
#include "codec/word.h"

// In the form that has escapes, a number that does not fit is this byte, a 1 and its exact value.
// One that fits is written as ever, but after this byte and a 0 if it starts with this byte.
#define ESCAPE 0xA7

void fk_write_text(fk_writer *out, fk_text text) {
    fk_write_varint(out, text.size);
    fk_write_bytes(out, text.data, text.size);
}

fk_text fk_read_text(fk_reader *in) {
    size_t size = (size_t)fk_read_varint(in, FK_MAX_BYTE_CAPACITY);
    const unsigned char *bytes = fk_read_bytes(in, size);
    return bytes ? (fk_text){(const char *)bytes, size} : fk_text_of(NULL);
}

uint32_t fk_write_count(fk_writer *out, const fk_field *member, const void *whole) {
    const uint32_t count = fk_elements_in_use(member, whole);
    if (!member->count_size) return count;
    if (count != fk_member_count(member, whole)) out->status = FK_TOO_LARGE;
    fk_write_varint(out, count);
    return count;
}

static uint32_t read_count(fk_reader *in, const fk_field *member) {
    const uint64_t most = fk_low_bits(UINT64_MAX, 8U * member->count_size);
    return (uint32_t)fk_read_varint(in, fk_member_length(member) < most ? fk_member_length(member)
                                                                        : most);
}

uint32_t fk_read_count(fk_reader *in, const fk_field *member, void *whole) {
    if (!member->count_size) return fk_elements_in_use(member, whole);
    const uint32_t count = read_count(in, member);
    fk_store((char *)whole + member->count_offset, count, member->count_size);
    return count;
}

// With its sign in the lowest bit, so that a small number is short either way.
static void write_signed_level(fk_writer *out, const fk_step *step, const void *element) {
    const fk_level level = fk_level_of(step->quantizer, element);
    fk_write_varint(out, (uint32_t)(level.number << 1 ^ (0 - (level.number >> 31))));
    if (!level.fits) out->status = FK_TOO_LARGE;
}

static void read_signed_level(fk_reader *in, const fk_step *step, void *element) {
    const uint64_t word = fk_read_varint(in, UINT32_MAX);
    fk_require(in, fk_store_level(step->quantizer, (uint32_t)(word >> 1 ^ (0 - word % 2)), element),
               FK_CORRUPT);
}

FK_INLINE void write_fitting(fk_writer *out, const fk_step *step, const void *element) {
    if (FK_UNLIKELY(step->traits & FK_HAS_VARINTS))
        write_signed_level(out, step, element);
    else if (!fk_word_to_wire(step, element, fk_write_space(out, step->least)))
        out->status = FK_TOO_LARGE;
}

FK_INLINE void read_fitting(fk_reader *in, const fk_step *step, void *element) {
    if (FK_UNLIKELY(step->traits & FK_HAS_VARINTS)) {
        read_signed_level(in, step, element);
        return;
    }
    const unsigned char *wire = fk_read_bytes(in, step->least);
    if (wire) fk_require(in, fk_word_from_wire(step, wire, element), FK_CORRUPT);
}

// The two sides may differ in an integer's size, and in where a rotation's numbers lie.
static void write_exact(fk_writer *out, const fk_field *field, const unsigned char *element) {
    if (field->kind == FK_DATA_STRUCT)
        for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++)
            write_exact(out, m, element + m->offset);
    else
        fk_write_word(out, fk_field_word(field, element),
                      fk_field_is_integer(field) ? sizeof(uint64_t) : field->size);
}

static void read_exact(fk_reader *in, const fk_field *field, unsigned char *element) {
    if (field->kind == FK_DATA_STRUCT)
        for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++)
            read_exact(in, m, element + m->offset);
    else
        fk_store(element,
                 fk_read_word(in, fk_field_is_integer(field) ? sizeof(uint64_t) : field->size),
                 field->size);
}

static void write_escapable(fk_writer *out, const fk_step *step, const void *element) {
    unsigned char bytes[sizeof(uint64_t)] = {0};
    fk_writer usual = fk_writer_to(bytes, sizeof bytes);
    write_fitting(&usual, step, element);
    const bool escapes = usual.status != FK_OK;
    if (escapes || bytes[0] == ESCAPE) fk_write_word(out, ESCAPE | (unsigned)escapes << 8, 2);
    if (escapes)
        write_exact(out, step->field, element);
    else
        fk_write_bytes(out, bytes, (size_t)usual.size);
    out->escapes += escapes;
}

static void read_escapable(fk_reader *in, const fk_step *step, void *element) {
    const uint64_t escapes = fk_unread(in) && *in->at == ESCAPE ? fk_read_word(in, 2) >> 8 : 0;
    if (!escapes)
        read_fitting(in, step, element);
    else if (fk_require(in, escapes == 1, FK_CORRUPT))
        read_exact(in, step->field, element);
}

FK_INLINE void write_word(fk_writer *out, const fk_step *step, const void *element) {
    if (FK_UNLIKELY(step->traits & FK_HAS_ESCAPES))
        write_escapable(out, step, element);
    else
        write_fitting(out, step, element);
}

FK_INLINE void read_word(fk_reader *in, const fk_step *step, void *element) {
    if (FK_UNLIKELY(step->traits & FK_HAS_ESCAPES))
        read_escapable(in, step, element);
    else
        read_fitting(in, step, element);
}

static void read_plain(fk_reader *in, void *to, uint64_t size) {
    const unsigned char *wire = fk_read_bytes(in, size);
    if (wire) memcpy(to, wire, (size_t)size);
}

static void write_members(fk_writer *out, const fk_step *step, const unsigned char *whole) {
    fk_lone_step spare;
    for (const fk_step *m = NULL; (m = fk_next_run(step, m, &spare));)
        if (m->run_size)
            fk_write_bytes(out, whole + m->offset, m->run_size);
        else
            fk_write_elements(out, m, whole + m->offset, fk_write_count(out, m->field, whole));
}

static void read_members(fk_reader *in, const fk_step *step, unsigned char *whole) {
    fk_lone_step spare;
    for (const fk_step *m = NULL; (m = fk_next_run(step, m, &spare));)
        if (m->run_size)
            read_plain(in, whole + m->offset, m->run_size);
        else
            fk_read_elements(in, m, whole + m->offset, fk_read_count(in, m->field, whole));
}

void fk_write_elements(fk_writer *out, const fk_step *step, const void *elements, size_t count) {
    FK_ASSERT(step->kind != FK_STEP_VIEW, "a view is written by its part");
    if (fk_step_is_plain(step)) {
        fk_write_bytes(out, elements, count * step->size);
        return;
    }
    for (const unsigned char *element = elements; count > 0; count--, element += step->size) {
        if (step->kind == FK_STEP_STRUCT) {
            write_members(out, step, element);
        } else if (step->kind == FK_STEP_TEXT) {
            const fk_text text = fk_text_in((const char *)element, step->size);
            if (text.size == step->size) out->status = FK_TOO_LARGE;
            fk_write_text(out, text);
        } else {
            write_word(out, step, element);
        }
    }
}

void fk_read_elements(fk_reader *in, const fk_step *step, void *elements, size_t count) {
    FK_ASSERT(step->kind != FK_STEP_VIEW, "a view is read by its part");
    if (fk_step_is_plain(step)) {
        read_plain(in, elements, (uint64_t)count * step->size);
        return;
    }
    for (char *element = elements; count > 0 && in->status == FK_OK; count--, element += step->size)
        if (step->kind == FK_STEP_STRUCT)
            read_members(in, step, (unsigned char *)element);
        else if (step->kind == FK_STEP_TEXT)
            fk_require(in, fk_text_store(element, step->size, fk_read_text(in)) == FK_OK,
                       FK_CORRUPT);
        else
            read_word(in, step, element);
}

static void skip_members(fk_reader *in, const fk_step *step) {
    uint64_t tag = 0; // It is listed just before its cases.
    fk_lone_step spare;
    for (const fk_step *m = NULL; (m = fk_next_member(step, m, &spare));) {
        const fk_field *field = m->field;
        uint32_t count = field->count_size ? read_count(in, field) : fk_member_length(field);
        if (field->tag_size && !fk_tag_selects(field, tag)) count = 0;
        const bool may_be_a_tag = !field->tag_size && count == 1 && m->size <= sizeof tag &&
                                  m->kind != FK_STEP_STRUCT && m->kind != FK_STEP_TEXT;
        if (may_be_a_tag)
            read_word(in, m, &tag);
        else
            fk_skip_elements(in, m, count);
    }
}

void fk_skip_elements(fk_reader *in, const fk_step *step, size_t count) {
    if (fk_step_is_plain(step)) {
        (void)fk_read_bytes(in, (uint64_t)count * step->size);
        return;
    }
    for (double largest[4]; count > 0 && in->status == FK_OK; count--) {
        if (step->kind == FK_STEP_STRUCT) {
            skip_members(in, step);
        } else if (step->kind == FK_STEP_TEXT) {
            const fk_text text = fk_read_text(in);
            fk_require(in, text.size < step->size && !memchr(text.data, 0, text.size), FK_CORRUPT);
        } else {
            read_word(in, step, largest);
        }
    }
}

void fk_write_value(fk_writer *out, const fk_part *part, const void *value) {
    if (part->is_verbatim)
        fk_write_bytes(out, value, part->size);
    else if (part->field->kind == FK_DATA_ANY)
        fk_write_any(out, part, value);
    else if (part->field->kind == FK_DATA_TEXT_VIEW)
        fk_write_text(out, *(const fk_text *)value);
    else
        fk_write_elements(out, part->step, value, 1);
}

static fk_writer measured(const fk_step *step, const void *element) {
    fk_writer out = fk_writer_to(NULL, 0);
    fk_write_elements(&out, step, element, 1);
    return out;
}

fk_status fk_count_escapes(const fk_part *part, const void *value, uint64_t *escapes) {
    const fk_step *step = part->step;
    fk_any_step held;
    if (part->field->kind == FK_DATA_ANY && ((const fk_any *)value)->kind == FK_DATA_STRUCT) {
        step = fk_step_of_any(part, value, &held);
        value = ((const fk_any *)value)->data;
    }
    if (!step) return FK_NOT_FOUND;
    if (step->kind == FK_STEP_VIEW || measured(step, value).status == FK_OK) return FK_OK;
    fk_lone_step lone;
    const fk_writer out =
        measured(fk_compile_alone(step->field, step->form | FK_FORM_ESCAPES, &lone), value);
    *escapes += out.escapes;
    return out.status;
}

void fk_read_values_to(fk_reader *in, const fk_part *part, void *values, size_t count) {
    if (part->field->kind == FK_DATA_ANY) {
        for (size_t i = 0; i < count && in->status == FK_OK; i++)
            ((fk_any *)values)[i] = fk_read_any(in, part);
    } else if (part->field->kind == FK_DATA_TEXT_VIEW) {
        for (size_t i = 0; i < count && in->status == FK_OK; i++)
            ((fk_text *)values)[i] = fk_read_text(in);
    } else if (part->is_fixed && !fk_step_is_plain(part->step)) {
        fk_rows rows;
        for (size_t done = 0; done < count; fk_read_rows(in, part, &rows))
            for (rows.count = 0; rows.count < FK_MOST_ROWS && done < count; done++)
                rows.at[rows.count++] = (unsigned char *)values + done * part->size;
    } else {
        fk_read_elements(in, part->step, values, count);
    }
}

void *fk_read_values(fk_reader *in, const fk_part *part, size_t count) {
    fk_require(in, part->least * count <= fk_unread(in), FK_CORRUPT);
    fk_require_allowance(in, (uint64_t)part->size * count);
    void *values = fk_reader_space(in, (uint64_t)part->size * count, part->align);
    if (values) fk_read_values_to(in, part, values, count);
    return in->status == FK_OK ? values : NULL;
}

bool fk_require_storable(fk_reader *in, const fk_type *type, const fk_header *header,
                         const void *key, const void *value) {
    if (!fk_type_holds_any(type)) return true;
    const fk_text *text = key;
    return fk_require(in, !memchr(text->data, 0, text->size), FK_CORRUPT) &&
           fk_require(in, ((const fk_any *)value)->align <= header->entry_align, FK_TOO_LARGE);
}
