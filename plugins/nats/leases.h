/* Shares a pool of cameras among the processes that take part, by leases in the store.
 *
 * In each round a member renews its own key and its leases, each by compare-and-set, so a camera
 * has one holder. A key that has not changed for several of the watcher's own rounds has expired.
 * Rounds count only when they get through, so no clock is compared, and an outage of the servers
 * expires nothing. A lease also carries its camera's progress, for the next holder. */
#ifndef VIGIL_NATS_LEASES_H
#define VIGIL_NATS_LEASES_H

#include "link.h"

#define LEASE_KEY "lease." /* then POOL.camera.NAME or POOL.member.ID */
constexpr double ROUND_SECONDS = 1.0;

typedef struct Leases Leases;

/* These run inside leases_round() and leases_free(). */
typedef struct {
    /* Begins on a camera, from its last holder's progress or nullptr. Returns what the others get.
     */
    void *(*take)(void *data, const char *camera, const json_t *progress);
    /* Both return the progress, owned, or nullptr. */
    json_t *(*progress)(void *holding);
    json_t *(*give_up)(void *data, void *holding);
    void *data;
} LeaseHooks;

/* Owned. It borrows `link`. */
Leases *leases_new(Link *link, const char *pool, LeaseHooks hooks);

/* Hands back what it holds. */
void leases_free(Leases *leases);

/* Call every ROUND_SECONDS, with the tokens of all the pool's cameras. After an error the cameras
 * are still held: a member that is cut off goes on until it hears of another holder. */
VigilError *leases_round(Leases *leases, const GPtrArray *cameras);

#endif
