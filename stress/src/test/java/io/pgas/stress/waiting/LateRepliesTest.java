package io.pgas.stress.waiting;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.WorkQueue.Claim;
import io.pgas.internal.route.Deadline;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import io.pgas.testing.Running;
import io.pgas.testing.transport.ForwardingTransport;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The owner applies a request at once, but its reply arrives only after the caller has given up. */
@Tag("processes")
@Tag("slow")
class LateRepliesTest {
    private static final Duration HOUR = Duration.ofHours(1);

    @Test
    void whatALateReplyBringsGoesBackInItsPlace(@TempDir Path services) throws IOException {
        String seed = "127.0.0.1:" + Ports.free();
        try (Ranks ranks = new Ranks(1, Layout.AERON)
                .env("PGAS_MODE", "service")
                .env("PGAS_SEEDS", seed)
                .env("PGAS_TIMEOUT", "600s")) {
            Child holder = ranks.program(Holder.class).start(0);
            holder.awaitLine("ready");
            Child caller = ranks.program(Caller.class)
                    .classPath(ForwardingTransport.classPathWith(HeldReplies.class, services))
                    .startClient("caller");
            for (String expected : List.of("[2, 3, 4]", "[3, 4]", "[3, 4]", "[4]")) {
                // The holder's view shows that each request was applied.
                caller.awaitLine("gave up");
                holder.send("show");
                assertEquals(expected, holder.awaitLine("queue"));
                caller.send("go on");
            }
            caller.awaitSuccess();
            holder.send("show");
            assertEquals("[3, 4]", holder.awaitLine("queue"));
        }
    }

    @Test
    void aProducerThatIsCutOffInMidCallIsToldNothingFalse(@TempDir Path services) throws IOException {
        try (Ranks ranks = new Ranks(2, Layout.AERON).env("PGAS_TIMEOUT", "600s")) {
            ranks.program(Producer.class).start(0);
            ranks.program(Producer.class)
                    .classPath(ForwardingTransport.classPathWith(HeldReplies.class, services))
                    .start(1);
            ranks.awaitSuccess();
        }
    }

    private static GlobalQueue<Long> queueOf(Pgas member) {
        return GlobalQueue.open(member, "queue", Codec.LONG);
    }

    static final class Holder {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                GlobalQueue<Long> queue = queueOf(pgas);
                queue.addAll(List.of(1L, 2L, 3L, 4L));
                IO.println("ready");
                while (IO.readln() != null) {
                    IO.println("queue " + queue);
                }
            }
        }
    }

    /** Rank 1 adds without a pause, so the silence nearly always begins with a request under way. */
    static final class Producer {
        static void main() throws Exception {
            try (Pgas pgas = Pgas.join()) {
                GlobalQueue<Long> queue =
                        GlobalQueue.builder(pgas, "queue", Codec.LONG).home(0).open();
                WorkQueue<Long> jobs = WorkQueue.open(pgas, "jobs", Codec.LONG);
                if (pgas.rank() == 1) {
                    cutOff(() -> queue.offer(1L, 20, MILLISECONDS), queue::size);
                    rideOutSilence(jobs);
                }
                pgas.barrier();
            }
        }

        /** An untimed submit that has left waits for its reply, for longer than others take to pass over the rank. */
        private static void rideOutSilence(WorkQueue<Long> jobs) throws Exception {
            AtomicLong added = new AtomicLong();
            AtomicBoolean enough = new AtomicBoolean();
            List<Running<Long>> producers = Stream.generate(() -> Running.start(() -> {
                        while (!enough.get()) {
                            jobs.submit(1L);
                            added.incrementAndGet();
                        }
                        return 0L;
                    }))
                    .limit(4)
                    .toList();
            Await.until(() -> added.get() > 200, () -> "they are under way");
            HeldReplies.held = true;
            enough.set(true);
            Thread.sleep(Duration.ofNanos(Deadline.onSilence().graceNanos()).plusSeconds(1));
            jobs.submit(1L);
            jobs.submit(1L);
            HeldReplies.held = false;
            for (Running<Long> producer : producers) {
                producer.result();
            }
            assertEquals(added.get() + 2, jobs.size());
        }

        /** Adds until that returns false, and holds the replies back from some point on. */
        private static void cutOff(Callable<Boolean> add, LongSupplier size) throws Exception {
            AtomicLong added = new AtomicLong();
            Running<Integer> producer = Running.start(() -> {
                for (int inDoubt = 0; ; ) {
                    try {
                        if (!add.call()) {
                            return inDoubt;
                        }
                        added.incrementAndGet();
                    } catch (RankUnavailableException unanswered) {
                        assertEquals(Outcome.UNKNOWN, unanswered.outcome());
                        inDoubt++;
                    }
                }
            });
            Await.until(() -> added.get() > 200 || producer.task().isDone(), () -> "it is under way");
            HeldReplies.held = true;
            int inDoubt = producer.result();
            HeldReplies.held = false;
            long surplus = size.getAsLong() - added.get();
            assertTrue(
                    inDoubt <= 1 && surplus >= 0 && surplus <= inDoubt, surplus + " extra, " + inDoubt + " in doubt");
        }
    }

    static final class Caller {
        static void main() throws Exception {
            try (Pgas pgas = Pgas.join()) {
                GlobalQueue<Long> queue = queueOf(pgas);
                assertEquals(4, queue.size());
                // The first timed call loads classes on both sides, which could make it expire.
                assertNull(GlobalQueue.open(pgas, "empty", Codec.LONG).poll(0, MILLISECONDS));
                assertNull(withRepliesHeld(() -> queue.poll(20, MILLISECONDS)));
                assertEquals(1, queue.poll());

                Throwable interruption = withRepliesHeld(
                        () -> Running.start(queue::take).parked().interrupt());
                assertInstanceOf(InterruptedException.class, interruption);
                assertEquals(2, queue.take());

                WorkQueue<Long> jobs = WorkQueue.open(pgas, "jobs", Codec.LONG);
                jobs.submit(7L);
                assertNull(withRepliesHeld(() -> jobs.poll(HOUR, Duration.ofMillis(20))));
                Claim<Long> claim = jobs.poll(HOUR);
                assertEquals(List.of(7L, 1), List.of(claim.job(), claim.attempt()));

                // This reply arrives while the process is closing.
                assertNull(withRepliesHeld(() -> queue.poll(20, MILLISECONDS)));
            }
        }

        private static <T> T withRepliesHeld(Callable<T> call) throws Exception {
            HeldReplies.held = true;
            T result = call.call();
            IO.println("gave up");
            IO.readln();
            HeldReplies.held = false;
            return result;
        }
    }
}
