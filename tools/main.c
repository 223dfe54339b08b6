// The arguments and exit status of the `firkin` command.
#include "commands.h"
#include "number.h"
#include "saves.h"

#include <errno.h>

static const char usage[] =
    "Usage: firkin inspect SAVE [--json]\n"
    "       firkin verify SAVE\n"
    "       firkin diff SAVE SAVE\n"
    "       firkin replay TRACE.csv [--fields FIELDS.csv] [--decimal point|comma]\n"
    "       firkin demo [--seed N] [--ticks N]\n"
    "       firkin --help | --version\n"
    "\n"
    "inspect Lists a save's components and containers, with their sizes.\n"
    "        --json     prints all of it instead: schemas, entities and entries\n"
    "verify  Checks every byte of a save, and says what is wrong with a bad one.\n"
    "diff    Prints a line for each difference, with the first save on the left.\n"
    "\n"
    "The next two show what a game's state costs on the wire. Each tick they encode a map\n"
    "from entity to record, decode that into a second map, and check that the two agree.\n"
    "\n"
    "replay  Plays a trace: the columns tick, entity and any numeric fields, with a row\n"
    "        per entity per tick.\n"
    "        --fields   a table of field, type (u, i, f32, f64) and bits; without it\n"
    "                   the types are inferred in a first pass\n"
    "        --decimal  the decimal mark, if the numbers leave it in doubt\n"
    "demo    Plays a built-in game, by default for 2000 ticks with seed 1.\n"
    "\n"
    "The file - is standard input. After --, every argument is a file.\n"
    "Exit status: 0 if all is well; 1 if verify finds a bad save, diff a difference, or\n"
    "replay or demo a mismatch; 2 for trouble.\n";

typedef struct option {
    const char *name;
    const char *value; // The default, until one is given.
    bool is_switch;    // It takes no value, and gets its own name as one.
} option;

static bool read_option(char ***args, option options[2], problem *why) {
    const char *arg = **args;
    fk_text name = {arg, strcspn(arg, "=")};
    option *found = NULL;
    for (int i = 0; i < 2; i++)
        if (fk_text_equal(name, fk_text_of(options[i].name))) found = &options[i];
    if (!found) return fail(why, "unknown option %s; try --help", arg);
    if (found->is_switch && arg[name.size]) return fail(why, "%s takes no value", found->name);
    found->value = found->is_switch ? arg : arg[name.size] ? arg + name.size + 1 : *++*args;
    return found->value || fail(why, "%s needs a value", found->name);
}

// Takes `--name value`, `--name=value` and up to `room` operands.
static bool read_arguments(char **args, option options[2], const char **operands, size_t room,
                           problem *why) {
    for (bool takes_options = true; *args; args++) {
        if (takes_options && strcmp(*args, "--") == 0) {
            takes_options = false;
        } else if (takes_options && (*args)[0] == '-' && (*args)[1]) {
            if (!read_option(&args, options, why)) return false;
        } else {
            if (room-- == 0) return fail(why, "unexpected argument %s; try --help", *args);
            *operands++ = *args;
        }
    }
    return true;
}

static int run_on_saves(const char *command, char **args, problem *why) {
    const bool is_diff = strcmp(command, "diff") == 0, is_inspect = strcmp(command, "inspect") == 0;
    option options[2] = {{is_inspect ? "--json" : NULL, NULL, true}};
    const char *paths[2] = {NULL, NULL};
    if (!read_arguments(args, options, paths, is_diff ? 2 : 1, why)) return EXIT_TROUBLE;
    if (!paths[0] || (is_diff && !paths[1])) {
        fail(why, "%s needs %s; try --help", command, is_diff ? "two saves" : "a save");
        return EXIT_TROUBLE;
    }
    if (is_diff) return diff_saves(paths[0], paths[1], stdout, why);
    return is_inspect ? inspect_save(paths[0], options[0].value != NULL, stdout, why)
                      : verify_save(paths[0], stdout, why);
}

static bool run_replay(char **args, replay_totals *totals, problem *why) {
    option options[] = {{"--fields", NULL, false}, {"--decimal", NULL, false}};
    const char *path = NULL;
    if (!read_arguments(args, options, &path, 1, why)) return false;
    const char *fields_path = options[0].value, *decimal = options[1].value;
    if (!path) return fail(why, "replay needs a trace, or - for standard input; try --help");
    if (fields_path && strcmp(path, "-") == 0 && strcmp(fields_path, "-") == 0)
        return fail(why, "the trace and the fields cannot both come from standard input");
    char mark = 0;
    if (decimal && strcmp(decimal, "point") == 0) mark = '.';
    if (decimal && strcmp(decimal, "comma") == 0) mark = ',';
    if (decimal && !mark) return fail(why, "--decimal is point or comma, not %s", decimal);
    return play_trace(path, fields_path, mark, totals, why);
}

static bool read_count(const option *given, uint64_t *count, problem *why) {
    static const fk_field field = {.kind = FK_DATA_UNSIGNED, .size = 8, .bits = 64};
    number value;
    if (number_parse(fk_text_of(given->value), &value) && !value.mark &&
        number_store(&value, &field, (unsigned char *)count))
        return true;
    return fail(why, "%s takes a whole number from 0 up, not %s", given->name, given->value);
}

static bool run_demo(char **args, replay_totals *totals, problem *why) {
    option options[] = {{"--seed", "1", false}, {"--ticks", "2000", false}};
    uint64_t seed = 0, ticks = 0;
    return read_arguments(args, options, NULL, 0, why) && read_count(&options[0], &seed, why) &&
           read_count(&options[1], &ticks, why) && play_demo(seed, ticks, totals, why);
}

static bool has_argument(char **args, const char *wanted) {
    for (; *args && strcmp(*args, "--") != 0; args++)
        if (strcmp(*args, wanted) == 0) return true;
    return false;
}

static int run(char **args, problem *why) {
    replay_totals totals;
    if (has_argument(args, "--help") || has_argument(args, "-h"))
        (void)fputs(usage, stdout);
    else if (has_argument(args, "--version"))
        (void)puts("firkin " FIRKIN_VERSION);
    else if (strcmp(args[0], "replay") == 0)
        return run_replay(args + 1, &totals, why) ? replay_report(&totals, stdout) : EXIT_TROUBLE;
    else if (strcmp(args[0], "demo") == 0)
        return run_demo(args + 1, &totals, why) ? replay_report(&totals, stdout) : EXIT_TROUBLE;
    else if (strcmp(args[0], "inspect") == 0 || strcmp(args[0], "verify") == 0 ||
             strcmp(args[0], "diff") == 0)
        return run_on_saves(args[0], args + 1, why);
    else
        fail(why, "unknown command %s; try --help", args[0]);
    return has_failed(why) ? EXIT_TROUBLE : 0;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        (void)fputs(usage, stderr);
        return EXIT_TROUBLE;
    }
    problem why = {{0}};
    int status = run(argv + 1, &why);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail(&why, "cannot write the result: %s", strerror(errno));
        status = EXIT_TROUBLE;
    }
    if (has_failed(&why)) (void)fprintf(stderr, "firkin: %s\n", why.text);
    return status;
}
