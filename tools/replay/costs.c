#include "replay/costs.h"

static void rank(costs *all, named_cost field) {
    for (named_cost *place = all->costliest; place < all->costliest + COSTLIEST_FIELDS; place++) {
        if (field.bytes <= place->bytes) continue;
        const named_cost cheaper = *place;
        *place = field;
        field = cheaper;
    }
    all->other_fields += field.bytes;
}

costs costs_of(const fk_server *server, fk_component component) {
    costs all = {.masks = fk_server_component_bytes(server, (fk_peer){0}, component),
                 .overhead = fk_server_component_bytes(server, (fk_peer){0}, (fk_component){0})};
    fk_field_cost field;
    for (size_t i = 0; fk_server_field_cost(server, i, &field); i++) {
        all.masks -= field.bytes;
        rank(&all, (named_cost){excerpt_of(fk_text_of(field.name)), field.bytes});
    }
    return all;
}

// The name comes last, so that it can neither spoil the columns nor pass for another line.
static void print_row(const char *name, double bytes, uint64_t clients, uint64_t ticks, FILE *out) {
    if (bytes <= 0) return;
    (void)fprintf(out, "%10.1f  ", per_client_tick(bytes, clients, ticks));
    print_harmlessly(name, out);
    (void)fputc('\n', out);
}

void costs_print(const costs *all, uint64_t clients, uint64_t ticks, FILE *out) {
    (void)fputs("costliest fields:\n", out);
    for (size_t i = 0; i < COSTLIEST_FIELDS; i++)
        print_row(all->costliest[i].name.text, all->costliest[i].bytes, clients, ticks, out);
    print_row("(other fields)", all->other_fields, clients, ticks, out);
    print_row("(masks of changed fields)", all->masks, clients, ticks, out);
    print_row("(headers and ids)", all->overhead, clients, ticks, out);
}
