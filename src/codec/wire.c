#include "codec/wire.h"

#include "base/field.h"

#include <firkin/detail/bits.h>

bool fk_wire_can_carry(const fk_field *field) {
    return field->kind != FK_DATA_OPAQUE && !fk_field_is_pointer(field);
}

static unsigned bits_of(const fk_field *number) {
    return number->kind == FK_DATA_BOOL ? 1 : fk_field_bits(number);
}

static size_t bytes_of(const fk_field *number) {
    return (bits_of(number) + 7) / 8;
}

uint64_t fk_wire_size(const fk_field *field) {
    if (field->kind == FK_DATA_TEXT) return field->size;
    if (field->kind != FK_DATA_STRUCT) return bytes_of(field);
    uint64_t size = 0;
    for (const fk_field *member = fk_first_member(field); member < fk_members_end(field); member++)
        size += fk_wire_size(member);
    return size;
}

// Copies a number between two widths. False if it is outside the range of the field's bits.
FK_INLINE bool convert_number(const fk_field *field, const void *from, size_t from_size, void *to,
                              size_t to_size) {
    uint64_t word = fk_load(from, from_size);
    if (field->kind == FK_DATA_SIGNED) {
        word = fk_sign_extend(word, 8 * (unsigned)from_size);
        if (word != fk_sign_extend(word, bits_of(field))) return false;
    } else if (word != fk_low_bits(word, bits_of(field))) {
        return false;
    }
    fk_store(to, word, to_size);
    return true;
}

unsigned char *fk_wire_write(const fk_field *field, const unsigned char *value,
                             unsigned char *out) {
    if (field->kind == FK_DATA_STRUCT) {
        for (const fk_field *m = fk_first_member(field); out && m < fk_members_end(field); m++)
            out = fk_wire_write(m, value + m->offset, out);
        return out;
    }
    if (field->kind == FK_DATA_TEXT) {
        fk_text text = fk_text_in((const char *)value, field->size);
        return fk_text_store((char *)out, field->size, text) == FK_OK ? out + field->size : NULL;
    }
    size_t size = bytes_of(field);
    return convert_number(field, value, field->size, out, size) ? out + size : NULL;
}

const unsigned char *fk_wire_read(const fk_field *field, const unsigned char *in,
                                  unsigned char *value) {
    if (field->kind == FK_DATA_STRUCT) {
        for (const fk_field *m = fk_first_member(field); in && m < fk_members_end(field); m++)
            in = fk_wire_read(m, in, value + m->offset);
        return in;
    }
    if (field->kind == FK_DATA_TEXT) {
        fk_text text = fk_text_in((const char *)in, field->size);
        if (fk_text_store((char *)value, field->size, text) != FK_OK) return NULL;
        return memcmp(value, in, field->size) == 0 ? in + field->size : NULL;
    }
    size_t size = bytes_of(field);
    return convert_number(field, in, size, value, field->size) ? in + size : NULL;
}
