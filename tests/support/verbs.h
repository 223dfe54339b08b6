// Every verb, for blocks that were accepted but may have been tampered with. Answers may be wrong
// and changes refused, but nothing may fault or hang.
#ifndef TESTS_VERBS_H
#define TESTS_VERBS_H

#include "support/support.h"

#include <firkin/codec.h>

/// Looks, walks and checks, and changes nothing.
void use_reading_verbs(const fk_container *container);

/// The stamped verbs, for a container of a sample's type.
void use_stamped_verbs(fk_container *container);

/// The erased interface, with the entries of `donor`, which is sound and of the same type.
void use_erased_verbs(fk_container *container, const fk_container *donor);

/// Sends, compares and prints it, and has it receive the donor's state.
void use_codec(fk_container *container, const fk_container *donor, const fk_codec_options *options);

#endif
