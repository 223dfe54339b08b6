#define _DEFAULT_SOURCE // NOLINT: the C library asks for this name.

#include "adapters/network.h"
#include "support/connection_words.h"

#include <stdio.h>
#include <unistd.h>

network net;

static const fk_message_type messages[] = {{"note", &note_schema, .from_client = true}};
static const fk_protocol protocol = {messages, COUNT_OF(messages), .tick_rate = 200};

static char folder[] = "transport-XXXXXX";

int enter_folder(void **state FK_UNUSED) {
#ifdef _WIN32
    return mkdir(mktemp(folder)) || chdir(folder);
#else
    return !mkdtemp(folder) || chdir(folder);
#endif
}

int leave_folder(void **state FK_UNUSED) {
    (void)remove("firkin-server.pem");
    return chdir("..") || rmdir(folder);
}

void listen_again(void) {
    fk_problem problem;
    fk_transport_close(net.transport);
    if (net.adapter->listen(&net.transport, net.server, metered(&net.memory), &net.options,
                            &problem) != FK_OK)
        fail_msg("%s", problem.text);
    net.options.port = fk_transport_stats_of(net.transport).port;
    assert_ok(
        fk_string128_set(&net.fingerprint, fk_text_of(fk_transport_fingerprint(net.transport))));
}

void begin_network(const adapter *over, fk_listen_options options, uint64_t timeout) {
    net = (network){over, new_shared_stage(NULL), .options = options};
    assert_ok(fk_server_create(
        &net.server, net.world, fk_heap(),
        &(fk_server_options){.protocol = &protocol, .timeout = timeout ? timeout : UINT64_MAX}));
    listen_again();
}

void end_network(void) {
    for (player *p = net.players; p < net.players + net.player_count; p++) {
        fk_transport_close(p->transport);
        fk_client_free(p->client);
        fk_world_free(p->world);
    }
    fk_transport_close(net.transport);
    fk_transport_close(net.second_transport);
    assert_int_equal(net.memory.bytes, 0);
    fk_server_free(net.server);
    fk_world_free(net.world);
}

player *new_player(const char *ticket) {
    assert_true(net.player_count < COUNT_OF(net.players));
    player *p = &net.players[net.player_count++];
    p->world = new_shared_stage(&net.player_world);
    assert_ok(fk_client_create(&p->client, p->world, fk_heap(),
                               &(fk_client_options){.protocol = &protocol,
                                                    .timeout = UINT64_MAX,
                                                    .ignores_events = true,
                                                    .ticket = {ticket, strlen(ticket)}}));
    return p;
}

void connect_player(player *p, fk_connect_options options) {
    fk_problem problem;
    if (!options.port) options.port = net.options.port;
    if (!options.fingerprint && !net.adapter->is_plain) options.fingerprint = net.fingerprint.c_str;
    if (net.adapter->connect(&p->transport, p->client, fk_heap(), &options, &problem) != FK_OK)
        fail_msg("%s", problem.text);
}

player *join_player(const char *ticket, fk_connect_options options) {
    player *p = new_player(ticket);
    connect_player(p, options);
    await_news(&p->news, "opened");
    char words[64];
    (void)snprintf(words, sizeof words, "opened %.20s", ticket);
    await_news(&net.news, words);
    return p;
}

static void add_news(news *told, const fk_connection_event *event) {
    const size_t at = strlen(told->text);
    const int shown =
        event->kind == FK_CONNECTION_OPENED ? (int)fk_min_size(event->ticket.size, 20) : 0;
    (void)snprintf(told->text + at, sizeof told->text - at, "%s%s%s%s%.*s%s%s", at ? ", " : "",
                   kind_words(event), cause_words(event), shown ? " " : "", shown,
                   shown ? (const char *)event->ticket.data : "", event->cause ? ": " : "",
                   event->cause ? event->reason : "");
}

static void count_note(uint32_t *count, const fk_message *message) {
    const note *got = message->value;
    assert_int_equal(got->number, ++*count);
    assert_string_equal(got->text.c_str, SECRET_TEXT);
}

void tick_server(void) {
    fk_transport *const transports[] = {net.transport, net.second_transport};
    for (size_t i = 0; i < 2; i++)
        if (transports[i]) assert_ok(fk_transport_poll(transports[i], i ? 0 : 0.004));
    for (fk_connection_event event; fk_server_connection_event(net.server, &event);) {
        add_news(&net.news, &event);
        if (event.kind == FK_CONNECTION_OPENED) net.newest_peer = event.peer;
    }
    for (fk_message message; fk_server_message(net.server, &message);)
        count_note(&net.notes, &message);
    assert_ok(fk_server_tick(net.server));
    for (size_t i = 0; i < 2; i++)
        if (transports[i]) fk_transport_flush(transports[i]);
    if (net.on_tick) net.on_tick();
}

void tick_player(player *p) {
    const fk_status status = p->transport ? fk_transport_poll(p->transport, 0) : FK_OK;
    if (status != FK_OK) p->failure = status;
    for (fk_connection_event event; fk_client_connection_event(p->client, &event);)
        add_news(&p->news, &event);
    for (fk_message message; fk_client_message(p->client, &message);)
        count_note(&p->notes, &message);
    if (p->transport) fk_transport_flush(p->transport);
    if (net.on_tick) net.on_tick();
}

void tick_all(void) {
    tick_server();
    for (player *p = net.players; p < net.players + net.player_count; p++)
        if (!p->is_paused) tick_player(p);
}

void tick_in_time(double give_up_at) {
    assert_true(fk_now() < give_up_at);
    tick_all();
}

void tick_for_seconds(double seconds) {
    const double end = fk_now() + seconds;
    TICK_UNTIL (fk_now() > end) continue;
}

void await_news(news *told, const char *words) {
    TICK_UNTIL (strlen(told->text) >= strlen(words) ||
                strncmp(told->text, words, strlen(told->text)) != 0)
        continue;
    assert_string_equal(told->text, words);
    told->text[0] = 0;
}

void send_notes(const player *p, uint32_t number) {
    const note next = {number, {SECRET_TEXT}};
    assert_ok(fk_client_send(p->client, 0, &next));
    assert_ok(fk_server_send(net.server, (fk_peer){0}, 0, &next));
}
