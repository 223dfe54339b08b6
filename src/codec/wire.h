// One value as bytes on the wire: its fields in schema order, little-endian, each in whole bytes.
#ifndef FK_CODEC_WIRE_H
#define FK_CODEC_WIRE_H

#include <firkin/schema.h>

bool fk_wire_can_carry(const fk_field *field);

uint64_t fk_wire_size(const fk_field *field);

/// Returns the end of what it wrote, or NULL if the value does not fit its field.
unsigned char *fk_wire_write(const fk_field *field, const unsigned char *value, unsigned char *out);

/// Returns the end of what it read, or NULL for bytes that fk_wire_write() never writes.
const unsigned char *fk_wire_read(const fk_field *field, const unsigned char *in,
                                  unsigned char *value);

#endif
