package io.pgas.replication.internal.protocol;

import static io.pgas.replication.internal.protocol.Trio.READ;
import static io.pgas.replication.internal.protocol.Trio.RESERVE;
import static io.pgas.replication.internal.protocol.Trio.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The protocol when memory or bandwidth runs short. */
class LimitsTest {
    private static final int MIB = 1 << 20;

    private final Trio trio = new Trio();

    @Test
    void aLongEntryCrossesASlowLinkWithoutAFailover() {
        succeed(trio.call(0, RESERVE, 4 * MIB), 100);
        trio.bandwidth = 2000;
        succeed(trio.call(0, WRITE, 4 * MIB), 3000);
        assertFirstEpochs();
        assertTrue(trio.nodes.get(1).longestRequest < MIB);
    }

    @Test
    void aShardThatFillsTheLinkLeavesTheOthersTheirHeartbeats() {
        succeed(trio.call(0, RESERVE, MIB), 100);
        trio.bandwidth = 4000;
        for (int write = 0; write < 250; write++) {
            var _ = trio.call(0, WRITE, 60_000);
            trio.run(write < 40 ? 1 : 14);
        }
        assertFirstEpochs();
    }

    @Test
    void aBackupThatCannotTakeAnEntryLeavesTheSetUntilItCan() {
        Trio.Node full = trio.nodes.get(2);
        full.limit = full.used();
        full.overstatesRoom = true;
        trio.run(300);
        succeed(trio.call(0, RESERVE, MIB), 2000);
        trio.run(3000);
        assertFalse(trio.configs[0].hasRank(2));
        assertEquals(2, trio.configs[0].epoch());

        full.limit += 8 * MIB;
        trio.run(3000);
        assertTrue(trio.configs[0].hasRank(2));
    }

    @Test
    void primariesThatGrowAtOnceLeaveRoomForEachOthersEntries() {
        trio.spread();
        trio.nodes.forEach(node -> node.limit = node.used() + 16 * MIB);
        trio.run(300);
        List<CompletableFuture<Integer>> calls = IntStream.range(0, 60)
                .mapToObj(call -> trio.call(call % Trio.SHARDS, RESERVE, MIB / 2))
                .toList();
        trio.run(500);
        assertTrue(calls.stream().allMatch(CompletableFuture::isDone));
        assertInstanceOf(OutOfGlobalMemoryException.class, calls.getLast().exceptionNow());

        for (int call = 0; call < 32; call++) {
            var _ = trio.call(0, RESERVE, MIB / 2);
            trio.run(10);
        }
        assertTrue(trio.nodes.getFirst().room() < 2 * MIB);
    }

    @Test
    void anEntryThatTheBackupsLogsHaveNoRoomForIsRefused() {
        succeed(trio.call(0, RESERVE, 2 * MIB), 100);
        trio.nodes.subList(1, 3).forEach(node -> node.limit = node.used() + MIB);
        trio.run(300);
        CompletableFuture<Integer> refused = trio.call(0, WRITE, 2 * MIB);
        succeed(trio.call(0, WRITE, 1000), 100);
        assertInstanceOf(OutOfGlobalMemoryException.class, refused.exceptionNow());
    }

    @Test
    void theLogThatIsKeptForAnAbsentCopyGivesWayToWrites() {
        succeed(trio.call(0, RESERVE, 16 * MIB), 100);
        trio.nodes.get(1).limit = trio.nodes.get(1).used() + 2 * MIB;
        trio.nodes.get(2).isDown = true;
        trio.run(1500);
        for (int write = 0; write < 100; write++) {
            succeed(trio.call(0, WRITE, 40_000), 10);
        }
    }

    @Test
    void housekeepingThatFindsNoRoomCostsNoEpoch() {
        succeed(trio.call(0, RESERVE, 2 * MIB), 100);
        trio.nodes.forEach(node -> node.limit = node.used() + MIB);
        trio.maintenance = overlay -> {
            if (overlay.reservedBytes() > 0) {
                Trio.serve(overlay, WRITE, 2 * MIB);
            }
        };
        trio.run(2500);
        assertFirstEpochs();
        succeed(trio.call(0, WRITE, 1000), 10);
    }

    @Test
    void anAppendThatFindsTheJavaHeapFullIsOnlyDelayed() {
        succeed(trio.call(0, RESERVE, MIB), 100);
        // More than would fill the load, if a failed request stayed part of it.
        for (int write = 0; write < 20; write++) {
            trio.nodes.getFirst().failingSends = 2;
            succeed(trio.call(0, WRITE, 60_000), 400);
        }
        assertFirstEpochs();
    }

    @Test
    void housekeepingGoesOnThroughStepsThatChangeNothing() {
        AtomicInteger steps = new AtomicInteger();
        trio.hasMoreMaintenance = () -> steps.incrementAndGet() < 30;
        succeed(trio.call(0, RESERVE, MIB), 4000);
        assertTrue(steps.get() >= 30, steps::toString);
    }

    @Test
    void aCallerIsOwedOnlySoManyBytesAtATime() {
        succeed(trio.call(0, RESERVE, MIB), 100);
        List<CompletableFuture<Integer>> reads =
                Stream.generate(() -> trio.call(0, READ, MIB)).limit(40).toList();
        trio.run(1);
        assertTrue(trio.nodes.getFirst().repliedBytes < 10 * MIB);
        trio.run(100);
        reads.forEach(read -> assertEquals(MIB, read.resultNow()));
    }

    @Test
    void aRefusalDoesNotVoidTheAnswersBeforeIt() {
        succeed(trio.call(0, RESERVE, MIB), 100);
        trio.run(1);
        List<CompletableFuture<Integer>> writes =
                Stream.generate(() -> trio.call(0, WRITE, 60_000)).limit(80).toList();
        trio.run(8);
        assertTrue(writes.getFirst().isDone());
    }

    @Test
    void backlogsOfShortEntriesLeaveAFullServiceItsMargin() {
        trio.spread();
        IntStream.range(0, Trio.SHARDS).forEach(shard -> succeed(trio.call(shard, RESERVE, MIB), 100));
        trio.nodes.forEach(node -> node.limit -= node.room());
        List<CompletableFuture<Integer>> writes = IntStream.range(0, 150)
                .mapToObj(call -> trio.call(call % Trio.SHARDS, WRITE, 20_000))
                .toList();
        trio.run(500);
        writes.forEach(write -> succeed(write, 0));
    }

    @Test
    void aCallThatMovesToANewSessionIsPreparedOnce() {
        succeed(trio.call(0, RESERVE, MIB), 100);
        trio.pauseCaller((int) (Timing.SESSION / 1_000_000) + 1000);
        AtomicInteger preparations = new AtomicInteger();
        CompletableFuture<Integer> result = new CompletableFuture<>();
        trio.caller.submit(0, WRITE, Wire.ofLong(8), new Completion() {
            @Override
            public void onSending() {
                preparations.incrementAndGet();
            }

            @Override
            public void succeeded(ByteBuffer reply) {
                result.complete(0);
            }

            @Override
            public void failed(RuntimeException failure) {
                result.completeExceptionally(failure);
            }
        });
        succeed(result, 100);
        assertEquals(1, preparations.get());
    }

    private void succeed(CompletableFuture<Integer> call, int millis) {
        trio.run(millis);
        assertEquals(Future.State.SUCCESS, call.state(), call::toString);
    }

    private void assertFirstEpochs() {
        assertEquals(
                List.of(1L, 1L, 1L),
                Stream.of(trio.configs).map(ShardConfig::epoch).toList());
    }
}
