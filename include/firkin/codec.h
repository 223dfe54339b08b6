/// @file
/// Any container as a compact payload, a delta, a checksum or JSON. docs/formats.md has the bytes.
///
/// Functions that read take a type and the bytes of a block, which they trust. Payloads and deltas
/// are never trusted. `options` may be NULL. `scratch` gets back all that it gave before the call
/// returns, so with an arena there, other than the container's, the codec never touches the heap.
///
/// Every function gives FK_INVALID for a type that holds pointers or a struct with no schema, for a
/// faulty schema and for a mode that does not fit, and FK_MISMATCH for a block of another type.
/// All but fk_decode() and fk_apply_delta() also refuse a schema that forgets a member, and those
/// that write payloads and deltas refuse a key that has an unsent field.
/// Comparing two blocks of the same bytes looks at no schema.
#ifndef FK_CODEC_H
#define FK_CODEC_H

#include <firkin/container.h>
#include <firkin/string.h>

FK_BEGIN_C

#define FK_PAYLOAD_HEADER_SIZE 16

typedef enum fk_mode {
    FK_MODE_FIELD = 0, ///< Each field in as many bytes as its schema says.
    FK_MODE_RAW        ///< Numbers, enums, bool and char, with the bytes that they have in memory.
} fk_mode;

/// FK_MODE_RAW, which fails to compile if the stamp `name` holds anything else.
#define FK_MODE_RAW_FOR(name) ((fk_mode)(FK_MODE_RAW + FK_ZERO_IF_RAW(name##_raw_misfits == 0)))

typedef enum fk_op_kind {
    FK_OP_ADD = 1,
    FK_OP_CHANGE,
    FK_OP_REMOVE,
    FK_OP_MOVE,     ///< To another place in an ordered container or a slot map.
    FK_OP_FREE_LIST ///< A slot map or a pool will reuse other slots. It has no key.
} fk_op_kind;

/// One step from an old state of a container to a new one. Keys and values are those of
/// container.h, and last until the visitor returns.
typedef struct fk_op {
    fk_op_kind kind;
    /// The entry's identity in the old state or, if it is added, in the new one.
    const void *key;
    uint32_t ordinal;
    /// Where an added or moved entry is in the new order, if there is one. In an array, a string
    /// and an interner, the index that the op acts on once the earlier ops are done.
    uint32_t place;
    const void *old_value; ///< Of a change or a removal.
    const void *new_value; ///< Of an addition or a change.
} fk_op;

/// Returns whether to go on.
typedef bool (*fk_op_visitor)(void *context, const fk_op *op);

typedef struct fk_codec_options {
    fk_mode mode;
    /// Makes a checksum, a comparison or JSON see what a receiver would: quantized floats, and no
    /// unsent fields. Payloads and deltas always do.
    bool as_quantized;
    /// The most that decoding or applying grows the container's block to, and the most that it
    /// takes from `scratch`. With 0, an input may bring in 16 MiB and 1,024 times its size.
    size_t max_bytes;
    /// The structs that an any map may hold, in the same order on both sides. One that is not
    /// listed gives FK_NOT_FOUND.
    const fk_schema *const *schemas;
    size_t schema_count;
    /// Told each op of a delta once all are applied. It must not change the container.
    fk_op_visitor report;
    void *context;
    /// A delta is written without the check of the state that it starts from, and is applied
    /// without testing one. That saves 4 bytes and a pass over the block on each side, for a caller
    /// that knows by other means which state the receiver has.
    bool skips_state_check;
    /// A list or a long text (list.h) is written as its id alone, since its entity has the rest.
    /// Otherwise writing a type that has one gives FK_INVALID.
    bool sends_list_ids;
} fk_codec_options;

/// Writes the payload of `block` to `out`, and sets `*size`. It allocates nothing.
/// FK_FULL, with `*size` set to what is needed, if `out_size` is less; `out` may be NULL to ask.
/// FK_TOO_LARGE for a value that does not fit its field, and from 4 GiB on.
/// After a failure `out` holds no payload.
FK_API fk_status fk_encode(const fk_type *type, fk_bytes block, void *out, size_t out_size,
                           size_t *size, const fk_codec_options *options);

/// Replaces the container's state with that of `payload`, or fails and changes nothing. Members
/// that were not sent are zeroed. FK_CORRUPT for damaged bytes, FK_MISMATCH for an unknown version,
/// flag or struct, FK_TOO_LARGE past `max_bytes`, FK_FULL if the container cannot grow.
FK_API fk_status fk_decode(fk_container *container, fk_bytes payload, fk_allocator scratch,
                           const fk_codec_options *options);

/// fk_encode() for one struct, which takes no header: just its sent fields.
FK_API fk_status fk_encode_struct(const fk_schema *schema, const void *value, void *out,
                                  size_t out_size, size_t *size);

/// Overwrites the struct, or fails and changes nothing. Members that were not sent are zeroed.
/// FK_CORRUPT unless `payload` is exactly one valid value. It must not lie in the struct.
FK_API fk_status fk_decode_struct(const fk_schema *schema, void *value, fk_bytes payload);

/// Writes what turns the state `from` into the state `to`, which is nothing if a receiver could
/// not tell them apart. It fails as fk_encode() does.
FK_API fk_status fk_encode_delta(const fk_type *type, fk_bytes from, fk_bytes to,
                                 fk_allocator scratch, void *out, size_t out_size, size_t *size,
                                 const fk_codec_options *options);

/// Applies all of a delta or none, and fails as fk_decode() does. FK_MISMATCH too if the container
/// is not in the state that the delta starts from, as quantized. An entry that stays keeps the
/// members that did not change. `delta` must not lie in the container.
FK_API fk_status fk_apply_delta(fk_container *container, fk_bytes delta, fk_allocator scratch,
                                const fk_codec_options *options);

/// Tells `visitor` each op from the state `from` to the state `to`.
FK_API fk_status fk_diff(const fk_type *type, fk_bytes from, fk_bytes to, fk_allocator scratch,
                         fk_op_visitor visitor, void *context, const fk_codec_options *options);

/// Appends a line like `bag[7].charges: 3 != 4`, with no newline, about the lowest identity at
/// which two states differ. `name` is its first word. FK_NOT_FOUND if they are the same, so an
/// unlisted struct gives FK_INVALID here.
FK_API fk_status fk_first_difference(const fk_type *type, fk_bytes a, fk_bytes b,
                                     fk_allocator scratch, const char *name, fk_string *out,
                                     const fk_codec_options *options);

/// Appends such a line, with its newline, for each entry that one state lacks and each field that
/// differs, in the order of fk_diff(). Where only the order or the free list differs, it appends
/// the first difference. FK_NOT_FOUND if they are the same.
FK_API fk_status fk_print_differences(const fk_type *type, fk_bytes a, fk_bytes b,
                                      fk_allocator scratch, const char *name, fk_string *out,
                                      const fk_codec_options *options);

/// Hashes all that fk_diff() compares. It is the same on every platform, and not cryptographic.
FK_API fk_status fk_checksum(const fk_type *type, fk_bytes block, uint64_t *checksum,
                             const fk_codec_options *options);

/// Appends the entries as JSON on one line, whatever the locale.
FK_API fk_status fk_print_json(const fk_type *type, fk_bytes block, fk_string *out,
                               const fk_codec_options *options);

/// The same for one struct.
FK_API fk_status fk_print_struct(const fk_schema *schema, const void *value, fk_string *out);

/// The payloads and deltas of one kind of container in one mode.
typedef struct fk_format {
    const char *name; ///< Such as "multimap/raw". It lasts forever.
    uint8_t version;  ///< The newest. All earlier ones are read too.
} fk_format;

/// The name is NULL if there is no such format.
FK_API fk_format fk_format_of(fk_kind kind, fk_mode mode);

/// Two programs can read each other's payloads and deltas if their hashes are equal.
FK_API fk_status fk_protocol_hash(const fk_type *type, uint64_t *hash,
                                  const fk_codec_options *options);

FK_END_C

#endif
