#include "codec/print.h"

#include "codec/any.h"
#include "codec/lists.h"

#include <firkin/detail/slot_map_core.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define NUMBER_ROOM 48

fk_printer fk_printer_to(fk_string *out, bool is_message) {
    if (!fk_container_is_writable(&out->base)) return (fk_printer){.status = FK_INVALID};
    return (fk_printer){out, fk_string_count(out), is_message, FK_OK, NULL};
}

fk_status fk_printer_finish(fk_printer *printer) {
    if (printer->status != FK_OK && printer->out) fk_string_truncate(printer->out, printer->start);
    return printer->status;
}

static void print_text(fk_printer *printer, fk_text text) {
    if (printer->status == FK_OK) printer->status = fk_string_append(printer->out, text);
}

void fk_print(fk_printer *printer, const char *text) {
    print_text(printer, fk_text_of(text));
}

void fk_printf(fk_printer *printer, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (printer->status == FK_OK) printer->status = fk_string_vappendf(printer->out, format, args);
    va_end(args);
}

// Returns the size of the character that `text` starts with, or 0 if that is not valid UTF-8.
static size_t read_character(fk_text text, uint32_t *character) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;
    *character = bytes[0];
    if (bytes[0] < 0x80) return 1;
    size_t size = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8 || size > text.size) return 0;
    *character &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
        *character = *character << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character >= least[size] && *character <= 0x10FFFF && !is_surrogate ? size : 0;
}

// Beyond what JSON asks, a terminal would obey the controls and a script the line separators.
static bool is_control(uint32_t character) {
    return character < 0x20 || (character >= 0x7F && character < 0xA0) || character == 0x2028 ||
           character == 0x2029;
}

void fk_print_escaped(fk_printer *printer, fk_text text) {
    static const char plain[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    while (text.size > 0) {
        uint32_t character;
        size_t size = read_character(text, &character);
        const char *named = size == 1 ? memchr(plain, (int)character, sizeof plain - 1) : NULL;
        if (size == 0 && printer->is_message)
            fk_printf(printer, "\\x%02x", (unsigned char)text.data[0]);
        else if (size == 0)
            fk_print(printer, "\\ufffd");
        else if (named)
            print_text(printer, (fk_text){(const char[]){'\\', letters[named - plain]}, 2});
        else if (is_control(character))
            fk_printf(printer, "\\u%04" PRIx32, character);
        else
            print_text(printer, (fk_text){text.data, size});
        text = fk_text_slice(text, fk_max_size(size, 1), SIZE_MAX);
    }
}

void fk_print_quoted(fk_printer *printer, fk_text text) {
    fk_print(printer, "\"");
    fk_print_escaped(printer, text);
    fk_print(printer, "\"");
}

// With the fewest digits that read back as the same float.
static void print_finite(fk_printer *printer, const void *value, size_t size) {
    char text[NUMBER_ROOM];
    double number = fk_load_float(value, size);
    for (int digits = size == sizeof(float) ? 6 : 15; digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, number);
        float single = strtof(text, NULL);
        double read = strtod(text, NULL);
        if (fk_load(size == sizeof single ? (void *)&single : &read, size) == fk_load(value, size))
            break;
    }
    // What follows the first digits, unless it is the exponent, is the locale's decimal point.
    size_t whole = strspn(text, "-0123456789"), point = strcspn(text + whole, "0123456789e");
    print_text(printer, (fk_text){text, whole});
    fk_print(printer, point ? "." : "");
    fk_print(printer, text + whole + point);
}

static void print_float(fk_printer *printer, const void *value, size_t size) {
    uint64_t bits = fk_load(value, size), sign = (uint64_t)1 << ((8 * size - 1) & 63);
    uint64_t infinity = size == sizeof(float) ? 0x7F800000U : 0x7FF0000000000000U;
    if (fk_is_nan(value, size) && printer->is_message)
        fk_printf(printer, "NaN:%" PRIx64, bits);
    else if (fk_is_nan(value, size))
        fk_print(printer, "\"NaN\"");
    else if ((bits & ~sign) == infinity)
        fk_print(printer, bits & sign ? "\"-Infinity\"" : "\"Infinity\"");
    else
        print_finite(printer, value, size);
}

static void print_id(fk_printer *printer, const fk_field *field, fk_handle id) {
    const char *quote = printer->is_message ? "" : "\"";
    uint32_t local = field->kind == FK_DATA_ENTITY ? fk_handle_slot(id) & FK_ENTITY_LOCAL : 0;
    if (id.bits == 0)
        fk_print(printer, "null");
    else
        fk_printf(printer, "%s%s%" PRIu32 "v%" PRIu32 "%s", quote, local ? "L" : "",
                  fk_handle_slot(id) - local, fk_handle_generation(id), quote);
}

void fk_print_entity(fk_printer *printer, fk_entity entity) {
    print_id(printer, &(fk_field){.kind = FK_DATA_ENTITY}, (fk_handle){entity.bits});
}

void fk_print_value(fk_printer *printer, const fk_part *part, const void *value) {
    const fk_any *any = value;
    fk_any_step held;
    if (part->field->kind != FK_DATA_ANY) {
        fk_print_element(printer, part->step, value);
    } else if (any->kind == FK_DATA_TEXT) {
        fk_print_quoted(printer, fk_any_string(any));
    } else if (any->kind == FK_DATA_OPAQUE) {
        fk_print(printer, "\"");
        for (size_t i = 0; i < any->size; i++)
            fk_printf(printer, "%02x", ((const unsigned char *)any->data)[i]);
        fk_print(printer, "\"");
    } else {
        fk_print_element(printer, fk_step_of_any(part, any, &held), any->data);
    }
}

fk_kind_name fk_name_of_kind(const fk_field *field) {
    static const char *const names[] = {"none",  "u",       "i",       "f",      "bool",
                                        "char",  "text",    "handle",  "entity", "struct",
                                        "bytes", "pointer", "pointer", "text",   "any"};
    const bool is_number = fk_field_is_integer(field) || field->kind == FK_DATA_FLOAT;
    fk_kind_name name = {"list"};
    if (field->element)
        return field->element->kind == FK_DATA_CHAR ? (fk_kind_name){"long text"} : name;
    // With a precision of 0, a zero is no digits.
    (void)snprintf(name.text, sizeof name.text, "%s%.0u", names[field->kind],
                   is_number ? 8 * (unsigned)field->size : 0);
    return name;
}

void fk_print_type(fk_printer *printer, const fk_part *part, const fk_any *any) {
    const fk_field field = fk_any_field(part, any);
    const fk_kind_name kind = fk_name_of_kind(&field);
    fk_print_quoted(printer, fk_text_of(field.schema ? field.schema->name : kind.text));
}

static void print_elements(fk_printer *printer, const fk_step *step, const void *elements,
                           size_t count) {
    fk_print(printer, "[");
    for (size_t i = 0; i < count && printer->status == FK_OK; i++) {
        fk_print(printer, i ? "," : "");
        fk_print_element(printer, step, (const char *)elements + i * step->size);
    }
    fk_print(printer, "]");
}

static void print_list(fk_printer *printer, const fk_step *step, uint64_t id) {
    const fk_field *element = step->field->element;
    const fk_bytes list = fk_list_find(printer->lists, id);
    fk_lone_step lone;
    if (!list.data)
        fk_printf(printer, "\"#%016" PRIx64 "\"", id);
    else if (element->kind == FK_DATA_CHAR)
        fk_print_quoted(printer, (fk_text){list.data, list.size});
    else
        print_elements(printer, fk_compile_alone(element, step->form, &lone), list.data,
                       list.size / element->size);
}

// As a receiver would get it. One that cannot be sent is shown as it is.
static void print_quantized(fk_printer *printer, const fk_step *step, const void *element) {
    double largest[4];
    const fk_level level = fk_level_of(step->quantizer, element);
    (void)fk_store_level(step->quantizer, level.number, largest);
    fk_print_field(printer, step->field, level.fits ? largest : element);
}

void fk_print_members(fk_printer *printer, const fk_step *step, const void *whole, size_t skipped) {
    size_t number = 0;
    fk_lone_step spare;
    fk_print(printer, "{");
    for (const fk_step *m = NULL; (m = fk_next_member(step, m, &spare));) {
        const fk_field *field = m->field;
        const size_t count = fk_elements_in_use(field, whole);
        if (field < fk_first_member(step->field) + skipped || (field->tag_size && !count)) continue;
        fk_print(printer, number++ ? "," : "");
        fk_print_quoted(printer, fk_text_of(field->name));
        fk_print(printer, ":");
        if (field->length)
            print_elements(printer, m, fk_element(field, whole, 0), count);
        else if (count)
            fk_print_element(printer, m, fk_element(field, whole, 0));
        else
            fk_print(printer, "null");
    }
    fk_print(printer, "}");
}

static void print_by_kind(fk_printer *printer, const fk_step *step, const void *element) {
    const fk_field *field = step->field;
    switch (field->kind) {
    case FK_DATA_FLOAT: print_float(printer, element, step->size); return;
    case FK_DATA_BOOL: fk_print(printer, fk_load(element, 1) ? "true" : "false"); return;
    case FK_DATA_CHAR: fk_print_quoted(printer, (fk_text){element, 1}); return;
    case FK_DATA_TEXT: fk_print_quoted(printer, fk_text_in(element, field->size)); return;
    case FK_DATA_TEXT_VIEW: fk_print_quoted(printer, *(const fk_text *)element); return;
    case FK_DATA_HANDLE:
    case FK_DATA_ENTITY:
        print_id(printer, field, (fk_handle){fk_load(element, field->size)});
        return;
    case FK_DATA_STRUCT: fk_print_members(printer, step, element, 0); return;
    default: break;
    }
    uint64_t word = fk_field_word(field, element);
    if (field->kind == FK_DATA_SIGNED)
        fk_printf(printer, "%" PRId64, (int64_t)word);
    else
        fk_printf(printer, "%" PRIu64, word);
}

void fk_print_element(fk_printer *printer, const fk_step *step, const void *element) {
    const fk_field *field = step->field;
    const fk_enumerator *named = field->enumeration ? fk_enumerator_of(field, element) : NULL;
    if (named)
        fk_print_quoted(printer, fk_text_of(named->name));
    else if (field->element)
        print_list(printer, step, fk_load(element, step->size));
    else if (step->kind == FK_STEP_LEVEL && !field->enumeration)
        print_quantized(printer, step, element);
    else
        print_by_kind(printer, step, element);
}

void fk_print_field(fk_printer *printer, const fk_field *field, const void *element) {
    fk_lone_step lone;
    fk_print_element(printer, fk_compile_alone(field, FK_FORM_EXACT, &lone), element);
}

void fk_print_key(fk_printer *printer, const fk_codec *codec, const void *key) {
    fk_field identity = fk_identity_field(codec->type);
    fk_print_field(printer, &identity, key);
}
