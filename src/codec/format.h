// What one call works out about its type and options before it starts.
#ifndef FK_CODEC_FORMAT_H
#define FK_CODEC_FORMAT_H

#include "schema/values.h"
#include "containers/kind.h"

#include <firkin/codec.h>

#define FK_KNOWN_SCHEMA_IDS 32

/// The keys or the values of a container, as this call sees them.
typedef struct fk_part {
    const fk_field *field;
    const fk_step *step;
    const fk_codec_options *options;
    const uint64_t *schema_ids; ///< Those of the first `known_ids` in the options.
    size_t known_ids;
    size_t size, align; ///< Of one in memory, in its erased form.
    uint64_t least;     ///< The fewest bytes that one takes on the wire.
    bool is_fixed;      ///< Each takes `least` bytes.
    bool is_verbatim;   ///< And those are the bytes that it has in memory.
} fk_part;

typedef enum fk_purpose {
    FK_TO_SEND,    ///< Values count as quantized.
    FK_TO_RECEIVE, ///< The same, for any type that a stored payload may have been made with.
    FK_TO_INSPECT, ///< Values count as quantized if the options say so.
    FK_TO_ESCAPE   ///< To send or receive in the form that has escapes, which is never stored.
} fk_purpose;

/// It points into itself, so it cannot be copied.
typedef struct fk_codec {
    const fk_type *type;
    const fk_codec_options *options;
    const fk_kind_ops *ops;
    fk_family family;
    fk_purpose purpose;
    fk_part key, value;
    uint64_t schema_ids[FK_KNOWN_SCHEMA_IDS];
    fk_step_buffer steps;
} fk_codec;

/// Whether a key or a value is sound and, unless it is only to be received, has no gaps.
fk_status fk_check_part(const fk_field *field, fk_purpose purpose);

/// The checks that take constant time. It leaves the parts to fk_codec_examine().
fk_status fk_codec_begin(fk_codec *codec, const fk_type *type, const fk_codec_options *options,
                         fk_purpose purpose);

/// Checks the schemas, which no one has done for a stamp, and compiles them.
fk_status fk_codec_examine(fk_codec *codec);

/// Both of those.
fk_status fk_codec_init(fk_codec *codec, const fk_type *type, const fk_codec_options *options,
                        fk_purpose purpose);

/// Whether the block is of the type, and an any map's structs are all listed.
fk_status fk_codec_accept(const fk_codec *codec, fk_bytes block);

/// fk_codec_init() and fk_codec_accept(), to read a block.
fk_status fk_codec_init_on(fk_codec *codec, const fk_type *type, fk_bytes block,
                           const fk_codec_options *options, fk_purpose purpose);

/// fk_codec_init(), to write to a container with memory from `scratch`.
fk_status fk_codec_init_for(fk_codec *codec, const fk_container *container, fk_allocator scratch,
                            const fk_codec_options *options);

/// What the protocol hash has for a value of that type. The field passes fk_field_check_layout().
uint64_t fk_hash_element_type(const fk_field *element);

/// fk_format_of(), for a kind or NULL.
fk_format fk_format_for(const fk_kind_ops *ops, fk_mode mode);

/// Such as "ordered_map". It lasts forever.
fk_text fk_name_of_container(const fk_type *type);

/// fk_checksum() of a block that the codec has accepted.
uint64_t fk_checksum_block(const fk_codec *codec, fk_bytes block);

/// The same in steps, for an array whose elements lie in several runs. `rank` is the first one's.
uint64_t fk_sum_elements(const fk_codec *codec, const void *elements, size_t count, uint64_t rank);
uint64_t fk_checksum_of_sum(uint64_t sum, uint32_t count);

/// How much memory `input` may claim.
uint64_t fk_codec_allowance(const fk_codec *codec, fk_bytes input);

/// Whether entries that keep their identity also have an order, in which they can move.
static inline bool fk_codec_has_moves(const fk_codec *codec) {
    return codec->family == FK_FAMILY_ORDERED || codec->ops->has_generations;
}

/// Describes the key of a walk or an op, also where an index or a handle takes its place.
static inline fk_field fk_identity_field(const fk_type *type) {
    if (type->key.size) return type->key;
    return fk_ops_of(type)->has_generations
               ? (fk_field){.kind = FK_DATA_HANDLE, .size = sizeof(fk_handle)}
               : (fk_field){.kind = FK_DATA_UNSIGNED, .size = sizeof(uint32_t)};
}

#endif
