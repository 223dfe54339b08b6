// A schema compiled into a flat list of steps. This is the form that encoding, comparing, hashing,
// checking, converting and replication all run.
//
// Each field is one step, and a struct's step is followed by those of its members. Neighbouring
// members that are plain bytes are joined into a run, which is one memcpy() or memcmp().
//
// Compiling allocates nothing. If a struct's steps do not fit the caller's memory, each is compiled
// when a loop reaches it, so the loops are the same either way:
//
//     fk_lone_step spare;
//     for (const fk_step *m = NULL; (m = fk_next_member(step, m, &spare));) ...
#ifndef FK_SCHEMA_STEPS_H
#define FK_SCHEMA_STEPS_H

#include "schema/field.h"
#include "schema/quantize.h"

/// How values are seen. With no flag, as a receiver sees them.
enum {
    FK_FORM_EXACT = 1,     ///< Floats are not quantized, and unsent fields count.
    FK_FORM_RAW = 2,       ///< A number takes as many bytes on the wire as in memory.
    FK_FORM_UNCHECKED = 4, ///< Bools, enums and narrow integers are plain bytes, as for a copy.
    FK_FORM_ESCAPES = 8 ///< A number that does not fit its field is written whole (codec/value.c).
};

typedef enum fk_step_kind {
    FK_STEP_WORD,  ///< A number that is not quantized, a bool, a char or an id.
    FK_STEP_LEVEL, ///< A quantized float or rotation, or a named enum.
    FK_STEP_TEXT,  ///< A fixed string.
    FK_STEP_STRUCT,
    FK_STEP_VIEW, ///< An `fk_text` or an `fk_any`, which is never a member.
    FK_STEP_BYTES ///< Anything else, or nothing.
} fk_step_kind;

/// What an element is or holds at any depth, so that a pass can skip what does not concern it.
enum {
    FK_HAS_LEVELS = 1,
    FK_HAS_LIMITS = 2, ///< Integers that may not have every value of their size.
    FK_HAS_BOOLS = 4,
    FK_HAS_TEXT = 8,
    FK_HAS_COUNTS = 16, ///< Bounded arrays, optional members and the cases of unions.
    FK_HAS_VIEWS = 32,
    FK_HAS_GAPS = 64, ///< Padding, unsent members, or members that are listed out of order.
    FK_HAS_ENTITIES = 128,
    FK_HAS_LISTS = 256,
    FK_HAS_NAMES = 512,    ///< Named enums.
    FK_HAS_VARINTS = 1024, ///< Floats with a step.
    FK_HAS_ESCAPES = 2048, ///< Integers and levels, in the form that has escapes.

    FK_HAS_IDS = FK_HAS_ENTITIES | FK_HAS_LISTS,
    FK_SIZE_VARIES = FK_HAS_TEXT | FK_HAS_COUNTS | FK_HAS_VIEWS | FK_HAS_VARINTS | FK_HAS_ESCAPES,
    FK_MAY_BE_UNREADABLE = FK_HAS_BOOLS | FK_HAS_TEXT | FK_HAS_COUNTS | FK_HAS_NAMES
};

/// All but the run is about one element, even if the field is an array.
typedef struct fk_step {
    const fk_field *field;
    const fk_quantizer *quantizer; ///< Of a level.
    uint64_t most;  ///< The highest word or level. A signed word counts from its lowest.
    uint64_t least; ///< The fewest bytes that it takes on the wire.
    uint32_t offset, size;
    uint32_t extent;     ///< How many of the following steps lie within it.
    uint32_t run_size;   ///< How many bytes from its offset on are plain,
    uint32_t run_extent; ///< and how many of the following steps lie within those.
    uint16_t member_count, traits;
    uint8_t kind, form;
    bool is_signed;
} fk_step;

/// A step by itself. It points into itself, so it cannot be copied.
typedef struct fk_lone_step {
    fk_step step;
    fk_quantizer quantizer;
} fk_lone_step;

/// Memory that steps fill from the front, and their quantizers from the back.
typedef struct fk_step_room {
    fk_step *steps;
    fk_quantizer *quantizers;
} fk_step_room;

/// Enough for the structs of nearly any game, and small enough for a stack.
typedef union fk_step_buffer {
    fk_step steps[128];
    fk_quantizer quantizers[90];
} fk_step_buffer;

static inline fk_step_room fk_room_in(fk_step_buffer *buffer) {
    return (fk_step_room){buffer->steps, buffer->quantizers + 90};
}

/// How many steps the field has in the exact form.
uint64_t fk_step_count(const fk_field *field);

/// Compiles a field that passes fk_field_check_layout(). The room must hold its first step.
/// Its members leave room for that of one more field.
const fk_step *fk_compile(const fk_field *field, unsigned form, fk_step_room *room);

/// The same without a look at a struct's members, for one value. A struct then has every trait.
const fk_step *fk_compile_alone(const fk_field *field, unsigned form, fk_lone_step *out);

/// fk_next_member() in a struct whose members have no steps yet.
const fk_step *fk_compile_member(const fk_step *whole, const fk_step *previous, fk_lone_step *out);

/// The member after `previous`, or the first if that is NULL. NULL after the last.
FK_INLINE const fk_step *fk_next_member(const fk_step *whole, const fk_step *previous,
                                        fk_lone_step *spare) {
    if (FK_UNLIKELY(!whole->extent)) return fk_compile_member(whole, previous, spare);
    const fk_step *last = previous ? previous + previous->extent : whole;
    return last == whole + whole->extent ? NULL : last + 1;
}

/// The same, for a loop that has handled all of the run that `previous` starts, if it starts one.
FK_INLINE const fk_step *fk_next_run(const fk_step *whole, const fk_step *previous,
                                     fk_lone_step *spare) {
    if (FK_UNLIKELY(!whole->extent)) return fk_compile_member(whole, previous, spare);
    const fk_step *last = previous ? previous + previous->run_extent : whole;
    return last == whole + whole->extent ? NULL : last + 1;
}

/// Whether the bytes of an element in memory are all that there is to it.
static inline bool fk_step_is_plain(const fk_step *step) {
    return (step->traits & ~FK_HAS_IDS) == 0;
}

/// `word` is extended as fk_field_word() does.
FK_INLINE bool fk_step_allows(const fk_step *step, uint64_t word) {
    return word + (step->is_signed ? step->most / 2 + 1 : 0) <= step->most;
}

#endif
