package io.pgas.collections.internal.topic;

import io.pgas.collections.internal.events.LogOperations;
import io.pgas.collections.internal.shard.LongOperation;
import io.pgas.collections.internal.shard.OperationTable;

/** What can be done to a topic's shard. */
public final class TopicOperations {
    public static final OperationTable<TopicLog> TABLE = TopicKind.INSTANCE.newTable(TopicLog::of);
    public static final LongOperation<TopicLog> PUBLISH =
            TABLE.addLong((topic, _, _, message) -> topic.publish(message));
    public static final LogOperations<TopicLog> LOG = LogOperations.addTo(TABLE, TopicLog::log);

    private TopicOperations() {}
}
