// Prints a digest of many quantized values, for same_levels.sh.
#include <firkin/declare.h>
#include <firkin/hash.h>

#include <stdio.h>

FK_STRUCT(quat, (float, x), (float, y), (float, z), (float, w));

static fk_field wrapped_or_stepped(fk_field range, uint32_t wraps) {
    fk_field field = {"x", FK_DATA_FLOAT, .size = range.size};
    field.quantizing = wraps ? FK_QUANTIZE_ANGLE : FK_QUANTIZE_STEP;
    if (!wraps) field.step = range.bits % 2 ? 0.01 : 3e-7;
    if (wraps) field.bits = 2 + range.bits % 19, field.min = -0.1, field.max = 0.37;
    return field;
}

// Each number is from 0.25 to 1 in size, so that about a third are near enough to a unit.
static uint64_t mix_rotation(uint64_t word, uint32_t bits, uint64_t digest) {
    const uint64_t other = fk_hash_u64(word, 1), kept = 0x80FFFFFF80FFFFFF,
                   set = 0x3E0000003E000000;
    uint64_t value[] = {((word & kept) | set) + 0x0080000000800000,
                        ((other & kept) | set) + 0x0080000000800000};
    const fk_field field = {"x",
                            FK_DATA_STRUCT,
                            0,
                            sizeof(quat),
                            bits,
                            &quat_schema,
                            .quantizing = FK_QUANTIZE_ROTATION};
    digest += fk_field_quantize(&field, value);
    return fk_hash_bytes(value, sizeof value, digest);
}

int main(void) {
    static const double ranges[][2] = {{0, 100}, {-1, 1}, {0.1, 0.7}, {-33.3, 1e5}, {-9, -1e-3}};
    uint64_t digest = 0;
    for (uint32_t i = 0; i < 400000; i++) {
        const double *range = ranges[i % 5];
        fk_field field = {"x",           FK_DATA_FLOAT,   0,
                          i % 2 ? 4 : 8, 2 + i % 31,      NULL,
                          range[0],      .max = range[1], .is_clamped = i % 3 != 0};
        // Made of bits, since arithmetic here would depend on the flags too. Some are NaN.
        uint64_t word = fk_hash_u64(i, FK_ROOT_23);
        uint64_t value = i % 2 ? (word & 0x83FFFFFF) | 0x3C000000
                               : (word & 0x807FFFFFFFFFFFFF) | 0x3F80000000000000;
        if (i % 7 < 3) value += i % 2 ? 0x04000000 : 0x0080000000000000;
        if (i % 101 == 0) value |= i % 2 ? 0x7FC00000 : 0x7FF8000000000000;
        if (i % 13 < 2) field = wrapped_or_stepped(field, i % 13);
        if (i % 17 == 0) digest = mix_rotation(word, 2 + i % 19, digest);
        const fk_status status = fk_field_quantize(&field, &value);
        if (status != FK_OK && (field.is_clamped || status != FK_TOO_LARGE)) return 1;
        digest = fk_hash_u64(value, fk_hash_u64(status == FK_OK, digest));
    }
    return printf("%llx\n", (unsigned long long)digest) < 0;
}
