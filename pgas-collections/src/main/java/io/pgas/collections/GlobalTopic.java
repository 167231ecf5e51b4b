package io.pgas.collections;

import io.pgas.Pgas;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.collections.internal.events.EventLog;
import io.pgas.collections.internal.events.Follower;
import io.pgas.collections.internal.events.Follower.Listener;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.collections.internal.topic.TopicKind;
import io.pgas.collections.internal.topic.TopicLog;
import io.pgas.collections.internal.topic.TopicOperations;
import io.pgas.internal.route.Cluster;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A named stream of messages. Every subscriber gets each message that is published after it has subscribed, once, and
 * all get them in one order, through failovers too.
 *
 * <p>The topic lives on one <em>home</em> rank, which its name picks, and retains only its newest messages. So a slow
 * subscriber never holds up a publisher; if it falls behind by more than is retained, it is told how many it has missed.
 * On a full heap the topic retains less.
 *
 * <p>After {@link #destroy}, or once the {@code Pgas} is closed, calls throw {@link IllegalStateException}.
 *
 * @param <E> the type of the messages
 */
public final class GlobalTopic<E> {
    private static final long DEFAULT_RETAINED_BYTES = 8 << 20;

    private final Cluster cluster;
    private final Structure structure;
    private final Codec<E> codec;
    private final int home;
    private final Shard<TopicLog> shard;

    private GlobalTopic(Pgas pgas, String name, Codec<E> codec, long retainedBytes) {
        this.cluster = ((Cluster) pgas).structures();
        Placement wanted = Placement.on(Placement.registrarOf(name, cluster.size()));
        this.structure = Structure.open(cluster, name, TopicKind.INSTANCE, List.of(codec), wanted, retainedBytes);
        this.codec = codec;
        this.home = structure.descriptor().placement().firstRank();
        this.shard = structure.shard(TopicOperations.TABLE, home);
    }

    /**
     * Opens the topic of that name, creating one that retains 8 MiB if there is none. Any rank or client may at any
     * time; see {@linkplain io.pgas.collections##names names} for what it waits for and throws.
     *
     * @throws IllegalArgumentException if the name is unfit, or stands for another kind or codec
     */
    public static <E> GlobalTopic<E> open(Pgas pgas, String name, Codec<E> codec) {
        return new GlobalTopic<>(pgas, name, codec, DEFAULT_RETAINED_BYTES);
    }

    /**
     * Does the same for a topic that retains so many bytes, of which each message takes 128 more than its encoding. The
     * newest message is retained whatever its length.
     *
     * @throws IllegalArgumentException also if that is not from 1 to 1 GiB, or an existing topic retains another amount
     */
    public static <E> GlobalTopic<E> open(Pgas pgas, String name, Codec<E> codec, long retainedBytes) {
        if (retainedBytes < 1 || retainedBytes > EventLog.MOST_RETAINED_BYTES) {
            throw new IllegalArgumentException(
                    "a topic retains 1 to " + EventLog.MOST_RETAINED_BYTES + " bytes, not " + retainedBytes);
        }
        GlobalTopic<E> topic = new GlobalTopic<>(pgas, name, codec, retainedBytes);
        Descriptor found = topic.structure.descriptor();
        if (found.parameter() != retainedBytes) {
            throw new IllegalArgumentException(found + " was created to retain " + found.parameter() + " bytes, not "
                    + retainedBytes + "; open it without an amount, or destroy it first");
        }
        return topic;
    }

    /** Returns the name by which this topic was opened. */
    public String name() {
        return structure.descriptor().name();
    }

    /**
     * Publishes a message. That is linearizable and lock-free, and takes one round trip over Aeron, or none where the home
     * is mapped. It does not wait for subscribers.
     *
     * @throws io.pgas.RankUnavailableException if the home is lost; the message was then published at most once
     * @throws io.pgas.OutOfGlobalMemoryException if the home has no room for it
     */
    public void publish(E message) {
        shard.run(TopicOperations.PUBLISH, 0, 0, Encodings.toStore(codec, message, "message"));
    }

    /** Subscribes, and returns once every later message will reach the listener. A gap is logged as a warning. */
    public Subscription subscribe(Consumer<? super E> listener) {
        return follow(listener, null);
    }

    /**
     * Does the same, but tells {@code onGap} how many messages were missed, just before the one that follows them. One
     * that cannot be decoded counts as missed.
     */
    public Subscription subscribe(Consumer<? super E> listener, LongConsumer onGap) {
        return follow(listener, Objects.requireNonNull(onGap));
    }

    /**
     * Discards the topic for everybody, ends its subscriptions, gives its memory back and frees its {@linkplain
     * io.pgas.collections##names name}. Calling it again does nothing, even to a new structure of this name.
     *
     * @throws io.pgas.RankUnavailableException if the home could not be reached; the next destroy or open of the name
     *     finishes
     */
    public void destroy() {
        structure.destroy();
    }

    @Override
    public String toString() {
        return structure.descriptor().toString();
    }

    private Subscription follow(Consumer<? super E> listener, @Nullable LongConsumer onGap) {
        return new Subscription(Follower.start(
                cluster,
                toString(),
                home,
                List.of(shard),
                TopicOperations.LOG,
                new Listener<E>(codec::decode, Objects.requireNonNull(listener), onGap)));
    }
}
