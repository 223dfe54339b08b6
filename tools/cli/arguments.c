#include "cli/arguments.h"

#include "replay/number.h"

#include <inttypes.h>
#include <stdlib.h>

static bool read_option(char ***args, option *options, problem *why) {
    const char *arg = **args;
    fk_text name = {arg, strcspn(arg, "=")};
    option *found = options;
    while (found->name && !fk_text_equal(name, fk_text_of(found->name))) found++;
    if (!found->name) return fail(why, "unknown option %s; try --help", arg);
    if (found->is_switch && arg[name.size]) return fail(why, "%s takes no value", found->name);
    found->value = found->is_switch ? arg : arg[name.size] ? arg + name.size + 1 : *++*args;
    return found->value || fail(why, "%s needs a value", found->name);
}

bool read_arguments(char **args, option *options, const char **operands, size_t room,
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

bool has_argument(char **args, const char *wanted) {
    for (; *args && strcmp(*args, "--") != 0; args++)
        if (strcmp(*args, wanted) == 0) return true;
    return false;
}

bool read_count(const option *given, uint64_t least, uint64_t most, uint64_t *count, problem *why) {
    static const fk_field field = {.kind = FK_DATA_UNSIGNED, .size = 8, .bits = 64};
    number value;
    if (!given->value) return true;
    if (number_parse(fk_text_of(given->value), &value) && !value.mark &&
        number_store(&value, &field, (unsigned char *)count) && *count >= least && *count <= most)
        return true;
    return fail(why, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                given->name, least, most, given->value);
}

bool read_share(const option *given, double least, double most, double *share, problem *why) {
    if (!given->value) return true;
    fk_text text = fk_text_of(given->value);
    const bool is_percentage = text.size > 0 && text.data[text.size - 1] == '%';
    text.size -= is_percentage;
    number value;
    if (number_parse(text, &value) && !value.is_special) {
        *share = strtod(value.text, NULL) / (is_percentage ? 100 : 1);
        if (*share >= least && *share <= most) return true;
    }
    return fail(why, "%s takes a share from %g to %g, like 0.05 or 5%%, not \"%s\"", given->name,
                least, most, given->value);
}
