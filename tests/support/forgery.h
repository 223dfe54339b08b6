// Gives any bytes a right check, as a peer could that knows the connection but has gone wrong.
#ifndef TESTS_FORGERY_H
#define TESTS_FORGERY_H

#include "net/connection/connection.h"
#include "support/party.h"

/// Both replace the packet's last FK_CHECK_SIZE bytes. A data packet is taken for the first after
/// the newest that its header allows.
void forge_data(packet *forged, const fk_connection *receiver);
void forge_greeting(packet *forged, const fk_connection *receiver);

const fk_connection *connection_of_client(const fk_client *client);
const fk_connection *connection_of_peer(const fk_server *server, fk_peer peer);

#endif
