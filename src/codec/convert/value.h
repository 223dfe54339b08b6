// Converts a value from one description to another, by the names of its fields. Only what is in
// use is copied, so converting to the same description leaves out the padding.
//
// A problem reads like `.home.x: 300 does not fit u8`, and the caller puts a name before that.
#ifndef FK_CODEC_CONVERT_VALUE_H
#define FK_CODEC_CONVERT_VALUE_H

#include "codec/convert/alias.h"
#include "schema/steps.h"

#define FK_RETIRED_NAME (FK_NO_NAME - 1)

/// One step of the new description, and where its value comes from.
typedef struct fk_conversion {
    const fk_field *from; ///< NULL for a new member.
    const fk_step *to;
    struct fk_conversion *members; ///< One for each step within `to`, or a list's element.
    /// Between named enums: for each old enumerator the new one, FK_NO_NAME or FK_RETIRED_NAME.
    const uint32_t *enumerators;
    fk_list_stores *lists; ///< If either side is a list.
    bool is_in_key;
    bool keeps_values; ///< Nothing changes but places, so a hash by fields stays.
    bool is_identity;  ///< Nor do those, and nothing has to be checked.
    bool is_verbatim;  ///< And every byte is in use.
} fk_conversion;

static inline fk_conversion *fk_conversion_of(const fk_conversion *whole, const fk_step *member) {
    return whole->members + (member - whole->to - 1);
}

/// FK_MISMATCH if no value could be converted. The planner is told the fields below `path` that
/// would be dropped.
fk_status fk_conversion_init(fk_conversion *conversion, const fk_field *from, const fk_field *to,
                             const fk_path *path, const fk_planner *planner);

/// Writes to zeroed memory. FK_MISMATCH if this value cannot be converted, and FK_NOT_FOUND for a
/// key that has a retired enumerator.
fk_status fk_convert_value(const fk_conversion *conversion, const void *from, void *to,
                           fk_problem *problem);

/// Puts the name of a field, or of another part in brackets, before the problem of an FK_MISMATCH.
fk_status fk_fail_below(fk_problem *problem, fk_status status, const char *name, bool is_field);

#endif
