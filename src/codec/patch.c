#include "codec/patch.h"

#include "codec/any.h"
#include "codec/value.h"

// In place of an any map's type byte: the struct is of the same type, and a patch follows.
#define SAME_STRUCT 0

static bool are_structs_of_one_type(const fk_any *a, const fk_any *b) {
    return a->kind == FK_DATA_STRUCT && fk_any_same_type(*a, *b);
}

bool fk_anys_same(const fk_part *part, const fk_any *a, const fk_any *b) {
    fk_any_step held;
    if (!are_structs_of_one_type(a, b)) return fk_field_compare(part->field, a, b) == 0;
    return fk_elements_same(fk_step_of_any(part, a, &held), a->data, b->data);
}

static void write_patch(fk_writer *out, const fk_step *step, const void *from, const void *to);

static bool is_patched_by_element(const fk_field *member) {
    return member->length || fk_member_varies(member);
}

static bool is_idle_case(const fk_field *member, const void *whole) {
    return member->tag_size && fk_member_count(member, whole) == 0;
}

// The changed elements, each after its distance from the last; a 0; the new elements.
static void write_array_patch(fk_writer *out, const fk_step *member, const void *from,
                              const void *to) {
    const fk_field *field = member->field;
    size_t count = fk_write_count(out, field, to);
    size_t shared = fk_min_size(count, fk_elements_in_use(field, from)), done = 0;
    for (size_t i = 0; i < shared; i++) {
        const void *before = fk_element(field, from, i), *after = fk_element(field, to, i);
        if (fk_elements_same(member, before, after)) continue;
        fk_write_varint(out, i + 1 - done);
        write_patch(out, member, before, after);
        done = i + 1;
    }
    fk_write_varint(out, 0);
    fk_write_elements(out, member, fk_element(field, to, shared), count - shared);
}

// For a struct, a bit for each field and then the patches of those whose bit is set.
static void write_patch(fk_writer *out, const fk_step *step, const void *from, const void *to) {
    if (step->kind != FK_STEP_STRUCT) {
        fk_write_elements(out, step, to, 1);
        return;
    }
    size_t mask_size = (step->member_count + 7U) / 8, bit = 0;
    unsigned char *mask = fk_write_space(out, mask_size);
    if (mask) memset(mask, 0, mask_size);
    fk_lone_step spare;
    for (const fk_step *m = NULL; (m = fk_next_member(step, m, &spare)); bit++) {
        if (is_idle_case(m->field, to) || fk_members_same(m, from, to)) continue;
        if (mask) mask[bit / 8] |= (unsigned char)(1U << bit % 8);
        if (is_patched_by_element(m->field))
            write_array_patch(out, m, from, to);
        else
            write_patch(out, m, (const char *)from + m->offset, (const char *)to + m->offset);
    }
}

void fk_write_patch(fk_writer *out, const fk_part *part, const void *from, const void *to) {
    if (part->step->kind != FK_STEP_VIEW) {
        write_patch(out, part->step, from, to);
    } else if (part->field->kind == FK_DATA_ANY && are_structs_of_one_type(from, to)) {
        fk_any_step held;
        fk_write_word(out, SAME_STRUCT, 1);
        write_patch(out, fk_step_of_any(part, from, &held), ((const fk_any *)from)->data,
                    ((const fk_any *)to)->data);
    } else {
        fk_write_value(out, part, to);
    }
}

// `value` starts as a copy of `from`, which still has the old tags once `value` has the new ones.
static void read_patch(fk_reader *in, const fk_step *step, const void *from, void *value);

static void read_array_patch(fk_reader *in, const fk_step *member, const void *from, void *whole) {
    const fk_field *field = member->field;
    size_t had = fk_elements_in_use(field, from), count = fk_read_count(in, field, whole);
    size_t shared = fk_min_size(had, count), done = 0;
    for (size_t distance; (distance = (size_t)fk_read_varint(in, shared - done)) != 0;) {
        done += distance;
        read_patch(in, member, fk_element(field, from, done - 1),
                   fk_element(field, whole, done - 1));
    }
    unsigned char *rest = fk_element(field, whole, shared);
    memset(rest, 0, (fk_max_size(had, count) - shared) * member->size);
    fk_read_elements(in, member, rest, count - shared);
}

static void read_patch(fk_reader *in, const fk_step *step, const void *from, void *value) {
    if (step->kind != FK_STEP_STRUCT) {
        fk_read_elements(in, step, value, 1);
        return;
    }
    size_t count = step->member_count, bit = 0;
    const unsigned char *mask = fk_read_bytes(in, (count + 7) / 8);
    if (!mask || !fk_require(in, count % 8 == 0 || mask[count / 8] >> count % 8 == 0, FK_CORRUPT))
        return;
    fk_lone_step spare;
    for (const fk_step *m = NULL; (m = fk_next_member(step, m, &spare)); bit++) {
        const bool is_patched = mask[bit / 8] >> bit % 8 & 1;
        // A case that comes into use must not keep the bytes of another.
        if (m->field->tag_size)
            fk_require(in,
                       is_idle_case(m->field, value) ? !is_patched
                                                     : is_patched || !is_idle_case(m->field, from),
                       FK_CORRUPT);
        if (!is_patched) continue;
        if (is_patched_by_element(m->field))
            read_array_patch(in, m, from, value);
        else
            read_patch(in, m, (const char *)from + m->offset, (char *)value + m->offset);
    }
}

// A NUL follows the copy, as it does text in a container.
static void *keep_bytes(fk_reader *in, const void *bytes, size_t size, size_t align) {
    void *copy = fk_reader_space(in, (uint64_t)size + 1, align);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

void fk_keep_viewed(fk_reader *in, const fk_part *part, void *value) {
    if (part->field->kind == FK_DATA_TEXT_VIEW) {
        fk_text *text = value;
        text->data = keep_bytes(in, text->data, text->size, 1);
    } else if (part->field->kind == FK_DATA_ANY) {
        fk_any *any = value;
        any->data = keep_bytes(in, any->data, any->size, any->align);
    }
}

void *fk_keep_value(fk_reader *in, const fk_part *part, const void *value) {
    void *copy = keep_bytes(in, value, part->size, part->align);
    if (copy) fk_keep_viewed(in, part, copy);
    return in->status == FK_OK ? copy : NULL;
}

void *fk_read_kept_values(fk_reader *in, const fk_part *part, size_t count) {
    unsigned char *values = fk_read_values(in, part, count);
    for (size_t i = 0; values && fk_field_is_view(part->field) && i < count; i++)
        fk_keep_viewed(in, part, values + i * part->size);
    return in->status == FK_OK ? values : NULL;
}

static void *read_any_patch(fk_reader *in, const fk_part *part, const fk_any *from) {
    if (fk_unread(in) == 0 || *in->at != SAME_STRUCT) return fk_read_kept_values(in, part, 1);
    (void)fk_read_word(in, 1);
    fk_any_step held;
    const fk_step *step = from->kind == FK_DATA_STRUCT ? fk_step_of_any(part, from, &held) : NULL;
    if (!fk_require(in, step != NULL, FK_MISMATCH)) return NULL;
    fk_any *copy = fk_keep_value(in, part, from);
    if (copy) read_patch(in, step, from->data, (void *)copy->data);
    return in->status == FK_OK ? copy : NULL;
}

void *fk_read_patches(fk_reader *in, const fk_part *part, const void *from, size_t count) {
    if (part->field->kind == FK_DATA_ANY) return read_any_patch(in, part, from);
    fk_require(in, count <= fk_unread(in), FK_CORRUPT);
    unsigned char *copy = keep_bytes(in, from, count * part->size, part->align);
    for (size_t i = 0; i < count && in->status == FK_OK; i++)
        read_patch(in, part->step, (const char *)from + i * part->size, copy + i * part->size);
    return in->status == FK_OK ? copy : NULL;
}
