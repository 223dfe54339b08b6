#include "codec/convert/alias.h"

#include "base/errors/problem.h"

#include <firkin/detail/bits.h>
#include <firkin/schema.h>
#include <firkin/text.h>

static const char *text_at(fk_names names, size_t index, size_t offset) {
    return fk_load_c_string((const char *)names.items + index * names.stride + offset);
}

static const char *name_of(fk_names names, size_t index) {
    return text_at(names, index, 0);
}

static const char *aliases_of(fk_names names, size_t index) {
    return text_at(names, index, names.alias_offset);
}

static bool has_alias(fk_names names, size_t index, const char *name) {
    return fk_list_has(aliases_of(names, index), &(fk_path){.name = name});
}

static bool next_alias(const char **rest, fk_text *alias) {
    *rest += strspn(*rest, ", ");
    *alias = (fk_text){*rest, strcspn(*rest, ",")};
    *rest += alias->size;
    while (alias->size && alias->data[alias->size - 1] == ' ') alias->size--;
    return alias->size != 0;
}

static uint32_t find_name(fk_names names, fk_text wanted) {
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = name_of(names, i);
        if (strncmp(name, wanted.data, wanted.size) == 0 && !name[wanted.size]) return i;
    }
    return FK_NO_NAME;
}

static uint32_t find_namesake(fk_names saved, fk_names current, uint32_t index) {
    const char *name = name_of(current, index);
    if (index < saved.count && strcmp(name_of(saved, index), name) == 0) return index;
    return find_name(saved, fk_text_of(name));
}

// The next saved item that an alias names.
static bool next_aliased(fk_names saved, const char **rest, uint32_t *found) {
    for (fk_text alias; next_alias(rest, &alias);)
        if ((*found = find_name(saved, alias)) != FK_NO_NAME) return true;
    return false;
}

// Why a saved item may be a current one, from the weakest reason to the strongest.
typedef enum claim_rank {
    BY_NAME = 1,
    BY_ALIAS,
    BY_RECORD, ///< It has the name, and had already given up those of its rivals.
    BY_HISTORY ///< Its name and all the aliases that it had are aliases.
} claim_rank;

static claim_rank rank_of_namesake(fk_names saved, uint32_t own, fk_names current, uint32_t index) {
    bool has_rivals = false, knew_them = true;
    uint32_t rival;
    for (const char *rest = aliases_of(current, index); next_aliased(saved, &rest, &rival);) {
        has_rivals = true;
        knew_them &= has_alias(saved, own, name_of(saved, rival));
    }
    if (has_rivals && knew_them) return BY_RECORD;
    return has_alias(current, index, name_of(saved, own)) ? BY_ALIAS : BY_NAME;
}

static claim_rank rank_of_aliased(fk_names saved, uint32_t source, fk_names current,
                                  uint32_t index) {
    claim_rank rank = BY_ALIAS;
    fk_text old, alias;
    for (const char *olds = aliases_of(saved, source); next_alias(&olds, &old); rank = BY_HISTORY) {
        const char *rest = aliases_of(current, index);
        while (next_alias(&rest, &alias) && !fk_text_equal(alias, old)) continue;
        if (!alias.size) return BY_ALIAS;
    }
    return rank;
}

static fk_status refuse_doubt(const char *name, const char *a, const char *b, fk_problem *problem) {
    return fk_fail(problem, FK_MISMATCH, "%s: either of the saved \"%s\" and \"%s\" could be it",
                   name, a, b);
}

// The claims of one current item lie together, and that to its namesake comes first.
typedef struct name_claim {
    uint32_t saved, current;
    claim_rank rank;
    bool is_own, is_retired;
    const struct name_claim *first;
} name_claim;

typedef struct name_matcher {
    fk_pairs *pairs;
    name_claim *claims, *end;
    uint32_t *claim_counts; ///< For each saved item, those that are open.
} name_matcher;

static bool is_open_claim(const name_matcher *m, const name_claim *claim) {
    return m->pairs->sources[claim->current] == FK_NO_NAME && !m->pairs->is_taken[claim->saved];
}

// An item that the save knows as renamed is not renamed again, unless it loses its namesake.
static bool can_grant(const name_matcher *m, const name_claim *claim) {
    return is_open_claim(m, claim) &&
           (claim->is_own || claim->first->rank != BY_RECORD || !is_open_claim(m, claim->first));
}

static void grant(const name_matcher *m, const name_claim *claim) {
    m->pairs->sources[claim->current] = claim->saved;
    m->pairs->is_taken[claim->saved] = true;
}

// Those without which a saved item would be lost.
static bool grant_sole_claims(const name_matcher *m, bool are_own) {
    bool has_granted = false;
    for (const name_claim *c = m->claims; c < m->end; c++) m->claim_counts[c->saved] = 0;
    for (const name_claim *c = m->claims; c < m->end; c++)
        m->claim_counts[c->saved] += is_open_claim(m, c);
    for (const name_claim *c = m->claims; c < m->end; c++) {
        if (c->is_own != are_own || c->is_retired || m->claim_counts[c->saved] != 1 ||
            !can_grant(m, c))
            continue;
        grant(m, c);
        has_granted = true;
    }
    return has_granted;
}

// Another claim of the same item that is as good, or NULL.
static const name_claim *equal_of(const name_matcher *m, const name_claim *claim) {
    for (const name_claim *c = claim->first; c < m->end && c->current == claim->current; c++)
        if (c != claim && c->rank == claim->rank && can_grant(m, c)) return c;
    return NULL;
}

// It has an equal only if all of its rank have. NULL if none is left.
static const name_claim *strongest_claim(const name_matcher *m) {
    const name_claim *best = NULL;
    for (const name_claim *c = m->claims; c < m->end; c++)
        if (can_grant(m, c) &&
            (!best || c->rank > best->rank || (c->rank == best->rank && equal_of(m, best))))
            best = c;
    return best;
}

// Items that have one alias all get its value.
static void share_aliases(const name_matcher *m) {
    for (const name_claim *c = m->claims; c < m->end; c++) {
        if (c->is_own || m->pairs->sources[c->current] != FK_NO_NAME) continue;
        for (const name_claim *other = m->claims; other < m->end; other++)
            if (!other->is_own && other->saved == c->saved &&
                m->pairs->sources[other->current] == c->saved)
                grant(m, c);
    }
}

static void add_claim(name_matcher *m, name_claim claim) {
    for (const name_claim *c = claim.first; c < m->end; c++)
        if (c->saved == claim.saved) return;
    *m->end++ = claim;
}

static void list_claims(name_matcher *m, fk_names saved, fk_names current, uint32_t index) {
    const name_claim *first = m->end;
    uint32_t at = find_namesake(saved, current, index);
    if (at != FK_NO_NAME)
        add_claim(m, (name_claim){at, index, rank_of_namesake(saved, at, current, index),
                                  .is_own = true, .first = first});
    for (const char *rest = aliases_of(current, index); next_aliased(saved, &rest, &at);)
        add_claim(
            m, (name_claim){at, index, rank_of_aliased(saved, at, current, index), .first = first});
}

static fk_status pair_by_aliases(fk_pairs *pairs, fk_names saved, fk_names current,
                                 size_t alias_count, const fk_path *parent,
                                 const fk_planner *planner) {
    fk_workspace *memory = planner->memory;
    name_matcher m = {.pairs = pairs};
    m.claims = m.end =
        fk_workspace_take(memory, (uint64_t)(current.count + alias_count) * sizeof(name_claim),
                          FK_ALIGNOF(name_claim));
    m.claim_counts = fk_workspace_take(memory, saved.count * sizeof(uint32_t), sizeof(uint32_t));
    if (!m.claims || !m.claim_counts) return memory->refusal;
    for (uint32_t index = 0; index < current.count; index++) list_claims(&m, saved, current, index);
    for (name_claim *c = m.claims; c < m.end; c++)
        c->is_retired = fk_list_has(planner->unknown->retired,
                                    &(fk_path){parent, .name = name_of(saved, c->saved)});
    for (;;) {
        while (grant_sole_claims(&m, true) || grant_sole_claims(&m, false)) continue;
        const name_claim *best = strongest_claim(&m);
        if (!best) break;
        const name_claim *equal = equal_of(&m, best);
        if (equal)
            return refuse_doubt(name_of(current, best->current), name_of(saved, best->saved),
                                name_of(saved, equal->saved), planner->problem);
        grant(&m, best);
    }
    share_aliases(&m);
    // An item that took its namesake may as well have meant the one that is left over.
    for (const name_claim *c = m.claims; c < m.end; c++)
        if (!c->is_retired && !pairs->is_taken[c->saved] && c->first->is_own &&
            c->first->rank != BY_RECORD && pairs->sources[c->current] == c->first->saved)
            return refuse_doubt(name_of(current, c->current), name_of(saved, c->first->saved),
                                name_of(saved, c->saved), planner->problem);
    for (const name_claim *c = m.claims; c < m.end; c++)
        if (!c->is_own && pairs->sources[c->current] == c->saved)
            fk_plan_change(planner, FK_LOAD_RENAMED,
                           &(fk_path){parent, .name = name_of(current, c->current)},
                           name_of(saved, c->saved));
    return FK_OK;
}

fk_status fk_pair_names(fk_pairs *pairs, fk_names saved, fk_names current, const fk_path *parent,
                        const fk_planner *planner) {
    fk_workspace *memory = planner->memory;
    pairs->sources = fk_workspace_take(memory, current.count * sizeof(uint32_t), sizeof(uint32_t));
    pairs->is_taken = fk_workspace_take(memory, saved.count * sizeof(bool), sizeof(bool));
    if (!pairs->sources || !pairs->is_taken) return memory->refusal;
    memset(pairs->is_taken, 0, saved.count * sizeof(bool));
    size_t alias_count = 0;
    fk_text alias;
    for (uint32_t index = 0; index < current.count; index++) {
        const char *rest = aliases_of(current, index);
        while (planner->unknown && next_alias(&rest, &alias)) alias_count++;
        pairs->sources[index] = FK_NO_NAME;
    }
    if (alias_count) return pair_by_aliases(pairs, saved, current, alias_count, parent, planner);
    for (uint32_t index = 0; index < current.count; index++) {
        const uint32_t source = pairs->sources[index] = find_namesake(saved, current, index);
        if (source != FK_NO_NAME) pairs->is_taken[source] = true;
    }
    return FK_OK;
}

// With no siblings to say where its namesake went, an alias is no better than the name.
static int weight_of(claim_rank rank, const char *name, const char *retired) {
    if (rank == BY_RECORD) return 4;
    if (rank == BY_HISTORY) return 3;
    return fk_list_has(retired, &(fk_path){.name = name}) ? 1 : 2;
}

fk_status fk_pair_one_name(uint32_t *source, fk_names saved, fk_names one, const char *retired,
                           fk_problem *problem) {
    const uint32_t own = find_namesake(saved, one, 0);
    uint32_t best = own, equal = FK_NO_NAME, at;
    int most = own == FK_NO_NAME
                   ? 0
                   : weight_of(rank_of_namesake(saved, own, one, 0), name_of(one, 0), retired);
    for (const char *rest = aliases_of(one, 0); next_aliased(saved, &rest, &at);) {
        const int weight =
            weight_of(rank_of_aliased(saved, at, one, 0), name_of(saved, at), retired);
        if (at == own || at == best || weight < most) continue;
        equal = weight == most ? best : FK_NO_NAME;
        best = at;
        most = weight;
    }
    if (equal != FK_NO_NAME)
        return refuse_doubt(name_of(one, 0), name_of(saved, equal), name_of(saved, best), problem);
    *source = best;
    return FK_OK;
}

// Every name is taken, so a field can have another's only if renamings form a cycle.
bool fk_names_were_traded(fk_names saved, fk_names current) {
    bool stays[FK_CONST_MAX(FK_MAX_FIELDS, FK_MAX_ENUMERATORS)];
    memset(stays, 0, current.count * sizeof *stays);
    size_t left = current.count;
    for (size_t before = 0; left != 0 && left != before;) {
        before = left;
        for (uint32_t index = 0, at; index < current.count; index++) {
            if (stays[index]) continue;
            bool may_move = false;
            for (const char *rest = aliases_of(current, index); next_aliased(saved, &rest, &at);)
                may_move |= at != index && !stays[at];
            stays[index] = !may_move || rank_of_namesake(saved, index, current, index) == BY_RECORD;
            left -= stays[index];
        }
    }
    return left != 0;
}
