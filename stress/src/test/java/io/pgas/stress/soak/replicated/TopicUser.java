package io.pgas.stress.soak.replicated;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalTopic;
import io.pgas.stress.soak.Watchdog;
import io.pgas.stress.soak.replicated.TopicHistory.Kind;
import java.util.concurrent.atomic.AtomicBoolean;

/** One client's subscription to the topic, and one thread's publishing to it, which it notes in a {@link TopicHistory}. */
final class TopicUser {
    /** Two minutes of messages, which is far longer than any fault. */
    private static final long RETAINED_BYTES = 1 << 20;

    private final Pgas pgas;
    private final int client;
    private final String journals;
    private final Watchdog watchdog;
    private final long subscriber = System.nanoTime();
    private final AtomicBoolean hasHeard = new AtomicBoolean();
    private GlobalTopic<Long> topic;

    TopicUser(Pgas pgas, int client, String journals, Watchdog watchdog) {
        this.pgas = pgas;
        this.client = client;
        this.journals = journals;
        this.watchdog = watchdog;
    }

    /** Tells whether the service answered, and the subscriber has had a message since it last said so. */
    boolean publishOnce() {
        try {
            topic = topic != null ? topic : subscribe();
            // The present time, made unique.
            long message = (System.nanoTime() / RecordedService.CLIENTS - 1) * RecordedService.CLIENTS + client;
            watchdog.time(() -> {
                topic.publish(message);
                return null;
            });
            note(Kind.PUBLISHED, message);
            return hasHeard.getAndSet(false);
        } catch (RankUnavailableException _) {
            return false;
        }
    }

    private GlobalTopic<Long> subscribe() {
        GlobalTopic<Long> opened = GlobalTopic.open(pgas, "topic", Codec.LONG, RETAINED_BYTES);
        var _ = opened.subscribe(
                message -> {
                    note(Kind.HEARD, message);
                    hasHeard.set(true);
                },
                missed -> note(Kind.MISSED, missed));
        note(Kind.SUBSCRIBED, 0);
        return opened;
    }

    private void note(Kind kind, long message) {
        TopicHistory.append(journals, new TopicHistory.Note(kind, subscriber, message, System.nanoTime()));
    }
}
