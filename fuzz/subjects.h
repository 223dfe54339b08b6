// Types of every kind, with every sort of key and value, and a few states of each.
#ifndef FUZZ_SUBJECTS_H
#define FUZZ_SUBJECTS_H

#include "support/states.h"

enum { STATE_COUNT = 4 };

typedef struct subject {
    const fk_type *type;
    fk_codec_options options;
    bool is_stamped;                  ///< As a sample is.
    fk_container states[STATE_COUNT]; ///< Each is made from the one before.
} subject;

void set_up_subjects(void);
size_t count_subjects(void);

/// Any number names one.
const subject *subject_at(size_t number);

/// Goes on with a container that has accepted an input. It must be sound, and can be sent on.
void use_received(const subject *s, fk_container *container);

#endif
