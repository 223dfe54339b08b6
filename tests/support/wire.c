#include "support/wire.h"

static unsigned char wire[1 << 21];

fk_bytes payload_of(const fk_container *container, const fk_codec_options *options) {
    fk_bytes block = fk_container_bytes(container);
    size_t needed = 0, size = 0;
    assert_int_equal(fk_encode(container->type, block, NULL, 0, &needed, options), FK_FULL);
    assert_true(needed < sizeof wire);
    wire[needed] = 0x5A;
    assert_ok(fk_encode(container->type, block, wire, needed, &size, options));
    assert_int_equal(size, needed);
    assert_int_equal(wire[needed], 0x5A);
    return (fk_bytes){wire, size};
}

fk_bytes delta_of(const fk_container *from, const fk_container *to,
                  const fk_codec_options *options) {
    fk_bytes a = fk_container_bytes(from), b = fk_container_bytes(to);
    size_t needed = 0, size = 0;
    fk_status status = fk_encode_delta(to->type, a, b, fk_heap(), NULL, 0, &needed, options);
    assert_int_equal(status, needed ? FK_FULL : FK_OK);
    assert_true(needed < sizeof wire);
    wire[needed] = 0x5A;
    assert_ok(fk_encode_delta(to->type, a, b, fk_heap(), wire, needed, &size, options));
    assert_int_equal(size, needed);
    assert_int_equal(wire[needed], 0x5A);
    return (fk_bytes){wire, size};
}

uint64_t checksum_of(const fk_container *container, const fk_codec_options *options) {
    uint64_t checksum = 0;
    assert_ok(fk_checksum(container->type, fk_container_bytes(container), &checksum, options));
    return checksum;
}

static fk_string empty_text(void) {
    static unsigned char room[1 << 16];
    static fk_arena arena;
    fk_arena_free(&arena);
    fk_arena_init_buffer(&arena, room, sizeof room);
    fk_string text;
    assert_ok(fk_string_init(&text, fk_arena_allocator(&arena), 0));
    return text;
}

const char *difference_of(const fk_container *a, const fk_container *b,
                          const fk_codec_options *options) {
    fk_string text = empty_text();
    fk_status status = fk_first_difference(a->type, fk_container_bytes(a), fk_container_bytes(b),
                                           fk_heap(), "bag", &text, options);
    assert_int_equal(status, fk_string_is_empty(&text) ? FK_NOT_FOUND : FK_OK);
    return fk_string_c_str(&text);
}

const char *json_of(const fk_container *container, const fk_codec_options *options) {
    fk_string text = empty_text();
    assert_ok(fk_print_json(container->type, fk_container_bytes(container), &text, options));
    return fk_string_c_str(&text);
}

fk_status receive(reading call, fk_container *container, fk_bytes input, fk_allocator scratch,
                  const fk_codec_options *options) {
    fk_bytes before = fk_container_bytes(container);
    before.data = copy_of(before);
    // At an odd address, and ending where its allocation does.
    unsigned char *exact = malloc(input.size + 1);
    assert_non_null(exact);
    memcpy(exact + 1, input.data, input.size);
    fk_status status = call(container, (fk_bytes){exact + 1, input.size}, scratch, options);
    if (status == FK_OK)
        assert_ok(fk_container_check(container));
    else
        assert_same_bytes(fk_container_bytes(container), before);
    free(exact);
    free_copy(before.data);
    return status;
}
