package io.pgas.replication.internal.protocol;

import io.pgas.internal.ordered.ShardMessages.Lead;
import java.util.List;

/**
 * What the holders have agreed on for one shard.
 *
 * @param members the in-sync set, whose first is the primary. Each has every entry that has committed.
 */
public record ShardConfig(long epoch, List<Member> members) {
    /** How many copies a shard should have. */
    public static final int COPIES = 3;

    /** With fewer, the loss of one host could lose a write. */
    static final int FEWEST_MEMBERS = 2;

    public ShardConfig {
        members = List.copyOf(members);
    }

    public int primary() {
        return members.getFirst().rank();
    }

    public boolean hasRank(int rank) {
        return members.stream().anyMatch(member -> member.rank() == rank);
    }

    Lead lead() {
        return new Lead(epoch, primary());
    }
}
