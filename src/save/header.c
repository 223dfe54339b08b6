// Tells a save from other bytes, and says what happened to one that is not whole.
#include "base/errors/problem.h"
#include "save/save.h"

#include <firkin/hash.h>

#include <inttypes.h>

// As in PNG, whatever treats the file as text spoils this.
static const unsigned char mark[8] = {0x89, 'F', 'K', 'N', '\r', '\n', 0x1A, '\n'};

static uint64_t checksum_of(const void *bytes, uint64_t start, uint64_t end) {
    return fk_hash_bytes((const unsigned char *)bytes + start, (size_t)(end - start), FK_ROOT_31);
}

static uint64_t header_checksum(fk_save_header header) {
    memcpy(header.mark, mark, sizeof mark);
    return checksum_of(&header, 0, offsetof(fk_save_header, header_checksum));
}

void fk_save_seal(unsigned char *bytes, uint32_t version, uint32_t game_version, uint64_t size,
                  uint64_t catalog) {
    fk_save_header header = {.version = version,
                             .game_version = game_version,
                             .size = size,
                             .catalog = catalog,
                             .body_checksum = checksum_of(bytes, sizeof header, catalog),
                             .catalog_checksum = checksum_of(bytes, catalog, size)};
    memcpy(header.mark, mark, sizeof mark);
    header.header_checksum = header_checksum(header);
    memcpy(bytes, &header, sizeof header);
}

static fk_status refuse_other(fk_text start, fk_problem *problem) {
    static const struct {
        fk_text mark;
        const char *name;
    } packers[] = {{{"\x1F\x8B", 2}, "gzip"},
                   {{"PK\3\4", 4}, "zip"},
                   {{"\x28\xB5\x2F\xFD", 4}, "zstd"},
                   {{"\3757zXZ", 5}, "xz"},
                   {{"BZh", 3}, "bzip2"}};
    for (size_t i = 0; i < sizeof packers / sizeof *packers; i++)
        if (fk_text_find(start, packers[i].mark) == 0)
            return fk_fail(problem, FK_MISMATCH,
                           "it is not a Firkin save, but %s data that may hold one: unpack it",
                           packers[i].name);
    const size_t letters = fk_text_find(fk_text_slice(start, 0, 12), fk_text_of("FKN"));
    const bool ends_a_line = letters != FK_NO_POSITION && letters + 3 < start.size &&
                             (start.data[letters + 3] == '\r' || start.data[letters + 3] == '\n');
    if (letters != 0 && ends_a_line)
        return fk_fail(problem, FK_CORRUPT, "the save is damaged: it was copied or edited as text");
    return fk_fail(problem, FK_MISMATCH, "it is not a Firkin save");
}

fk_status fk_save_read_header(fk_bytes start, fk_save_header *header, fk_problem *problem) {
    const size_t size = fk_min_size(start.size, sizeof *header);
    *header = (fk_save_header){.size = 0};
    if (size == 0) return fk_fail(problem, FK_CORRUPT, "the save is truncated: it is empty");
    memcpy(header, start.data, size);
    const bool is_marked = memcmp(header->mark, mark, fk_min_size(size, sizeof mark)) == 0;
    const bool is_sealed =
        size == sizeof *header && header->header_checksum == header_checksum(*header);
    if (!is_marked && !is_sealed) return refuse_other((fk_text){start.data, size}, problem);
    if (size < sizeof *header)
        return fk_fail(problem, FK_CORRUPT, "the save is truncated: it ends within its header");
    if (is_marked && is_sealed && header->version > FK_SAVE_VERSION)
        return fk_fail(problem, FK_MISMATCH,
                       "the save has a newer format, version %" PRIu32
                       ", and this build reads up to %d",
                       header->version, FK_SAVE_VERSION);
    if (!is_marked || !is_sealed || header->version == 0 ||
        (header->version < 3 && header->game_version) || header->reserved ||
        header->catalog < sizeof *header || header->catalog >= header->size)
        return fk_fail(problem, FK_CORRUPT, "the save is damaged in its header");
    return FK_OK;
}

fk_status fk_save_check_size(const fk_save_header *header, uint64_t size, fk_problem *problem) {
    if (size < header->size)
        return fk_fail(problem, FK_CORRUPT,
                       "the save is truncated: it has %" PRIu64 " of its %" PRIu64 " bytes", size,
                       header->size);
    if (size > header->size)
        return fk_fail(problem, FK_CORRUPT,
                       "the save is damaged: more follows its %" PRIu64 " bytes", header->size);
    return size <= PTRDIFF_MAX
               ? FK_OK
               : fk_fail(problem, FK_TOO_LARGE, "the save is too large for this build");
}

fk_status fk_save_check_sums(const fk_save_header *header, fk_bytes bytes, fk_trust trust,
                             fk_problem *problem) {
    if (checksum_of(bytes.data, header->catalog, header->size) != header->catalog_checksum)
        return fk_fail(problem, FK_CORRUPT,
                       "the save is damaged: its schemas do not match their checksum");
    if (trust != FK_TRUST &&
        checksum_of(bytes.data, sizeof *header, header->catalog) != header->body_checksum)
        return fk_fail(problem, FK_CORRUPT,
                       "the save is damaged: its data do not match their checksum");
    return FK_OK;
}
