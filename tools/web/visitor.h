// What both pages ask of the client that their visitor plays.
#ifndef TOOLS_WEB_VISITOR_H
#define TOOLS_WEB_VISITOR_H

#include "common/problem.h"
#include "ships/netcode.h"

/// An export that returns a bool tells whether all went well. If not, this says why.
extern problem page_problem;

bool visitor_start(game_client *visitor);

/// `turn` is below 0 for left.
controls visitor_controls(int turn, bool boost, bool fire, bool laser);

/// This text and the exports' last until the next is asked for, and are NULL on failure.
const char *visitor_json_of(const fk_world *world);

#endif
