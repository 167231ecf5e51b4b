package io.pgas.collections.sim;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.events.Batch;
import io.pgas.collections.internal.events.Position;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.collections.internal.topic.TopicKind;
import io.pgas.collections.internal.topic.TopicLog;
import io.pgas.collections.internal.topic.TopicOperations;
import io.pgas.internal.route.Cluster;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Publishes to a topic that retains little, and reads it from each process's own position. All must see one numbering. */
final class TopicUse implements Workload {
    private static final Position START = new Position(0, 0);

    private final World world;
    private final Named<Shard<TopicLog>> topic;
    private final Map<Node, Position> positions = new HashMap<>();
    private final Map<Long, Long> messageByNumber = new HashMap<>();
    private final Map<Long, Long> numberByMessage = new HashMap<>();
    private final Set<Long> refused = new HashSet<>();
    private long sent;
    private long acknowledged;

    TopicUse(World world, Cluster observer) {
        this.world = world;
        int home = world.dice.nextInt(observer.size());
        this.topic = new Named<>(
                world,
                observer,
                TopicKind.INSTANCE,
                List.of(Codec.LONG),
                Placement.on(home),
                world.dice.scaled(200, 20_000),
                (_, structure) -> structure.shard(TopicOperations.TABLE, home));
    }

    @Override
    public void operate(Node node) {
        Shard<TopicLog> shard = topic.in(node);
        if (world.dice.nextBoolean()) {
            publish(shard);
        } else {
            positions.put(node, read(shard, positions.getOrDefault(node, START)));
        }
    }

    @Override
    public void audit(Cluster observer) {
        Shard<TopicLog> shard = topic.in(observer);
        long end = shard.get(TopicOperations.LOG.end(), None.NONE).number();
        Violation.unless(acknowledged <= end && end <= sent - refused.size(), "topic: it has had %d messages", end);
        Position position = START;
        while (position.number() < end) {
            position = read(shard, position);
        }
        Violation.unless(refused.stream().noneMatch(numberByMessage::containsKey), "topic: a refused message arrived");
    }

    private void publish(Shard<TopicLog> shard) {
        long message = sent++;
        try {
            shard.run(TopicOperations.PUBLISH, 0, 0, Tokens.encode(message));
            acknowledged++;
        } catch (RankUnavailableException lost) {
            if (lost.outcome() == Outcome.NOT_APPLIED) {
                refused.add(message);
            }
        }
    }

    private Position read(Shard<TopicLog> shard, Position from) {
        long acknowledgedBefore = acknowledged;
        Batch batch = shard.get(TopicOperations.LOG.read(), from);
        world.reachedIf(batch.missed() > 0, Rare.TOPIC_READER_FELL_BEHIND);
        long number = from.number() + batch.missed();
        for (byte[] event : batch.events()) {
            long message = Codec.LONG.decode(event);
            Violation.unless(
                    message < sent && messageByNumber.getOrDefault(number, message) == message,
                    "topic: readers disagree");
            Violation.unless(numberByMessage.getOrDefault(message, number) == number, "topic: a message came twice");
            messageByNumber.put(number, message);
            numberByMessage.put(message, number++);
        }
        long next = batch.next().number();
        Violation.unless(next == number + batch.missedAfter(), "topic: a reader was not told of a gap");
        Violation.unless(next > from.number() || next >= acknowledgedBefore, "topic: a message is withheld");
        return batch.next();
    }
}
