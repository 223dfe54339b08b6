// The codec's calls as tests make them.
#ifndef TESTS_WIRE_H
#define TESTS_WIRE_H

#include "support/support.h"

#include <firkin/arena.h>
#include <firkin/codec.h>

#define BYTES(...)                                                                                 \
    ((fk_bytes){(const unsigned char[]){__VA_ARGS__}, sizeof((const unsigned char[]){__VA_ARGS__})})

/// The bytes of these two last until the next call of either.
fk_bytes payload_of(const fk_container *container, const fk_codec_options *options);
fk_bytes delta_of(const fk_container *from, const fk_container *to,
                  const fk_codec_options *options);

uint64_t checksum_of(const fk_container *container, const fk_codec_options *options);

/// The texts of these two last until the next call of either. No difference gives "".
const char *difference_of(const fk_container *a, const fk_container *b,
                          const fk_codec_options *options);
const char *json_of(const fk_container *container, const fk_codec_options *options);

typedef fk_status (*reading)(fk_container *container, fk_bytes input, fk_allocator scratch,
                             const fk_codec_options *options);

/// Calls fk_decode() or fk_apply_delta() on a copy of `input` that has no byte to spare, and checks
/// that a failure changes nothing and a success leaves the container sound.
fk_status receive(reading call, fk_container *container, fk_bytes input, fk_allocator scratch,
                  const fk_codec_options *options);

#endif
