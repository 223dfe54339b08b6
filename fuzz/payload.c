// fk_decode(). An input is a subject's number, the receiver's state, and a payload.
#include "subjects.h"
#include "support/wire.h"
#include "target.h"

enum { SIZE_OFFSET = 8, KEEPS_SIZE = 0x80 };

void set_up_target(void) {
    set_up_subjects();
}

void make_seeds(void (*keep)(fk_bytes)) {
    for (size_t number = 0; number < count_subjects(); number++) {
        const subject *s = subject_at(number);
        for (size_t i = 0; i + 1 < STATE_COUNT; i++)
            keep_numbered(keep, number | (i ^ 1) << 8, payload_of(&s->states[i], &s->options));
    }
}

bool try_input(fk_bytes input) {
    const subject *s = subject_at(take_number(&input, 1));
    const uint32_t choice = take_number(&input, 1);
    unsigned char *payload = copy_of(input);
    if (!(choice & KEEPS_SIZE) && input.size >= FK_PAYLOAD_HEADER_SIZE)
        fk_store(payload + SIZE_OFFSET, input.size, 4);
    fk_container receiver = clone_of(&s->states[choice % STATE_COUNT]);
    fk_codec_options options = s->options;
    options.max_bytes = 1 << 18;
    const bool is_accepted = receive(fk_decode, &receiver, (fk_bytes){payload, input.size},
                                     fk_heap(), &options) == FK_OK;
    if (is_accepted) use_received(s, &receiver);
    fk_container_free(&receiver);
    free_copy(payload);
    return is_accepted;
}
