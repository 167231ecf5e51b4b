package io.pgas.replication.internal.consensus;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.ordered.Replication;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.replication.internal.consensus.Founding.Report;
import io.pgas.replication.internal.protocol.Member;
import io.pgas.replication.internal.protocol.ShardConfig;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AgreementTest {
    private static final Voter LATE = new Voter(3, 13, 23);

    @Test
    void aHostHasOneVoteAndOneCopyOfAShard() {
        Agreement first = found(20, 20, 21, 22, 21);
        assertEquals(List.of(0, 2, 3), first.voters().stream().map(Voter::rank).toList());
        for (ShardConfig config : first.shards()) {
            assertEquals(
                    3,
                    config.members().stream()
                            .map(member -> first.holder(member.rank()).host())
                            .distinct()
                            .count());
        }
    }

    @Test
    void aDrainedHolderGoesOnlyOnceItIsInNoSetAndThenStaysOut() {
        ShardConfig withIt = new ShardConfig(2, List.of(new Member(0, 10), new Member(3, 1)));
        Agreement draining =
                found(20, 21, 22).withHolder(LATE).withConfig(0, withIt).withDrained(LATE);
        assertTrue(IntStream.range(0, Replication.SHARDS)
                .noneMatch(shard -> draining.candidates(shard).contains(3)));
        assertSame(draining, draining.withDrained(LATE));
        assertEquals(
                draining, Agreement.read(draining.write(new MessageBuilder()).build()));

        Agreement drained = draining.withConfig(0, new ShardConfig(3, List.of(new Member(0, 10), new Member(1, 11))))
                .withDrained(LATE);
        assertFalse(drained.holders().contains(LATE));
        assertSame(drained, drained.withHolder(LATE));
        assertSame(drained, drained.withConfig(0, new ShardConfig(4, withIt.members())));
        assertSame(drained, drained.withDrained(drained.holder(1)));

        Voter emptied = new Voter(3, 14, 24);
        assertEquals(List.of(emptied), draining.withHolder(emptied).retired());
        assertEquals(List.of(), drained.withHolder(emptied).retired());
    }

    @Test
    void aRebuiltShardStartsFromTheWholeCopyWithTheLatestEntry() {
        Agreement rebuilt = Founding.found(
                3,
                List.of(
                        report(0, 20, 7, new CopyState(100, 4, 4, 900)),
                        report(1, 21, 7, new CopyState(101, 6, 5, 800)),
                        report(2, 22, 7, new CopyState(0, 9, 9, 1000))));
        assertEquals(new ShardConfig(10, List.of(new Member(1, 101))), rebuilt.config(0));
    }

    private static Agreement found(long... hosts) {
        return Founding.found(
                hosts.length,
                IntStream.range(0, hosts.length)
                        .mapToObj(rank -> report(rank, hosts[rank], 0, CopyState.NONE))
                        .toList());
    }

    private static Report report(int rank, long host, long service, CopyState copies) {
        return new Report(
                new Voter(rank, 10 + rank, host),
                service,
                true,
                Collections.nCopies(Replication.SHARDS, copies),
                null,
                null);
    }
}
