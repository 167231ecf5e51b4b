package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Members of a service that are stopped, as by a debugger, while the rank that they call stays healthy. */
@Tag("processes")
@Tag("slow")
class PauseTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    /** By default: below the timeout, above it, above twice that, and above the 10 s after which Aeron drops an image. */
    private static final List<Duration> PAUSES = Stream.of(
                    System.getProperty("pgas.pause.seconds", "2,4,8,13").split(",", -1))
            .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))
            .toList();

    @Test
    void afterAPauseOfAnyLengthEveryCallWorksOnceAndNobodyIsBlamed() throws InterruptedException, IOException {
        try (Ranks ranks = service(1 + PAUSES.size());
                Scratch files = Scratch.onDisk()) {
            if (Boolean.getBoolean("pgas.pause.secret")) {
                ranks.env("PGAS_SECRET_FILE", ProcessFaultsTest.secretIn(files));
            }
            Child holder = ranks.program(Agent.class).start(0);
            String word = Agent.tell(holder, "attach 8");
            List<Child> sleepers = new ArrayList<>();
            for (int rank = 1; rank < ranks.size(); rank++) {
                sleepers.add(ranks.program(Sleeper.class, word).start(rank));
            }
            sleepers.forEach(sleeper -> sleeper.awaitLine("joined"));
            for (Child sleeper : sleepers) {
                sleeper.send("work");
                sleeper.awaitLine("working");
                sleeper.pause();
            }
            long start = System.nanoTime();
            for (int index = 0; index < sleepers.size(); index++) {
                Thread.sleep(PAUSES.get(index).minusNanos(System.nanoTime() - start));
                sleepers.get(index).send("go on");
                sleepers.get(index).resume();
            }

            long added = 0;
            for (Child sleeper : sleepers) {
                System.out.println("after a pause, the first calls took " + sleeper.awaitLine("took"));
                added += Long.parseLong(sleeper.awaitLine("added"));
            }
            assertEquals(Long.toString(added), Agent.tell(holder, "add " + word + " 0"));
        }
    }

    @Test
    void aClientThatSleptThroughARestartCallsTheNewIncarnation() throws InterruptedException {
        try (Ranks ranks = service(1)) {
            ranks.program(Agent.class).start(0);
            Child client = ranks.program(Agent.class).startClient("client");
            Agent.tell(client, "fill squares 1000");
            client.pause();
            ranks.rank(0).kill();
            ranks.program(Agent.class).start(0).awaitLine("joined");
            // A shorter stop could be a slow machine, so it does not count as a pause.
            Thread.sleep(Duration.ofSeconds(1));
            client.send("count squares 0");
            client.resume();
            assertEquals("ok all", client.awaitLine("answer"));
        }
    }

    private static Ranks service(int size) {
        return new Ranks(size, Layout.AERON)
                .env("PGAS_MODE", "service")
                .env("PGAS_SEEDS", "127.0.0.1:" + Ports.free())
                .env("PGAS_TIMEOUT", TIMEOUT.toMillis() + "ms");
    }

    /** A rank and a client that are idle when the process is stopped, and a client that is in the middle of its calls. */
    static final class Sleeper {
        public static void main(String[] arguments) {
            GlobalPtr word = new GlobalPtr(Long.parseLong(arguments[0]));
            List<Pgas> members = List.of(Pgas.join(), client(), client());
            List<String> blame = new CopyOnWriteArrayList<>();
            AtomicLong added = new AtomicLong();
            for (Pgas member : members) {
                InProcessService.onceBack(() -> member.memory().getLong(word));
                member.addMembershipListener(event -> {
                    if (event.rank() == 0 && !event.isUp()) {
                        blame.add(event.toString());
                    }
                });
            }
            IO.println("joined");

            IO.readln();
            AtomicBoolean done = new AtomicBoolean();
            CompletableFuture<?> busy = CompletableFuture.runAsync(
                    () -> {
                        while (!done.get()) {
                            members.getLast().memory().getAndAddLong(word, 1);
                            added.incrementAndGet();
                        }
                    },
                    Thread.ofPlatform().daemon()::start);
            Await.until(() -> added.get() > 10, () -> "the calls have begun");
            IO.println("working");

            IO.readln();
            done.set(true);
            long start = System.nanoTime();
            for (Pgas member : members) {
                member.memory().getAndAddLong(word, 1);
            }
            busy.join();
            IO.println("took " + Duration.ofNanos(System.nanoTime() - start).toMillis() + " ms");
            assertEquals(List.of(), blame);
            IO.println("added " + (added.get() + members.size()));
        }

        private static Pgas client() {
            return Pgas.join(PgasConfig.builder().environment().client().build());
        }
    }
}
