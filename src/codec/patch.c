#include "codec/patch.h"

#include "schema/quantize.h"
#include "codec/any.h"
#include "codec/value.h"

// In place of an any map's type byte: the struct is of the same type, and a patch follows.
#define SAME_STRUCT 0

bool fk_members_same(const fk_part *part, const fk_field *member, const void *a, const void *b) {
    if (!fk_part_has(part, member)) return true;
    if (fk_member_count(member, a) != fk_member_count(member, b)) return false;
    size_t count = fk_elements_in_use(member, a);
    if (fk_bytes_same(fk_element(member, a, 0), fk_element(member, b, 0), count * member->size))
        return true;
    for (size_t i = 0; i < count; i++)
        if (!fk_elements_same(part, member, fk_element(member, a, i), fk_element(member, b, i)))
            return false;
    return true;
}

static bool are_structs_of_one_type(const fk_any *a, const fk_any *b) {
    return a->kind == FK_DATA_STRUCT && fk_any_same_type(*a, *b);
}

bool fk_elements_same(const fk_part *part, const fk_field *field, const void *a, const void *b) {
    if (field->kind == FK_DATA_STRUCT) {
        for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++)
            if (!fk_members_same(part, m, a, b)) return false;
        return true;
    }
    if (field->kind == FK_DATA_ANY && are_structs_of_one_type(a, b)) {
        fk_field inner = fk_any_field(part, a);
        return fk_elements_same(part, &inner, ((const fk_any *)a)->data, ((const fk_any *)b)->data);
    }
    if (fk_field_same(field, a, b)) return true;
    if (!fk_part_quantizes(part, field)) return false;
    fk_quantizer quantizer = fk_quantizer_of(field);
    const fk_level first = fk_level_of(&quantizer, a), second = fk_level_of(&quantizer, b);
    return first.fits && second.fits && first.number == second.number;
}

static size_t count_members(const fk_part *part, const fk_field *field) {
    size_t count = 0;
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++)
        count += fk_part_has(part, m);
    return count;
}

static void write_patch(fk_writer *out, const fk_part *part, const fk_field *field,
                        const void *from, const void *to);

// The changed elements, each after its distance from the last; a 0; the new elements.
static void write_array_patch(fk_writer *out, const fk_part *part, const fk_field *member,
                              const void *from, const void *to) {
    size_t count = fk_write_count(out, member, to);
    size_t shared = fk_min_size(count, fk_elements_in_use(member, from)), done = 0;
    for (size_t i = 0; i < shared; i++) {
        const void *before = fk_element(member, from, i), *after = fk_element(member, to, i);
        if (fk_elements_same(part, member, before, after)) continue;
        fk_write_varint(out, i + 1 - done);
        write_patch(out, part, member, before, after);
        done = i + 1;
    }
    fk_write_varint(out, 0);
    fk_write_elements(out, part, member, fk_element(member, to, shared), count - shared);
}

// For a struct, a bit for each field and then the patches of those whose bit is set.
static void write_patch(fk_writer *out, const fk_part *part, const fk_field *field,
                        const void *from, const void *to) {
    if (field->kind != FK_DATA_STRUCT) {
        fk_write_elements(out, part, field, to, 1);
        return;
    }
    size_t mask_size = (count_members(part, field) + 7) / 8, bit = 0;
    unsigned char *mask = fk_write_space(out, mask_size);
    if (mask) memset(mask, 0, mask_size);
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        bit += fk_part_has(part, m);
        if (fk_members_same(part, m, from, to)) continue;
        if (mask) mask[(bit - 1) / 8] |= (unsigned char)(1U << (bit - 1) % 8);
        if (m->length)
            write_array_patch(out, part, m, from, to);
        else
            write_patch(out, part, m, fk_element(m, from, 0), fk_element(m, to, 0));
    }
}

void fk_write_patch(fk_writer *out, const fk_part *part, const void *from, const void *to) {
    if (part->field->kind == FK_DATA_ANY && are_structs_of_one_type(from, to)) {
        fk_field inner = fk_any_field(part, from);
        fk_write_word(out, SAME_STRUCT, 1);
        write_patch(out, part, &inner, ((const fk_any *)from)->data, ((const fk_any *)to)->data);
    } else {
        write_patch(out, part, part->field, from, to);
    }
}

static void read_patch(fk_reader *in, const fk_part *part, const fk_field *field, void *value);

static void read_array_patch(fk_reader *in, const fk_part *part, const fk_field *member,
                             void *whole) {
    size_t had = fk_elements_in_use(member, whole), count = fk_read_count(in, member, whole);
    size_t shared = fk_min_size(had, count), done = 0;
    for (size_t step; (step = (size_t)fk_read_varint(in, shared - done)) != 0;) {
        done += step;
        read_patch(in, part, member, fk_element(member, whole, done - 1));
    }
    unsigned char *rest = fk_element(member, whole, shared);
    memset(rest, 0, (fk_max_size(had, count) - shared) * member->size);
    fk_read_elements(in, part, member, rest, count - shared);
}

static void read_patch(fk_reader *in, const fk_part *part, const fk_field *field, void *value) {
    if (field->kind != FK_DATA_STRUCT) {
        fk_read_elements(in, part, field, value, 1);
        return;
    }
    size_t count = count_members(part, field), bit = 0;
    const unsigned char *mask = fk_read_bytes(in, (count + 7) / 8);
    if (!mask || !fk_require(in, count % 8 == 0 || mask[count / 8] >> count % 8 == 0, FK_CORRUPT))
        return;
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        if (!fk_part_has(part, m)) continue;
        bool is_changed = mask[bit / 8] >> bit % 8 & 1;
        bit++;
        if (is_changed && m->length) read_array_patch(in, part, m, value);
        if (is_changed && !m->length) read_patch(in, part, m, fk_element(m, value, 0));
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
    fk_field inner = fk_any_field(part, from);
    fk_require(in, inner.schema != NULL, FK_MISMATCH);
    fk_any *copy = fk_keep_value(in, part, from);
    if (copy) read_patch(in, part, &inner, (void *)copy->data);
    return in->status == FK_OK ? copy : NULL;
}

void *fk_read_patches(fk_reader *in, const fk_part *part, const void *from, size_t count) {
    if (part->field->kind == FK_DATA_ANY) return read_any_patch(in, part, from);
    fk_require(in, count <= fk_unread(in), FK_CORRUPT);
    unsigned char *copy = keep_bytes(in, from, count * part->size, part->align);
    for (size_t i = 0; i < count && in->status == FK_OK; i++)
        read_patch(in, part, part->field, copy + i * part->size);
    return in->status == FK_OK ? copy : NULL;
}
