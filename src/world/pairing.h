// Compares a component or a named container with its namesake, whose type may be another.
#ifndef FK_WORLD_PAIRING_H
#define FK_WORLD_PAIRING_H

#include "codec/report.h"

#include <firkin/world.h>
#include "codec/convert/container.h"

/// It points into itself, so it cannot be copied.
typedef struct fk_pairing {
    const char *name;
    const fk_component_options *sides[2]; ///< One may be NULL.
    bool types_differ, is_comparable;
    bool converts[2];
    fk_converter converters[2];
    fk_type types[2]; ///< Each side's. That of a struct is an array of them.
    fk_type type;     ///< As which both are compared.
    fk_codec_options options;
} fk_pairing;

/// Reports it if the types differ. The report is at the path that comes before the name.
void fk_pairing_init(fk_pairing *pairing, const fk_component_options *a,
                     const fk_component_options *b, fk_workspace *memory, fk_report *report);

/// Each is a struct, a block, anything for a tag, or NULL where it is absent.
bool fk_pairing_sees_same_bytes(const fk_pairing *pairing, const void *a, const void *b);

/// Reports their differences below the name, which it adds to the report's path.
void fk_pairing_report(fk_pairing *pairing, const void *a, const void *b, fk_allocator scratch,
                       fk_report *report);

#endif
