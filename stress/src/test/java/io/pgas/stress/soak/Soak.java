package io.pgas.stress.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Await;
import io.pgas.testing.Child;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs a service with one copy under random faults, for {@code -Dpgas.soak.seconds}, and checks that it kept its promises. */
class Soak {
    static final int HOLDERS = 3;
    static final int COUNT = 6;

    private static final Duration DURATION = Duration.ofSeconds(Long.getLong("pgas.soak.seconds", 25));
    private static final long SEED = Long.getLong("pgas.soak.seed", System.nanoTime());
    private static final int FILES_ALLOWANCE = 12;

    @Test
    @Timeout(value = 7, unit = TimeUnit.DAYS)
    void aServiceUnderFaultsLosesNothingRepeatsNothingAndStaysLevel() throws IOException, InterruptedException {
        IO.println("soak: " + DURATION.toSeconds() + " s with -Dpgas.soak.seed=" + SEED);
        try (Hosts hosts = newHosts()) {
            hosts.startAll();
            awaitWrites(hosts);
            Map<Integer, Usage> atStart = new HashMap<>();
            IntStream.range(0, COUNT).forEach(host -> atStart.put(host, usage(hosts, host)));
            long filesAtStart = hosts.files();

            Map<Faults.Kind, Integer> faults = new Faults(hosts, SEED).inflictFor(DURATION);
            IO.println("soak: faults " + faults);
            assertEquals(Faults.Kind.values().length, faults.size(), "the run is too short for every kind of fault");

            awaitWrites(hosts);
            for (int host = HOLDERS; host < COUNT; host++) {
                String[] figures = hosts.ask(host, "stop").split(" ", -1);
                IO.println("soak: host " + host + ": longest call " + figures[0] + " ms, " + figures[1] + " refused");
            }
            checkRegisters(hosts);
            checkJobs(hosts);
            atStart.forEach((host, start) -> awaitLevel(hosts, host, start));
            Await.until(
                    () -> hosts.files() <= filesAtStart + FILES_ALLOWANCE,
                    () -> "the files are back from " + hosts.files() + " to " + filesAtStart);
            hosts.assertNoneBroke();
        }
    }

    @Test
    void theCheckCatchesAWriteThatIsLostOrAppliedTwice() {
        AtomicLong value = new AtomicLong();
        Register forgetful = new Register(_ -> value.get());
        forgetful.write();
        assertThrows(AssertionError.class, forgetful::write);
        Register repeating = new Register(next -> value.getAndSet(next) + value.getAndSet(next));
        assertThrows(AssertionError.class, repeating::write);
    }

    /** Every member has a host of its own. */
    private static Hosts newHosts() throws IOException {
        List<Integer> clients = IntStream.range(HOLDERS, COUNT).boxed().toList();
        return new Hosts(
                HOLDERS,
                clients,
                SoakMember.TIMEOUT,
                (ranks, _, name) -> ranks.program(SoakMember.class, name)
                        .env("PGAS_COPIES", "1")
                        .jvmOptions("-Xmx64m"));
    }

    /** Waits until every client has had a good many more writes acknowledged. */
    private static void awaitWrites(Hosts hosts) {
        for (int host = HOLDERS; host < COUNT; host++) {
            Child client = hosts.on(host);
            long before = countWrites(client);
            Await.until(() -> countWrites(client) > before + 100, () -> "it writes\n" + client.transcript());
        }
    }

    private static long countWrites(Child client) {
        return client.output().stream()
                .filter(line -> line.startsWith("wrote "))
                .count();
    }

    /** Nobody submits any more, so the workers must empty the queue. */
    private static void checkJobs(Hosts hosts) {
        Await.until(
                () -> hosts.ask(HOLDERS, "unfinished").equals("0"),
                () -> "every job is finished, but " + hosts.ask(HOLDERS, "unfinished") + " are not");
        for (int host = HOLDERS; host < COUNT; host++) {
            IO.println("soak: host " + host + ": longest call on jobs " + hosts.ask(host, "rest") + " ms");
        }
        IO.println("soak: " + JobLedger.check(hosts.reports(JobLedger.PREFIX)));
    }

    private static void checkRegisters(Hosts hosts) {
        Map<String, Long> stored = Stream.of(hosts.ask(HOLDERS, "registers").split(" "))
                .map(entry -> entry.split("="))
                .collect(Collectors.toMap(entry -> entry[0], entry -> Long.valueOf(entry[1])));
        hosts.reports("wrote")
                .forEach(write -> assertTrue(
                        stored.getOrDefault(write[0], 0L) >= Long.parseLong(write[1]),
                        () -> write[0] + " was set to " + write[1] + " but holds " + stored.get(write[0])));
        IO.println("soak: " + hosts.reports("wrote").count() + " acknowledged writes to " + stored.size() + " keys");
    }

    /** Links to processes that have gone are kept for some seconds. */
    private static void awaitLevel(Hosts hosts, int host, Usage start) {
        Await.until(
                () -> {
                    // Measuring collects the garbage, which should not be all that the process does.
                    LockSupport.parkNanos(200_000_000);
                    return usage(hosts, host).isLevelWith(start);
                },
                () -> "host " + host + " is back from " + usage(hosts, host) + " to " + start);
        IO.println("soak: host " + host + " from " + start + " to " + usage(hosts, host));
    }

    private static Usage usage(Hosts hosts, int host) {
        return Usage.decode(hosts.ask(host, "usage"));
    }
}
