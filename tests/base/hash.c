#include "base/hash_wide.h"
#include "support/support.h"

#include <firkin/hash.h>

enum { SAMPLES = 1024, LONGEST = 200 };

static void randomize(unsigned char *bytes, size_t size, dice *rng) {
    for (size_t i = 0; i < size; i++) bytes[i] = (unsigned char)roll(rng, 256);
}

// Flips one bit of the input, or of the seed if `bit` is past the input.
static void assert_avalanche(size_t size, size_t bit, dice *rng) {
    unsigned char bytes[LONGEST + 8] = {0};
    int flips[64] = {0};
    randomize(bytes, size, rng);
    for (int sample = 0; sample < SAMPLES; sample++) {
        // The seed stays 0, the hardest case, unless the input has too few values to sample.
        randomize(bytes + (size < 3 ? 0 : roll(rng, size - 2)), size < 3 ? size + 8 : 3, rng);
        uint64_t hash = fk_hash_bytes(bytes, size, fk_load(bytes + size, 8));
        bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
        hash ^= fk_hash_bytes(bytes, size, fk_load(bytes + size, 8));
        bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
        for (int out = 0; out < 64; out++) flips[out] += (int)(hash >> out & 1);
    }
    // A fair coin has a standard deviation of 16 here; six of those pass once in 500 million.
    for (int out = 0; out < 64; out++)
        if (abs(flips[out] - SAMPLES / 2) > 6 * 16)
            fail_msg("size %zu: bit %zu flips bit %d %d times", size, bit, out, flips[out]);
}

TEST(every_input_bit_flips_every_output_bit_half_the_time) {
    static const size_t sizes[] = {0,  1,  2,  3,  4,  7,  8,  11,  15,
                                   16, 17, 32, 33, 48, 64, 65, 129, LONGEST};
    dice rng = {1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (size_t bit = 0; bit < 8 * sizes[i] + 64; bit++) assert_avalanche(sizes[i], bit, &rng);
}

static int compare_words(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

TEST(sparse_inputs_of_every_length_do_not_collide) {
    static uint64_t hashes[(LONGEST + 1) * (4 * LONGEST + 1)];
    unsigned char bytes[LONGEST] = {0};
    size_t count = 0;
    for (size_t size = 0; size <= LONGEST; size++) {
        hashes[count++] = fk_hash_bytes(bytes, size, 0);
        for (size_t bit = 0; bit < 8 * size; bit++) {
            bytes[bit / 8] = (unsigned char)(1 << bit % 8);
            hashes[count++] = fk_hash_bytes(bytes, size, 0);
            bytes[bit / 8] = 0;
        }
    }
    qsort(hashes, count, sizeof *hashes, compare_words);
    for (size_t i = 1; i < count; i++) assert_true(hashes[i - 1] != hashes[i]);
}

TEST(folded_multiply_agrees_with_long_multiplication) {
    dice rng = {2};
    for (int round = 0; round < 2000; round++) {
        uint64_t a = round ? roll_word(&rng) : UINT64_MAX, b = round ? roll_word(&rng) : UINT64_MAX;
        uint64_t low = 0, high = 0;
        for (int bit = 0; bit < 64; bit++) {
            if (!(b >> bit & 1)) continue;
            low += a << bit;
            high += (bit ? a >> (64 - bit) : 0) + (low < a << bit);
        }
        assert_int_equal(fk_folded_multiply(a, b), low ^ high);
    }
}

static void assert_hashes_as_one_lane_does(const fk_wide_hasher *wide, dice *rng) {
    enum { WIDEST = 40 };
    unsigned char bytes[FK_WIDE_LANES * WIDEST];
    uint64_t hashes[FK_WIDE_LANES], words[FK_WIDE_LANES];
    const uint64_t first = roll_word(rng), step = roll_word(rng), seed = roll_word(rng);
    const size_t stride = 16 + roll(rng, WIDEST - 16);
    randomize(bytes, sizeof bytes, rng);
    wide->begin(hashes, first, step, seed);
    // A factor of all ones has the most carries.
    for (size_t i = 0; i < FK_WIDE_LANES; i++) words[i] = i % 3 ? roll_word(rng) : ~hashes[i];
    wide->mix_words(hashes, words);
    wide->mix_quads(hashes, bytes, stride);
    for (size_t i = 0; i < FK_WIDE_LANES; i++) {
        uint64_t hash = fk_hash_u64(words[i], fk_hash_u64(first + i * step, seed));
        for (size_t at = 0; at < 16; at += 4)
            hash = fk_hash_u64(fk_load(bytes + i * stride + at, 4), hash);
        assert_int_equal(hashes[i], hash);
    }
}

TEST(each_width_of_vector_that_the_processor_has_gives_the_plain_hashes) {
    const fk_wide_hasher *const widths[] = {fk_avx2_hasher(), fk_avx512_hasher()};
    dice rng = {3};
    if (!widths[0] && !widths[1]) skip();
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        for (int round = 0; widths[i] && round < 200; round++)
            assert_hashes_as_one_lane_does(widths[i], &rng);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_input_bit_flips_every_output_bit_half_the_time),
        cmocka_unit_test(sparse_inputs_of_every_length_do_not_collide),
        cmocka_unit_test(folded_multiply_agrees_with_long_multiplication),
        cmocka_unit_test(each_width_of_vector_that_the_processor_has_gives_the_plain_hashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
