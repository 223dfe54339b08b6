// Whole values on the wire: their fields in the schema's order, little-endian, each in whole bytes.
#ifndef FK_CODEC_VALUE_H
#define FK_CODEC_VALUE_H

#include "codec/bytes.h"
#include "codec/format.h"

void fk_write_text(fk_writer *out, fk_text text);

/// Views the reader's bytes.
fk_text fk_read_text(fk_reader *in);

/// `count` adjacent elements of a step that is no view.
void fk_write_elements(fk_writer *out, const fk_step *step, const void *elements, size_t count);

/// The same, into zeroed memory. Escapes aside, it takes only bytes that the writer could have
/// made.
void fk_read_elements(fk_reader *in, const fk_step *step, void *elements, size_t count);

/// Fails where that would, and writes nothing.
void fk_skip_elements(fk_reader *in, const fk_step *step, size_t count);

/// A count or a flag, and nothing for another member. Both return how many elements follow.
uint32_t fk_write_count(fk_writer *out, const fk_field *member, const void *whole);
uint32_t fk_read_count(fk_reader *in, const fk_field *member, void *whole);

void fk_write_value(fk_writer *out, const fk_part *part, const void *value);

/// Adds how many of the value's numbers need an escape. It fails if the value cannot be written
/// even so: FK_NOT_FOUND for a struct that is not listed, and otherwise FK_TOO_LARGE.
fk_status fk_count_escapes(const fk_part *part, const void *value, uint64_t *escapes);

/// Reads `count` of the part into zeroed memory.
void fk_read_values_to(fk_reader *in, const fk_part *part, void *values, size_t count);

/// The same into the reader's workspace, once it is sure that the bytes could hold so many.
/// NULL on failure.
void *fk_read_values(fk_reader *in, const fk_part *part, size_t count);

/// Whether a container of this header takes an entry that was read: an any map limits both parts.
bool fk_require_storable(fk_reader *in, const fk_type *type, const fk_header *header,
                         const void *key, const void *value);

#endif
