// The types of a trace's fields, and the record that holds one entity's.
#ifndef TOOLS_REPLAY_FIELDS_H
#define TOOLS_REPLAY_FIELDS_H

#include "replay/trace.h"

#define FK_NAME field_list
#define FK_VALUE fk_field
#include <firkin/array.h>

#define FK_NAME column_list
#define FK_VALUE size_t
#include <firkin/array.h>

typedef struct fields {
    field_list list;     ///< In the order of the trace's columns.
    column_list columns; ///< Of each field.
    column_list notes;   ///< The columns that a fields file leaves out.
    fk_string names;     ///< One after another, each with its NUL.
    fk_schema schema;    ///< Ready after fields_lay_out().
    size_t text_count;   ///< The same.
} fields;

/// Makes a field, with no type yet, for each of the trace's. Call fields_free() either way.
bool fields_init(fields *all, const trace *in, problem *why);

/// Takes the types from a table with the columns `field`, `type` and `bits`.
bool fields_load(fields *all, const char *path, const trace *in, problem *why);

/// Takes the narrowest types that hold the trace's values. It reads the trace and rewinds it.
bool fields_infer(fields *all, trace *in, problem *why);

/// Places the fields in a record, and fills in the schema.
void fields_lay_out(fields *all);

/// Reads the trace's current row over the entity's `record`. A decimal number among the notes is
/// an error, since it may be a forgotten field.
bool fields_read_record(const fields *all, trace *in, void *record, problem *why);

/// Safe on zeroed fields.
void fields_free(fields *all);

#endif
