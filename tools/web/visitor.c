#include "web/visitor.h"

problem page_problem;

static game_client *own;
static fk_string text, chat_log;

// A line is a name, a tab and a text, which the server has rid of control characters.
static void log_chat(void *context FK_UNUSED, const chat *line) {
    (void)fk_string_appendf(&chat_log, "%s\t%s\n", line->from.c_str, line->text.c_str);
}

bool visitor_start(game_client *visitor) {
    own = visitor;
    own->on_chat = log_chat;
    return succeeded(&page_problem, fk_string_init(&text, fk_heap(), 0)) &&
           succeeded(&page_problem, fk_string_init(&chat_log, fk_heap(), 0));
}

controls visitor_controls(int turn, bool boost, bool fire, bool laser) {
    return (controls){turn == 0 ? STRAIGHT : turn < 0 ? LEFT : RIGHT, boost, fire, laser};
}

static const char *text_if(fk_status status) {
    return succeeded(&page_problem, status) ? fk_string_c_str(&text) : NULL;
}

const char *visitor_json_of(const fk_world *world) {
    fk_string_clear(&text);
    return text_if(fk_world_print_json(world, &text));
}

// The exports

const char *visitor_problem(void) {
    return page_problem.text;
}

/// Its number as an owner, or 0 until the server has admitted it.
uint32_t visitor_player(void) {
    return fk_client_owner(own->client);
}

const char *visitor_world(void) {
    return visitor_json_of(fk_play_world(own->play));
}

/// False if it is too long.
bool visitor_say(const char *line) {
    return fk_string128_set(&own->draft.text, fk_text_of(line)) == FK_OK;
}

/// The lines that it has got since the last call.
const char *visitor_take_chat(void) {
    fk_string_clear(&text);
    const fk_status status = fk_string_append(&text, fk_string_text(&chat_log));
    fk_string_clear(&chat_log);
    return text_if(status);
}
