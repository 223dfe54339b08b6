// The reader of `firkin replay`. An input is a choice of options and a trace, and perhaps after a
// form feed a table of its fields.
#define _DEFAULT_SOURCE // NOLINT: the C library asks for this name.
#include "replay/replay.h"
#include "target.h"

enum { IS_COMPACT = 1, HAS_COMMA = 2, HAS_POINT = 4, IS_LOSSY = 8 };
static char paths[2][32];

// The files have no names, so that none is left behind.
void set_up_target(void) {
    for (size_t i = 0; i < 2; i++) {
        FILE *file = tmpfile();
        assert_non_null(file);
        (void)snprintf(paths[i], sizeof *paths, "/dev/fd/%d", fileno(file));
    }
}

void make_seeds(void (*keep)(fk_bytes)) {
    static const char *const seeds[] = {
        "tick,entity,x,n\n0,7,1.5,-300\n0,9,1e3,4\n2,7,nan,70000\n",
        "\xEF\xBB\xBFsep=;\r\n\"Tick\";entity;a b\r\n0;1;\"1,5\"\r\n# note\r\n1;1;-2,25\r\n",
        "A title\n\n,tick\tx\ntick|entity|on\n3|4|1\n4|4|0\n",
        "Unnamed: 0,tick,entity,on,state\n0,0,-1,True,idle\n#a\n1,0x1F,-1,,\n2,32,bob,false,7\n",
        "tick,entity,s\n0,a,hi\ntick,entity,s\n1,a,\n\ffield,type\ns,text\n",
        "tick,entity,x,n,note\n0,1,0.5,3,a\n1,1,2,-4,b\n\ffield,type,bits\nx,f32,32\nn,i,5\n"};
    static const char narrow[] = "tick\tentity\tx\n0\t1\t2\n";
    unsigned char wide[2 * sizeof narrow] = {0xFF, 0xFE};
    for (size_t i = 0; i + 1 < sizeof narrow; i++) wide[2 + 2 * i] = (unsigned char)narrow[i];
    for (size_t choice = 0; choice <= IS_COMPACT; choice++) {
        keep_numbered(keep, choice, (fk_bytes){wide, sizeof wide});
        for (size_t i = 0; i < COUNT_OF(seeds); i++)
            keep_numbered(keep, choice, (fk_bytes){seeds[i], strlen(seeds[i])});
    }
}

bool try_input(fk_bytes input) {
    const uint32_t choice = take_number(&input, 2);
    const size_t end = fk_text_find((fk_text){input.data, input.size}, fk_text_of("\f"));
    write_file(paths[0], take_bytes(&input, end));
    const bool has_fields = take_number(&input, 1) != 0;
    write_file(paths[1], input);
    const replay_options options = {has_fields ? paths[1] : NULL,
                                    (char)(choice & HAS_COMMA   ? ','
                                           : choice & HAS_POINT ? '.'
                                                                : 0),
                                    choice & IS_COMPACT,
                                    {.loss = choice & IS_LOSSY ? 0.3 : 0, .clients = 1}};
    replay_totals totals = {0};
    problem why = {{0}};
    const bool is_accepted = play_trace(paths[0], &options, &totals, &why);
    assert_true(is_accepted ? totals.mismatches == 0 : has_failed(&why));
    return is_accepted;
}
