/* The library's ordered consumer gives up for good if the servers are away when it needs replacing,
 * so this checks the numbering itself. */
#include "follower.h"

constexpr int64_t SUSPICIOUS_SILENCE = 4 * G_USEC_PER_SEC;
constexpr int64_t NANOSECONDS = 1000000000;

void follower_reset(Follower *follower) {
    g_clear_pointer(&follower->subscription, natsSubscription_Destroy);
}

static VigilError *subscribe(Follower *follower) {
    VIGIL_TRY(link_connect(follower->link));
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = follower->stream;
    jsConsumerConfig *config = &options.Config;
    bool from_latest = follower->latest_only && !follower->sequence;
    config->DeliverPolicy = from_latest ? js_DeliverLastPerSubject : js_DeliverByStartSequence;
    config->OptStartSeq = from_latest ? 0 : follower->sequence + 1;
    config->AckPolicy = js_AckNone; /* progress is kept in the lease, which also fences it */
    config->FlowControl = true;
    config->Heartbeat = 5 * NANOSECONDS;
    config->InactiveThreshold = 10 * NANOSECONDS;
    config->Replicas = 1;
    config->MemoryStorage = true;
    follower->delivered = 0;
    follower->heard_at = g_get_monotonic_time();
    return nats_error(js_SubscribeSync(&follower->subscription, follower->link->jetstream,
                                       follower->subject, nullptr, &options, nullptr));
}

/* Whether the silence is only that nothing has been published. */
static bool is_caught_up(const Follower *follower) {
    jsConsumerInfo *info = nullptr;
    natsSubscription_GetConsumerInfo(&info, follower->subscription, nullptr, nullptr);
    bool caught_up = info && info->Delivered.Consumer == follower->delivered && !info->NumPending;
    jsConsumerInfo_Destroy(info);
    return caught_up;
}

static bool is_next(Follower *follower, natsMsg *message) {
    jsMsgMetaData *about = nullptr;
    natsMsg_GetMetaData(&about, message);
    bool in_order = about && about->Sequence.Consumer == follower->delivered + 1;
    if (in_order) {
        follower->delivered++;
        follower->sequence = about->Sequence.Stream;
        follower->pending = about->NumPending;
    }
    jsMsgMetaData_Destroy(about);
    return in_order;
}

VigilError *follower_next(Follower *follower, int64_t milliseconds, natsMsg **message) {
    *message = nullptr;
    if (!follower->subscription)
        VIGIL_TRY(subscribe(follower));
    natsStatus status = natsSubscription_NextMsg(message, follower->subscription, milliseconds);
    int64_t now = g_get_monotonic_time();
    if (status == NATS_TIMEOUT && now - follower->heard_at < SUSPICIOUS_SILENCE)
        return nullptr;
    follower->heard_at = now;
    if (status == NATS_TIMEOUT ? is_caught_up(follower)
                               : status == NATS_OK && is_next(follower, *message))
        return nullptr;
    g_clear_pointer(message, natsMsg_Destroy);
    follower_reset(follower);
    return nullptr;
}
