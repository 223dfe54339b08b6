// Prefix codes, models and their learning, with no connection.
#include "net/coder/image_delta.h"
#include "net/state/payload.h"
#include "net/state/protocol.h"
#include "support/mage.h"
#include "support/party.h"

enum { ROOM = 1 << 18 };

// A protocol of one struct, and a learner for it.
typedef struct rig {
    fk_world *world;
    fk_recycler *memory;
    fk_compiled_protocol protocol;
    fk_learner learner;
    fk_model *sent, *received; // The latest, as the server made it and as a client read it.
    size_t models;
} rig;

static void begin_rig(rig *r, const fk_schema *schema) {
    *r = (rig){0};
    assert_ok(fk_world_create(&r->world, NULL));
    registered(r->world, (fk_component_options){"only", schema, .send = FK_SEND_ALL});
    assert_ok(fk_recycler_create(&r->memory, sizeof *r->memory, fk_heap(), SIZE_MAX));
    assert_ok(fk_protocol_init(&r->protocol, r->world, NULL, r->memory));
    assert_ok(fk_learner_init(&r->learner, fk_heap(), r->protocol.built_in));
    r->sent = fk_model_after(fk_heap(), r->protocol.built_in);
    r->received = fk_model_after(fk_heap(), r->protocol.built_in);
}

static void end_rig(rig *r) {
    fk_model_free(fk_heap(), r->sent);
    fk_model_free(fk_heap(), r->received);
    fk_learner_free(&r->learner, fk_heap());
    fk_protocol_free(&r->protocol);
    fk_recycler_destroy(r->memory, sizeof *r->memory);
    fk_world_free(r->world);
}

static fk_encoder encoder_in(const fk_model *model) {
    static unsigned char bytes[ROOM];
    return (fk_encoder){fk_bit_writer_to(bytes, sizeof bytes, NULL), .model = model};
}

// Ends a tick, and passes on a new model. Returns its message, which lasts until the next encoder.
static fk_bytes learn(rig *r) {
    fk_model *made = fk_learner_tick(&r->learner, r->sent, fk_heap()), *read = NULL;
    if (!made) return (fk_bytes){0};
    fk_encoder out = encoder_in(NULL);
    fk_model_write(&out.bits, made, r->sent);
    assert_true(fk_bits_fit(&out.bits));
    assert_ok(fk_model_read(fk_bits_of(&out.bits), r->received, fk_heap(), &read));
    for (uint32_t i = 0; i < made->context_count; i++)
        assert_true(memcmp(fk_code_of(made, i), fk_code_of(read, i), sizeof(fk_prefix_code)) == 0);
    assert_memory_equal(made->words, read->words, fk_word_count(made) * sizeof(uint32_t));
    fk_model_free(fk_heap(), r->sent);
    fk_model_free(fk_heap(), r->received);
    r->sent = made;
    r->received = read;
    r->models++;
    return fk_bits_of(&out.bits);
}

FK_STRUCT(counter, (uint32_t, value));

// Sends a counter that had the first two values and now has the third. Returns its bits.
static uint64_t send_counter(rig *r, const uint64_t values[3], uint32_t times) {
    const fk_shape *shape = &r->protocol.components->shape;
    const uint64_t images[] = {values[0], values[1], values[2], 0};
    uint64_t got[] = {values[1], 0};
    fk_encoder out = encoder_in(r->sent), counting = {.model = r->sent, .learner = &r->learner};
    for (int i = 0; i < 2; i++)
        fk_write_image(i ? &counting : &out, shape, (const void *)&images[2],
                       (const void *)&images[1], (const void *)images, times * FK_UNIT_SCALE,
                       (fk_accounts){0});
    fk_decoder in = fk_decoder_of(fk_bits_of(&out.bits), r->received);
    fk_read_image(&in, shape, (void *)got, (const void *)images, times * FK_UNIT_SCALE);
    assert_ok(fk_decoder_finish(&in));
    assert_int_equal(got[0], values[2]);
    return out.bits.size;
}

TEST(every_symbol_has_a_word_and_none_is_longer_than_a_rarer_one) {
    dice rng = {1};
    for (int round = 0; round < 300; round++) {
        uint32_t counts[FK_SYMBOLS];
        uint8_t lengths[FK_SYMBOLS];
        const uint32_t spread = 1 + roll(&rng, 40);
        for (unsigned i = 0; i < FK_SYMBOLS; i++)
            counts[i] = (uint32_t)((uint64_t)roll(&rng, 1 << 19) >> roll(&rng, spread));
        fk_prefix_code code;
        fk_choose_lengths(counts, lengths);
        assert_true(fk_prefix_code_init(&code, lengths));
        for (unsigned i = 0; i < FK_SYMBOLS; i++) {
            const unsigned char word[] = {(unsigned char)(code.words[i] >> 4),
                                          (unsigned char)(code.words[i] >> 12)};
            fk_bit_reader in = {word, sizeof word, 0};
            assert_int_equal(fk_take_symbol(&in, &code), i);
            assert_int_equal(in.at, lengths[i]);
            for (unsigned j = 0; j < FK_SYMBOLS; j++)
                assert_true(counts[i] <= counts[j] || lengths[i] <= lengths[j]);
        }
    }
}

TEST(counts_that_are_powers_of_two_get_their_logarithms) {
    uint32_t counts[FK_SYMBOLS];
    uint8_t lengths[FK_SYMBOLS];
    for (unsigned i = 0; i < FK_SYMBOLS; i++) counts[i] = i < 3 ? 512U >> i : i < 6 ? 2 : 1;
    fk_choose_lengths(counts, lengths);
    for (unsigned i = 0; i < FK_SYMBOLS; i++) assert_int_equal(counts[i] << lengths[i], 1024);
    lengths[9]--;
    assert_false(fk_prefix_code_init(&(fk_prefix_code){.words = {0}}, lengths));
}

TEST(run_of_any_length_lands_at_any_bit_and_stays_within_its_size) {
    enum { MOST = 400, SIZE = MOST / 8 + 32 };
    dice rng = {1};
    for (unsigned before = 0; before < 8; before++)
        for (unsigned count = 0; count <= MOST; count++) {
            unsigned char *run = calloc(1, (size_t)fk_run_size(count)), expected[SIZE] = {0},
                          *written = malloc((size_t)fk_run_size(count));
            for (unsigned i = 0; i < before + count; i++) {
                const unsigned bit = roll(&rng, 2);
                expected[i / 8] |= (unsigned char)(bit << i % 8);
                if (i >= before) run[(i - before) / 8] |= (unsigned char)(bit << (i - before) % 8);
            }
            fk_bit_writer out = fk_bit_writer_to(written, (size_t)fk_run_size(count), NULL);
            fk_put_bits(&out, expected[0] % (1U << before), before);
            fk_put_run(&out, run, count);
            assert_int_equal(out.size, before + count);
            assert_int_equal(out.pending, expected[out.size / 8]);
            assert_int_equal(memcmp(written, expected, fk_bits_of(&out).size), 0);
            free(run);
            free(written);
        }
}

// Mostly rising, with gaps of every length and now and then a fresh start.
static size_t roll_slots(dice *rng, uint32_t *slots, size_t most) {
    const size_t count = roll(rng, (uint32_t)most + 1);
    for (uint32_t i = 0, next = 0; i < count; next = slots[i++] + 1) {
        const uint32_t gap =
            roll(rng, 40) ? roll(rng, 4) : roll(rng, 2U << roll(rng, FK_SLOT_BITS));
        slots[i] = (roll(rng, 60) ? next + gap : gap) & FK_SLOT_MASK;
    }
    return count;
}

TEST(slots_that_are_coded_together_get_the_bits_that_they_would_one_by_one) {
    enum { MOST = 3 * FK_MOST_CODED_SLOTS };
    dice rng = {1};
    rig r;
    begin_rig(&r, &mage_schema);
    for (int round = 0; round < 3000; round++) {
        uint32_t known[MOST], slots[MOST];
        const size_t known_count = round % 4 ? roll_slots(&rng, known, MOST) : 0,
                     count = roll_slots(&rng, slots, MOST);
        for (size_t i = 0; i < known_count; i++) known[i] |= roll(&rng, 16) << FK_SLOT_BITS;
        fk_slot_cursor alone = {known, .known_count = (uint32_t)known_count}, together = alone;
        for (size_t start = 0, size; start < count; start += size) {
            fk_slot_code codes[FK_MOST_CODED_SLOTS];
            size = fk_min_size(count - start, 1 + roll(&rng, FK_MOST_CODED_SLOTS));
            fk_code_slots(r.sent, &together, slots + start, size, codes);
            for (size_t i = 0; i < size; i++) {
                fk_encoder out = encoder_in(r.sent);
                fk_write_slot(&out, &alone, slots[start + i]);
                assert_int_equal(codes[i], fk_load(out.bits.bytes, 8) << 8 | out.bits.size);
            }
        }
        assert_int_equal(together.passed, alone.passed);
        assert_int_equal(together.gap_class, alone.gap_class);
        assert_int_equal(together.hits, alone.hits);
    }
    end_rig(&r);
}

TEST(idle_payload_is_one_byte_in_the_built_in_model) {
    rig r;
    begin_rig(&r, &counter_schema);
    fk_encoder out = encoder_in(r.protocol.built_in);
    fk_write_payload_head(&out, (fk_payload_head){.tick = 7}, 7);
    fk_write_progress(&out, &(fk_slot_cursor){0}, (fk_progress){1, 0}, 3);
    assert_int_equal(fk_bits_of(&out.bits).size, 1);
    end_rig(&r);
}

TEST(steady_motion_takes_a_few_bits_however_old_the_baseline_is) {
    rig r;
    begin_rig(&r, &counter_schema);
    for (uint32_t times = 1; times < 30; times++)
        assert_in_range(
            send_counter(&r, (uint64_t[]){0, 5000, 5000 + 5000 * (uint64_t)times}, times), 2, 4);
    end_rig(&r);
}

TEST(no_model_is_made_that_would_not_pay_for_its_message) {
    rig r;
    begin_rig(&r, &counter_schema);
    for (uint64_t tick = 0; tick < 3000; tick++) {
        if (tick % 100 == 0) send_counter(&r, (uint64_t[]){tick, tick, tick + 1}, 1);
        learn(&r);
    }
    assert_int_equal(r.models, 0);
    end_rig(&r);
}

TEST(learner_finds_frequent_words_then_samples_little_and_yet_follows_a_change) {
    rig r;
    dice rng = {1};
    begin_rig(&r, &counter_schema);
    for (int era = 0; era < 2; era++) {
        const uint64_t words[] = {roll(&rng, 1 << 30), roll(&rng, 1 << 30)};
        uint64_t bits = 0;
        for (int tick = 0; tick < 10000; tick++) {
            for (uint32_t i = 0; i < fk_min_size(fk_learner_appetite(&r.learner), 8); i++) {
                const uint64_t base = 1 + roll(&rng, 1 << 30);
                bits = send_counter(&r, (uint64_t[]){base, base, words[roll(&rng, 2)]}, 1);
            }
            learn(&r);
            // One bit for the mask, and at most two for the entry.
            if (tick > 3000) assert_in_range(bits, 2, 3);
        }
        assert_in_range(fk_learner_appetite(&r.learner), 1, 2);
    }
    assert_in_range(r.models, 2, 8);
    end_rig(&r);
}

// Each context that it counts in has a symbol of its own.
static void count_everywhere(rig *r, uint32_t salt) {
    for (uint32_t context = 0; context < r->sent->context_count; context++)
        for (uint32_t i = 0; i < 1 + context % 7; i++)
            fk_learner_count(&r->learner, context, (context + salt) % FK_SYMBOLS);
}

TEST(model_that_is_full_keeps_some_codes_and_still_arrives) {
    rig r;
    begin_rig(&r, &hero_schema);
    for (uint32_t tick = 0; tick < 140; tick++) {
        count_everywhere(&r, tick / 70);
        learn(&r);
    }
    assert_true(r.models > 1);
    assert_true(r.sent->code_count > r.protocol.built_in->code_count);
    end_rig(&r);
}

TEST(damaged_model_message_is_refused_or_gives_a_model_that_works) {
    rig r;
    dice rng = {1};
    begin_rig(&r, &counter_schema);
    fk_bytes message = {0};
    for (; !message.size; message = learn(&r)) count_everywhere(&r, 0);
    static unsigned char sound[ROOM], damaged[ROOM];
    memcpy(sound, message.data, message.size);
    fk_model *good = r.sent, *also_good = r.received, *made;
    size_t refused = 0;
    for (int round = 0; round < 2000; round++) {
        memcpy(damaged, sound, message.size);
        damaged[roll(&rng, message.size)] ^= (unsigned char)(1 + roll(&rng, 255));
        const fk_bytes bytes = {damaged, roll(&rng, 8) ? message.size : roll(&rng, message.size)};
        const fk_status status = fk_model_read(bytes, good, fk_heap(), &made);
        refused += status == FK_CORRUPT;
        if (status == FK_CORRUPT) continue;
        assert_ok(status);
        r.sent = r.received = made;
        send_counter(&r, (uint64_t[]){roll(&rng, 99), roll(&rng, 999), roll(&rng, 9999)}, 2);
        fk_model_free(fk_heap(), made);
    }
    assert_in_range(refused, 1000, 1999);
    r.sent = good;
    r.received = also_good;
    end_rig(&r);
}

// Its codes make every symbol likely, so that random bits reach all forms.
static void flatten_codes(fk_model *model) {
    uint8_t lengths[FK_SYMBOLS];
    for (unsigned i = 0; i < FK_SYMBOLS; i++)
        lengths[i] = i < 2 || i == FK_GROUP_ESCAPE ? 3 : i < 18 ? 6 : 9;
    for (uint32_t i = 0; i < model->code_count; i++)
        assert_true(fk_prefix_code_init(&model->codes[i], lengths));
}

TEST(random_bits_give_a_struct_whose_counts_are_within_their_arrays) {
    rig r;
    dice rng = {1};
    begin_rig(&r, &mage_schema);
    flatten_codes(r.received);
    const fk_shape *shape = &r.protocol.components->shape;
    static unsigned char images[2][1024];
    assert_true(shape->size + 8 <= sizeof *images);
    for (int round = 0; round < 20000; round++) {
        uint64_t noise[64];
        for (size_t i = 0; i < COUNT_OF(noise); i++) noise[i] = roll_word(&rng);
        fk_decoder in =
            fk_decoder_of((fk_bytes){noise, sizeof noise}, round % 4 ? r.received : r.sent);
        fk_read_image(&in, shape, images[round % 2], round % 3 ? images[1 - round % 2] : NULL,
                      roll(&rng, 1024));
        mage shown = {0};
        fk_image_show(shape, images[round % 2], &shown);
        assert_in_range(shown.queue_count, 0, 2);
        assert_in_range(fk_load(&shown.has_luck, 1), 0, 1);
    }
    end_rig(&r);
}

TEST(most_fields_that_can_be_sent_take_a_few_kilobytes_each) {
    enum { STRUCTS = 128, FIELDS = FK_MAX_SENT_FIELDS / STRUCTS };
    static char names[FIELDS][8];
    static fk_field inner[FIELDS], outer[STRUCTS];
    static const fk_schema row = {"row", 4 * FIELDS, 0, inner, FIELDS, .defaults = NULL},
                           table = {"table", 4 * FK_MAX_SENT_FIELDS, 0, outer,
                                    STRUCTS, .defaults = NULL};
    for (uint32_t i = 0; i < FIELDS; i++) {
        memcpy(names[i], (char[]){'f', (char)('a' + i / 16), (char)('a' + i % 16)}, 3);
        inner[i] = (fk_field){names[i], FK_DATA_FLOAT, 4 * i, .size = 4};
        if (i < STRUCTS)
            outer[i] = (fk_field){names[i], FK_DATA_STRUCT, i * row.size, row.size, .schema = &row};
    }
    rig r;
    begin_rig(&r, &table);
    assert_true(r.memory->held + r.learner.size < (size_t)2048 * FK_MAX_SENT_FIELDS);
    end_rig(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_symbol_has_a_word_and_none_is_longer_than_a_rarer_one),
        cmocka_unit_test(counts_that_are_powers_of_two_get_their_logarithms),
        cmocka_unit_test(run_of_any_length_lands_at_any_bit_and_stays_within_its_size),
        cmocka_unit_test(slots_that_are_coded_together_get_the_bits_that_they_would_one_by_one),
        cmocka_unit_test(idle_payload_is_one_byte_in_the_built_in_model),
        cmocka_unit_test(steady_motion_takes_a_few_bits_however_old_the_baseline_is),
        cmocka_unit_test(no_model_is_made_that_would_not_pay_for_its_message),
        cmocka_unit_test(learner_finds_frequent_words_then_samples_little_and_yet_follows_a_change),
        cmocka_unit_test(model_that_is_full_keeps_some_codes_and_still_arrives),
        cmocka_unit_test(damaged_model_message_is_refused_or_gives_a_model_that_works),
        cmocka_unit_test(random_bits_give_a_struct_whose_counts_are_within_their_arrays),
        cmocka_unit_test(most_fields_that_can_be_sent_take_a_few_kilobytes_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
