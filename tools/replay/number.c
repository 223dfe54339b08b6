#include "replay/number.h"

#include "replay/csv.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#define LARGE_EXPONENT 10000

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_special(const char *text) {
    // Microsoft's printf writes `-nan(ind)`.
    static const char *const names[] = {"inf", "infinity", "nan", "nan(ind)"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (same_name(fk_text_of(text), fk_text_of(names[i]))) return true;
    return false;
}

static void append_digit(number *value, unsigned digit) {
    value->is_huge |= value->magnitude > (UINT64_MAX - digit) / 10;
    value->magnitude = value->magnitude * 10 + digit;
}

// Reads digits with at most one mark, and returns their end, or NULL if there are none. The number
// is then `magnitude` times ten to the `*scale`.
static char *parse_digits(char *start, number *out, long *scale) {
    char *at = start, *mark = NULL;
    int zeros = 0; // They are significant only if another digit follows.
    for (;; at++) {
        if (!mark && (*at == '.' || *at == ',')) {
            out->mark = *at;
            *(mark = at) = '.';
        } else if (*at == '0') {
            zeros += out->digits > 0;
        } else if (is_digit(*at)) {
            out->digits += zeros + 1;
            for (; zeros > 0; zeros--) append_digit(out, 0);
            append_digit(out, (unsigned)(*at - '0'));
        } else {
            break;
        }
    }
    long decimals = mark ? (long)(at - mark - 1) : 0;
    *scale = zeros - decimals;
    out->may_be_grouped =
        decimals == 3 && !*at && is_digit(*start) && *start != '0' && mark - start <= 3;
    return at - start > (mark != NULL) ? at : NULL;
}

static bool parse_exponent(const char *at, long *scale) {
    if (!*at) return true;
    if (*at != 'e' && *at != 'E') return false;
    bool is_negative = *++at == '-';
    at += is_negative || *at == '+';
    if (!is_digit(*at)) return false;
    long exponent = 0;
    for (; is_digit(*at); at++)
        if (exponent < LARGE_EXPONENT) exponent = exponent * 10 + (*at - '0');
    *scale += is_negative ? -exponent : exponent;
    return !*at;
}

// `0x1F`, of at most 64 bits, or a float as printf's %a writes it.
static bool parse_hexadecimal(const char *start, number *out) {
    char *end;
    if (!isxdigit((unsigned char)start[2])) return false;
    errno = 0;
    out->is_hexadecimal = true;
    out->digits = DBL_DECIMAL_DIG;
    out->magnitude = strtoull(start, &end, 16);
    out->is_whole = !*end;
    if (out->is_whole) return errno == 0;
    (void)strtod(start, &end);
    return !*end && strpbrk(start, "pP");
}

bool number_parse(fk_text cell, number *out) {
    memset(out, 0, offsetof(number, text));
    bool has_typeset_minus = cell.size >= 3 && memcmp(cell.data, "\xE2\x88\x92", 3) == 0;
    if (has_typeset_minus) cell = fk_text_slice(cell, 2, SIZE_MAX);
    if (cell.size > MAX_NUMBER_LENGTH) return false;
    memcpy(out->text, cell.data, cell.size);
    out->text[cell.size] = 0;
    if (has_typeset_minus) out->text[0] = '-';

    out->is_negative = out->text[0] == '-';
    char *start = out->text + (out->is_negative || out->text[0] == '+');
    if (start[0] == '0' && tolower((unsigned char)start[1]) == 'x')
        return parse_hexadecimal(start, out);
    long scale = 0;
    const char *end = parse_digits(start, out, &scale);
    if (!end) return out->is_special = is_special(start);
    if (!parse_exponent(end, &scale)) return false;

    out->is_whole = scale >= 0 || out->digits == 0;
    for (; scale > 0 && out->digits > 0 && !out->is_huge; scale--) append_digit(out, 0);
    out->is_huge &= out->is_whole;
    return true;
}

bool number_parse_cell(fk_text cell, number *out) {
    const bool is_true = same_name(cell, fk_text_of("true"));
    if (!is_true && !same_name(cell, fk_text_of("false"))) return number_parse(cell, out);
    (void)number_parse(fk_text_of(is_true ? "1" : "0"), out);
    return out->is_boolean = true;
}

static size_t skip_digits(fk_text text, size_t *at) {
    const size_t start = *at;
    while (*at < text.size && is_digit(text.data[*at])) ++*at;
    return *at - start;
}

static bool skip_one_of(fk_text text, size_t *at, const char *const *words) {
    for (; *words; words++) {
        if (!fk_text_equal(fk_text_slice(text, *at, strlen(*words)), fk_text_of(*words))) continue;
        *at += strlen(*words);
        return true;
    }
    return false;
}

bool number_is_grouped(fk_text cell) {
    static const char *const signs[] = {"-", "+", "\xE2\x88\x92", NULL};
    // With the no-break space, the narrow one and the typeset apostrophe.
    static const char *const marks[] = {
        ",", ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99", NULL};
    size_t at = 0, groups = 0;
    (void)skip_one_of(cell, &at, signs);
    const size_t digits = skip_digits(cell, &at);
    if (digits < 1 || digits > 3) return false;
    while (skip_one_of(cell, &at, marks) && skip_digits(cell, &at) == 3) groups++;
    return groups > 0 && at == cell.size;
}

unsigned number_bits(const number *value, bool is_signed) {
    unsigned bits = is_signed;
    uint64_t rest = value->magnitude - (value->is_negative && value->magnitude > 0);
    for (; rest > 0; rest >>= 1) bits++;
    return bits > 0 ? bits : 1;
}

bool number_fits_f32(const number *value) {
    if (value->is_special) return true;
    if (value->is_whole && !value->is_huge && value->magnitude <= 1U << FLT_MANT_DIG) return true;
    char printed[32];
    int digits = value->digits < DBL_DECIMAL_DIG ? value->digits : DBL_DECIMAL_DIG;
    float narrow = strtof(value->text, NULL);
    (void)snprintf(printed, sizeof printed, "%.*g", digits, (double)narrow);
    return !isinf(narrow) && strtod(printed, NULL) == strtod(value->text, NULL);
}

bool number_store(const number *value, const fk_field *field, unsigned char *record) {
    unsigned char *member = record + field->offset;
    if (field->kind == FK_DATA_FLOAT && field->size == sizeof(float)) {
        float narrow = strtof(value->text, NULL);
        memcpy(member, &narrow, sizeof narrow);
        return value->is_special || !isinf(narrow);
    }
    if (field->kind == FK_DATA_FLOAT) {
        double wide = strtod(value->text, NULL);
        memcpy(member, &wide, sizeof wide);
        return value->is_special || fabs(wide) < HUGE_VAL; // MinGW's isinf() warns.
    }
    bool is_signed = field->kind == FK_DATA_SIGNED;
    if (!value->is_whole || value->is_huge || number_bits(value, is_signed) > field->bits ||
        (!is_signed && value->is_negative && value->magnitude > 0))
        return false;
    fk_store(member, value->is_negative ? 0 - value->magnitude : value->magnitude, field->size);
    return true;
}
