#include "codec/convert/unknown.h"

#include "base/errors/problem.h"

#include <stdio.h>
#include <string.h>

static const char *opening_of(const fk_path *path) {
    return path->is_bracketed ? ".(" : path->parent ? "." : "";
}

static const char *closing_of(const fk_path *path) {
    return path->is_bracketed ? ")" : "";
}

// These two give what follows in `text`, or NULL if it starts otherwise or is NULL.

static const char *skip_text(const char *text, const char *start) {
    for (; text && *start; start++) text = *text == *start ? text + 1 : NULL;
    return text;
}

static const char *skip_path(const char *text, const fk_path *path) {
    if (path->parent) text = skip_path(text, path->parent);
    return skip_text(skip_text(skip_text(text, opening_of(path)), path->name), closing_of(path));
}

bool fk_list_has(const char *list, const fk_path *path) {
    for (const char *item = list; item; item = strchr(item, ',')) {
        item += strspn(item, ", ");
        const char *rest = skip_path(item, path);
        if (rest) rest += strspn(rest, " ");
        if (rest && (*rest == ',' || *rest == 0)) return true;
    }
    return false;
}

bool fk_is_retired(const char *retired, const fk_path *path) {
    return fk_list_has(retired, path) || fk_list_has(retired, &(fk_path){.name = "*"});
}

void fk_unknown_add(fk_unknown *unknown, const fk_path *path) {
    if (fk_is_retired(unknown->retired, path)) {
        fk_log_change(unknown->log, FK_LOAD_RETIRED, path, "");
        return;
    }
    char *end = unknown->list + unknown->size;
    const size_t room = sizeof unknown->list - unknown->size;
    size_t size = (size_t)snprintf(end, room, "%s", unknown->listed ? ", " : "");
    if (size < room) size += fk_path_text(path, end + size, room - size);
    size += unknown->size;
    if (size < sizeof unknown->list) {
        unknown->size = size;
        unknown->listed++;
    } else {
        unknown->list[unknown->size] = 0;
        unknown->left_out++;
    }
}

fk_status fk_unknown_refuse(const fk_unknown *unknown, fk_problem *problem) {
    if (!unknown->listed && !unknown->left_out) return FK_OK;
    char rest[32] = "";
    if (unknown->left_out)
        (void)snprintf(rest, sizeof rest, " and %lu more", (unsigned long)unknown->left_out);
    return fk_fail(problem, FK_MISMATCH,
                   "the save holds what the program neither knows nor has retired: %s%s",
                   unknown->list, rest);
}
