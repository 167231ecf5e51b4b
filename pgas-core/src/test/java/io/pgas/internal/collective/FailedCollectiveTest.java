package io.pgas.internal.collective;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.Span;
import io.pgas.internal.collective.FaultyRanks.Fate;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Collectives that fail between two of their messages. */
@Timeout(value = 10, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class FailedCollectiveTest {
    /** After an odd number of rank 2's messages, rank 0 has heard from all and rank 1 has not. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void aTeamDoesNotWaitForAMemberWhoseSplitFailed(int lastMessages, @TempDir Path directory) throws IOException {
        AtomicInteger left = new AtomicInteger(lastMessages);
        try (FaultyRanks ranks = new FaultyRanks(
                directory,
                3,
                (sender, _) -> sender == 2 && left.getAndDecrement() == 0 ? Fate.KILLS_SENDER : Fate.ARRIVES)) {
            onEach(3, rank -> {
                Collectives cluster = ranks.collectives(rank);
                RankUnavailableException failure = assertThrows(
                        RankUnavailableException.class,
                        () -> cluster.split(rank / 2, 0).barrier().run());
                assertEquals(2, failure.rank());
            });
        }
    }

    @Test
    void aReceiverDoesNotTakeLaterPiecesForOneThatFailed(@TempDir Path directory) throws IOException {
        AtomicInteger pieces = new AtomicInteger();
        try (FaultyRanks ranks = new FaultyRanks(
                directory, 2, (_, lends) -> lends && pieces.incrementAndGet() == 2 ? Fate.FAILS_LATE : Fate.ARRIVES)) {
            onEach(2, rank -> {
                Collectives cluster = ranks.collectives(rank);
                assertThrows(RankUnavailableException.class, () -> cluster.broadcast(0, Span.of(new byte[200_000])));
            });
        }
    }

    @Test
    void aSpanIsNotReadAfterItsCollectiveHasThrown(@TempDir Path directory) throws IOException {
        try (FaultyRanks ranks = new FaultyRanks(directory, 3, (_, _) -> Fate.ARRIVES_LATE)) {
            Mailbox mailbox = ranks.mailbox(0);
            mailbox.nextSequence();
            mailbox.store(1, 0, 1000, 128, MemorySegment.ofArray(new byte[1000]), 0, 1000);
            assertEquals(1, ranks.messagesInFlight());

            mailbox.giveUp(new RankUnavailableException(2, Outcome.NOT_APPLIED, "was killed"), true);

            assertEquals(0, ranks.messagesInFlight());
        }
    }

    private static void onEach(int size, IntConsumer program) {
        CompletableFuture.allOf(IntStream.range(0, size)
                        .mapToObj(rank -> CompletableFuture.runAsync(
                                () -> program.accept(rank), Thread.ofPlatform().daemon()::start))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
