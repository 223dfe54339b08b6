// The names of types in a fields file, as C, Rust, C# and NumPy spell them.
#ifndef TOOLS_REPLAY_FIELD_TYPE_H
#define TOOLS_REPLAY_FIELD_TYPE_H

#include "replay/csv.h"

/// The most bytes in a text field. Each entity has room for the field's longest text.
#define MAX_TEXT_SIZE 4095

/// Gives the field a type. `bits` is 32 or 64 for a float, and 8 for each byte of a text.
void field_set_type(fk_field *field, fk_data_kind kind, unsigned bits);

/// Gives the field the type in the columns `type` and `bits` of the table's current row.
bool field_read_type(fk_field *field, const csv *table, problem *why);

#endif
