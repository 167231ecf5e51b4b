package io.pgas.stress.soak.replicated;

import static io.pgas.stress.soak.replicated.Fault.ONE_WAY_PARTITION;
import static io.pgas.stress.soak.replicated.Fault.PACKET_LOSS;
import static io.pgas.stress.soak.replicated.Fault.PARTITION;
import static io.pgas.stress.soak.replicated.Fault.STOP_HOLDER;
import static io.pgas.stress.soak.replicated.Fault.WIPE;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import io.pgas.testing.Scratch;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs a replicated service under faults, and checks that its clients' history is linearizable. That history ends with a read of
 * everything by every client, so it has no order if an acknowledged write was lost or applied twice. Locks, expiring entries and a
 * topic have histories of their own.
 */
@Timeout(value = 7, unit = TimeUnit.DAYS)
class ReplicatedSoak {
    private static final Duration DURATION = Duration.ofSeconds(Long.getLong("pgas.soak.seconds", 60));
    private static final int HOLDERS = Integer.getInteger("pgas.soak.holders", 3);
    private static final long SEED = Long.getLong("pgas.soak.seed", System.nanoTime());
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    /** Long enough for the other holders to take over and serve. */
    private static final Duration SHORT_ROUND = Duration.ofMillis(1800);

    /** A control ends as soon as it is caught. */
    private static final int MOST_CONTROL_ROUNDS = 100;

    /** The short form. Its rounds are fixed, so that so few have the main faults, and only their targets are random. */
    @Test
    void aFewRoundsOfFaultsLeaveALinearizableHistory() throws IOException, InterruptedException {
        try (RecordedService service = new RecordedService(HOLDERS, CLASS_PATH)) {
            FaultRounds rounds = start(service);
            rounds.runRound(List.of(PARTITION), SHORT_ROUND);
            rounds.runRound(List.of(STOP_HOLDER), SHORT_ROUND);
            rounds.runRound(List.of(ONE_WAY_PARTITION, PACKET_LOSS), SHORT_ROUND);
            // Starts take most of the time, so only one holder is killed.
            rounds.runRound(List.of(WIPE), Duration.ZERO);
            check(service, rounds);
        }
    }

    /** Lasts for {@code -Dpgas.soak.seconds}, and at least until every fault has struck. */
    @Test
    void randomFaultsLeaveALinearizableHistory() throws IOException, InterruptedException {
        try (RecordedService service = new RecordedService(HOLDERS, CLASS_PATH)) {
            FaultRounds rounds = start(service);
            long end = System.nanoTime() + DURATION.toNanos();
            while (System.nanoTime() < end || rounds.counts().size() < Fault.values().length) {
                rounds.runRandomRound();
            }
            check(service, rounds);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theSameFaultsExposeABrokenProtocol(Sabotage sabotage) throws IOException, InterruptedException {
        try (Scratch classes = Scratch.onDisk();
                RecordedService service = new RecordedService(HOLDERS, sabotage.plantIn(classes.path()))) {
            FaultRounds rounds = start(service);
            Optional<String> violation = Optional.empty();
            for (int round = 0; round < MOST_CONTROL_ROUNDS && violation.isEmpty(); round++) {
                rounds.runRandomRound();
                violation = service.findViolation();
            }
            assertTrue(violation.isPresent(), () -> sabotage + " went unnoticed");
            IO.println("soak: caught " + sabotage + " after " + rounds.counts() + ": "
                    + violation.orElseThrow().lines().findFirst().orElseThrow());
        }
    }

    private static FaultRounds start(RecordedService service) {
        IO.println("soak: " + HOLDERS + " holders with -Dpgas.soak.seed=" + SEED);
        service.start();
        return new FaultRounds(service.hosts, SEED);
    }

    private static void check(RecordedService service, FaultRounds rounds) {
        IO.println("soak: faults " + rounds.counts());
        service.finish();
        IO.println("soak: " + service.summary());
        String transcript = service.hosts.transcript();
        service.findViolation().ifPresent(violation -> fail(violation + "\n" + transcript));
        assertFalse(transcript.contains("PGAS_ACCEPT_LOSS"), () -> "a holder reported a loss\n" + transcript);
    }
}
