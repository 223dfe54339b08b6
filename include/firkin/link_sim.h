/// @file
/// One direction of a bad network, for tests. The same seed and calls give the same fates.
///
///     fk_link_sim_send(link, packet, size);
///     while ((size = fk_link_sim_receive(link, packet, sizeof packet)) > 0) take(packet, size);
///     fk_link_sim_tick(link);
#ifndef FK_LINK_SIM_H
#define FK_LINK_SIM_H

#include <firkin/allocator.h>
#include <firkin/packet_sizes.h>

FK_BEGIN_C

typedef struct fk_link_sim fk_link_sim;

/// When zeroed, every packet can be received at once, in order.
typedef struct fk_link_sim_options {
    double loss; ///< The share of packets that are lost, from 0 to 1.
    /// How many packets are lost in a row, on average, if that is more than chance would give.
    double burst;
    double duplication; ///< The chance that a packet that gets through does so twice.
    uint32_t latency;   ///< In ticks.
    uint32_t jitter;    ///< Up to so many ticks more, for each copy. That reorders packets.
    uint64_t seed;
} fk_link_sim_options;

typedef struct fk_link_sim_stats {
    uint64_t sent, lost, duplicated, received;
    size_t in_transit;
} fk_link_sim_stats;

/// `options` may be NULL. FK_INVALID for a chance that is not from 0 to 1, or a burst that is
/// negative or past 2^31.
FK_API fk_status fk_link_sim_create(fk_link_sim **link, fk_allocator allocator,
                                    const fk_link_sim_options *options);

/// `link` may be NULL.
FK_API void fk_link_sim_free(fk_link_sim *link);

/// For the packets that are sent from now on. The seed stays.
FK_API fk_status fk_link_sim_configure(fk_link_sim *link, const fk_link_sim_options *options);

/// Copies a packet. One of no bytes is ignored. FK_TOO_LARGE past FK_MAX_PACKET_SIZE.
FK_API fk_status fk_link_sim_send(fk_link_sim *link, const void *packet, size_t size);

FK_API void fk_link_sim_tick(fk_link_sim *link);

/// Takes a packet that is due, and returns its size, or 0 if there is none. As with a datagram, the
/// bytes past `size` are dropped.
FK_API size_t fk_link_sim_receive(fk_link_sim *link, void *packet, size_t size);

FK_API FK_PURE fk_link_sim_stats fk_link_sim_stats_of(const fk_link_sim *link);

FK_END_C

#endif
