#include "onward.h"

#include "support/states.h"
#include "support/verbs.h"

void read_world(const fk_world *world) {
    fk_string text;
    uint64_t checksum;
    assert_ok(fk_string_init(&text, fk_heap(), 0));
    (void)fk_world_print_json(world, &text);
    (void)fk_world_checksum(world, &checksum);
    fk_string_free(&text);
    for (fk_component c = {1}; fk_world_describe(world, c); c.index++) {
        for (size_t row = 0; fk_world_describe(world, c)->type && row < fk_world_count_of(world, c);
             row++) {
            const fk_container container = block_on(world, fk_world_entity_at(world, c, row), c);
            use_reading_verbs(&container);
        }
    }
}

void save_world(const fk_world *world) {
    fk_save *made = NULL, *opened = NULL;
    if (fk_save_create(&made, &(fk_save_contents){.world = world}, fk_heap(), NULL) != FK_OK)
        return;
    assert_ok(fk_save_open(&opened, fk_save_bytes(made), FK_VERIFY, fk_heap(), NULL));
    fk_save_free(opened);
    fk_save_free(made);
}

void serve_world(fk_world *world, fk_world *empty, void (*change)(fk_world *world)) {
    party p = party_in(world, NULL);
    const guest *g = invite_with(&p, empty, NULL, &(fk_client_options){.ignores_events = true});
    for (int tick = 0; tick < 3; tick++) {
        if (tick == 2) change(world);
        (void)fk_server_tick(p.server);
        for (packet sent; (sent = next_packet(&p, g)).size > 0;) (void)hand_to_client(g, &sent);
        const packet ack = next_ack(g);
        assert_ok(hand_to_server(&p, g, &ack));
    }
    p.world = NULL;
    end_party(&p);
}
