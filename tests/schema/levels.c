// Prints a digest of many quantized values, for same_levels.sh.
#include <firkin/hash.h>
#include <firkin/schema.h>

#include <stdio.h>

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
        const fk_status status = fk_field_quantize(&field, &value);
        if (status != FK_OK && (field.is_clamped || status != FK_TOO_LARGE)) return 1;
        digest = fk_hash_u64(value, fk_hash_u64(status == FK_OK, digest));
    }
    return printf("%llx\n", (unsigned long long)digest) < 0;
}
