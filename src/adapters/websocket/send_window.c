#include "adapters/websocket/send_window.h"

// How much later than its quickest answer a client may be, and still get more.
#define SLACK_SECONDS 0.2
// A path that has become slower is taken for what it is after one or two of these.
#define PERIOD_SECONDS 2.0

static double least(double a, double b) {
    return a < b ? a : b;
}

bool fk_send_window_is_full(const fk_send_window *self, double now) {
    const uint8_t unread = (uint8_t)(self->sent - self->read);
    const double waited = now - self->sent_at[self->read % FK_MOST_UNREAD_BUNDLES];
    return unread == FK_MOST_UNREAD_BUNDLES ||
           (unread > 0 && waited > least(self->quickest[0], self->quickest[1]) + SLACK_SECONDS);
}

void fk_send_window_add(fk_send_window *self, double now) {
    self->sent_at[self->sent++ % FK_MOST_UNREAD_BUNDLES] = now;
}

void fk_send_window_acknowledge(fk_send_window *self, uint8_t read, double now) {
    const uint8_t more = (uint8_t)(read - self->read);
    if (more == 0 || more > (uint8_t)(self->sent - self->read)) return;
    self->read = read;
    const double trip = now - self->sent_at[(uint8_t)(read - 1) % FK_MOST_UNREAD_BUNDLES];
    if (now < self->period_end) {
        self->quickest[0] = least(self->quickest[0], trip);
        return;
    }
    self->quickest[1] = self->period_end == 0 ? trip : self->quickest[0];
    self->quickest[0] = trip;
    self->period_end = now + PERIOD_SECONDS;
}
