// A world allocates inside its own block. Here that grows a little at a time, so that each such
// allocation of a call is the first to fail.
#include "support/wire.h"
#include "support/zoo.h"

enum { LARGE = 1 << 18, STEP = 24 };
static zoo game;
static fk_world *source;
static fk_save *source_save;
static fk_entity arks[2];
static fk_component cage;
static size_t overhead; // What a world takes beside its block.

static size_t compacted_size(fk_world *world) {
    fk_world_compact(world);
    return fk_world_bytes(world).size;
}

// With a bare entity where the first ark is.
static fk_world *world_with_spare(size_t spare, bool has_cage) {
    static size_t sizes[2];
    fk_world *world = new_zoo_world(&game, spare ? sizes[has_cage] + overhead + spare : LARGE);
    assert_same_entity(fk_world_spawn(world), arks[0]);
    if (has_cage) assert_ok(fk_world_add(world, arks[0], cage, NULL));
    if (!spare) sizes[has_cage] = fk_world_bytes(world).size;
    return world;
}

static void fail_in_turn(fk_status (*call)(fk_world *world), bool has_cage) {
    fk_world *roomy = world_with_spare(0, has_cage);
    const uint64_t before = world_checksum(roomy);
    const size_t size_before = compacted_size(roomy);
    assert_ok(call(roomy));
    fk_status status = FK_FULL;
    for (size_t spare = STEP; status == FK_FULL; spare += STEP) {
        fk_world *world = world_with_spare(spare, has_cage);
        status = call(world);
        assert_true(status == FK_OK || status == FK_FULL);
        assert_int_equal(world_checksum(world), status == FK_OK ? world_checksum(roomy) : before);
        if (status == FK_FULL && !has_cage) assert_int_equal(compacted_size(world), size_before);
        fk_save_free(save_of(&(fk_save_contents){.world = world}));
        fk_world_free(world);
    }
    fk_world_free(roomy);
}

static fk_status copy(fk_world *world) {
    return fk_world_copy_entities(world, source, arks, 2);
}

static fk_status load(fk_world *world) {
    return fk_world_load(world, source_save, fk_heap(), NULL);
}

static fk_status add_clone(fk_world *world) {
    const fk_container block = block_on(source, arks[0], cage);
    return fk_world_add_clone(world, arks[0], cage, &block);
}

static fk_status receive_into_view(fk_world *world, bool is_delta) {
    const fk_codec_options *options = &game.cages[cage.index - FIRST_CAGE].options;
    const fk_container sent = block_on(source, arks[0], cage);
    fk_container view;
    assert_ok(fk_container_on(&view, sent.type, world, arks[0], cage));
    return is_delta ? fk_apply_delta(&view, delta_of(&view, &sent, options), fk_heap(), options)
                    : fk_decode(&view, payload_of(&sent, options), fk_heap(), options);
}

static fk_status decode(fk_world *world) {
    return receive_into_view(world, false);
}

static fk_status apply(fk_world *world) {
    return receive_into_view(world, true);
}

TEST(a_call_that_fills_the_world_changes_nothing_and_gives_its_room_back) {
    fail_in_turn(copy, false);
    fail_in_turn(load, false);
    for (cage.index = FIRST_CAGE; cage.index < ZOO_COMPONENTS; cage.index++) {
        fail_in_turn(add_clone, false);
        fail_in_turn(decode, true);
        fail_in_turn(apply, true);
    }
}

TEST(a_packet_that_fills_the_clients_world_changes_nothing) {
    bool was_full = true;
    fk_world_free(world_with_spare(0, false));
    for (size_t spare = STEP; was_full; spare += (size_t)4 * STEP) {
        fk_world *small = world_with_spare(spare, false), *world = new_zoo_world(&game, LARGE);
        assert_true(fk_world_destroy(small, arks[0]));
        assert_ok(fk_world_restore(world, fk_world_bytes(source)));
        party p = party_in(world, NULL);
        const guest *g = invite_with(&p, small, &(fk_peer_options){.owner = 1}, NULL);
        assert_ok(fk_server_tick(p.server));
        was_full = false;
        for (packet sent; (sent = next_packet(&p, g)).size > 0;) {
            const uint64_t before = world_checksum(small);
            const fk_status status = hand_to_client(g, &sent);
            if (status != FK_OK) {
                assert_int_equal(status, FK_FULL);
                assert_int_equal(world_checksum(small), before);
            }
            was_full |= status == FK_FULL;
        }
        if (!was_full) assert_guest_agrees(&p, g);
        fk_save_free(save_of(&(fk_save_contents){.world = small}));
        end_party(&p);
    }
}

static int set_up(void **state FK_UNUSED) {
    init_zoo(&game, 0);
    source = new_zoo_world(&game, LARGE);
    overhead = (size_t)((const char *)fk_world_bytes(source).data - (const char *)source);
    arks[0] = spawn_ark(&game, source, 12);
    arks[1] = fk_world_spawn(source);
    assert_ok(fk_world_set_parent(source, arks[1], arks[0]));
    source_save = save_of(&(fk_save_contents){.world = source});
    return 0;
}

static int tear_down(void **state FK_UNUSED) {
    fk_save_free(source_save);
    fk_world_free(source);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_that_fills_the_world_changes_nothing_and_gives_its_room_back),
        cmocka_unit_test(a_packet_that_fills_the_clients_world_changes_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
