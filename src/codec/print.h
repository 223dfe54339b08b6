// Values as text, for JSON and for messages.
#ifndef FK_CODEC_PRINT_H
#define FK_CODEC_PRINT_H

#include "codec/format.h"

/// Appends to a string, and keeps its first failure.
typedef struct fk_printer {
    fk_string *out;
    size_t start;
    /// In a message no two values look alike: it shows a NaN's bits and bytes that are not UTF-8.
    bool is_message;
    fk_status status;
    /// The store (lists.h) of the entity that is being printed. With none, a list shows its id.
    const fk_header *lists;
} fk_printer;

fk_printer fk_printer_to(fk_string *out, bool is_message);

/// Returns the status, and takes back the text unless that is FK_OK.
fk_status fk_printer_finish(fk_printer *printer);

void fk_print(fk_printer *printer, const char *text);
FK_PRINTF(2, 3) void fk_printf(fk_printer *printer, const char *format, ...);

/// With JSON's escapes, but no quotes around it.
void fk_print_escaped(fk_printer *printer, fk_text text);

void fk_print_quoted(fk_printer *printer, fk_text text);

void fk_print_entity(fk_printer *printer, fk_entity entity);

/// One element of a step or, exactly, of a field. Neither is an any map's value.
void fk_print_element(fk_printer *printer, const fk_step *step, const void *element);
void fk_print_field(fk_printer *printer, const fk_field *field, const void *element);

void fk_print_value(fk_printer *printer, const fk_part *part, const void *value);

/// A whole container, as fk_print_json() has it.
void fk_print_block(fk_printer *printer, const fk_codec *codec, fk_bytes block);

/// An entry's key, or what takes its place.
void fk_print_key(fk_printer *printer, const fk_codec *codec, const void *key);

/// Such as "u16", "text" or "struct".
typedef struct fk_kind_name {
    char text[16];
} fk_kind_name;

fk_kind_name fk_name_of_kind(const fk_field *field);

/// The name of an any map value's type, in quotes: "i32", "text", "vec3".
void fk_print_type(fk_printer *printer, const fk_part *part, const fk_any *any);

/// `"name":value` in braces for the members of a struct, apart from the first `skipped`.
void fk_print_members(fk_printer *printer, const fk_step *step, const void *whole, size_t skipped);

#endif
