package io.pgas.benchmarks.workers;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Subscription;
import io.aeron.driver.DefaultReceiveChannelEndpointSupplier;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.driver.media.ReceiveChannelEndpoint;
import io.aeron.logbuffer.FragmentHandler;
import io.pgas.benchmarks.report.Unit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.NoOpLock;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * One end of an exchange over stock Aeron at its fastest: the driver in invoker mode on the calling thread, an
 * exclusive publication, and no locks. The second end echoes short messages, and copies longer ones into a block whose
 * last word it sends back. Each short message says how long that end spins before it sleeps on its socket.
 */
final class BareAeron {
    /** As long as a pgas rank spins. */
    static final long BRIEF_SPIN_NANOS = 100_000;

    /** Outlasts any gap within a round, and frees the core after it. */
    static final long LONG_SPIN_NANOS = 10_000_000;

    static final int MESSAGE_BYTES = 32;

    private static final int STREAM_ID = 1;
    private static final int POLLS_PER_HOUSEKEEPING = 1 << 12;
    private static final int POLLS_PER_CLOCK_READING = 16;
    private static final long LONGEST_SLEEP_MILLIS = 200;

    /** Nobody runs the first end's driver between its turns. */
    private static final long TIMEOUT_NANOS = TimeUnit.HOURS.toNanos(1);

    private final List<ReceiveChannelEndpoint> endpoints = new ArrayList<>();
    private final AgentInvoker driver;
    private final Aeron client;
    private final Subscription subscription;
    private final ExclusivePublication publication;
    private final UnsafeBuffer message = new UnsafeBuffer(ByteBuffer.allocateDirect(MESSAGE_BYTES));
    private final FragmentHandler onAnswer = (buffer, offset, length, _) -> checkAnswer(buffer, offset, length);
    private int polls;
    private long sent;
    private long answered;

    private BareAeron(Assignment assignment) {
        int termLength = assignment.setting(3);
        MediaDriver.Context context = new MediaDriver.Context()
                .aeronDirectoryName(
                        Path.of("aeron-" + assignment.index()).toAbsolutePath().toString())
                .threadingMode(ThreadingMode.INVOKER)
                .termBufferSparseFile(false)
                .mtuLength(assignment.setting(2))
                .publicationTermBufferLength(termLength)
                .initialWindowLength(termLength / 2)
                .socketRcvbufLength(Math.max(termLength, Unit.BLOCK_BYTES))
                .socketSndbufLength(Math.max(termLength, Unit.BLOCK_BYTES))
                .imageLivenessTimeoutNs(TIMEOUT_NANOS)
                .publicationConnectionTimeoutNs(TIMEOUT_NANOS)
                .clientLivenessTimeoutNs(TIMEOUT_NANOS)
                .publicationUnblockTimeoutNs(2 * TIMEOUT_NANOS)
                .receiveChannelEndpointSupplier((channel, dispatcher, status, driverContext) -> {
                    endpoints.add(new DefaultReceiveChannelEndpointSupplier()
                            .newInstance(channel, dispatcher, status, driverContext));
                    return endpoints.getLast();
                });
        driver = MediaDriver.launch(context).sharedAgentInvoker();
        client = Aeron.connect(new Aeron.Context()
                .aeronDirectoryName(context.aeronDirectoryName())
                .useConductorAgentInvoker(true)
                .driverAgentInvoker(driver)
                .driverTimeoutMs(TimeUnit.NANOSECONDS.toMillis(TIMEOUT_NANOS))
                .preTouchMappedMemory(true)
                .clientLock(NoOpLock.INSTANCE));
        subscription = client.addSubscription(channel(assignment, assignment.index()), STREAM_ID);
        publication = client.addExclusivePublication(channel(assignment, 1 - assignment.index()), STREAM_ID);
        while (!publication.isConnected() || !subscription.isConnected()) {
            driver.invoke();
            client.conductorAgentInvoker().invoke();
        }
    }

    private static String channel(Assignment assignment, int host) {
        return "aeron:udp?endpoint=" + Assignment.address(host) + ":" + assignment.setting(host);
    }

    static BareAeron open(Assignment assignment) {
        BareAeron end = new BareAeron(assignment);
        if (assignment.index() == 0) {
            end.exchange(1, BRIEF_SPIN_NANOS);
        } else {
            Worker.serve(end.new Answerer());
        }
        return end;
    }

    /** Sends numbered messages, and waits until all have come back in order. */
    void exchange(int messages, long spinNanos) {
        message.putLong(Long.BYTES, spinNanos);
        for (int count = 0; count < messages; count++) {
            message.putLong(0, ++sent);
            offer(message, 0, MESSAGE_BYTES);
        }
        awaitAnswers();
    }

    /** Sends a block in whole datagrams, and waits until the other end has copied it. */
    void put(UnsafeBuffer block) {
        block.putLong((int) Block.LAST_WORD, ++sent);
        int piece = publication.maxPayloadLength();
        for (int offset = 0; offset < Unit.BLOCK_BYTES; offset += piece) {
            offer(block, offset, Math.min(piece, Unit.BLOCK_BYTES - offset));
        }
        awaitAnswers();
    }

    private void awaitAnswers() {
        while (answered != sent) {
            poll(onAnswer);
        }
    }

    private void checkAnswer(DirectBuffer buffer, int offset, int length) {
        Worker.check(length == MESSAGE_BYTES && buffer.getLong(offset) == ++answered, "an answer is out of order");
    }

    /** Queues a message, which the next {@link #poll} sends before it does anything else. */
    private void offer(DirectBuffer buffer, int offset, int length) {
        while (publication.offer(buffer, offset, length) < 0) {
            driver.invoke();
        }
    }

    private void poll(FragmentHandler handler) {
        driver.invoke();
        if (++polls % POLLS_PER_HOUSEKEEPING == 0) {
            client.conductorAgentInvoker().invoke();
        }
        subscription.poll(handler, Unit.WINDOW);
    }

    /** The second end's loop. */
    private final class Answerer implements Runnable {
        private final UnsafeBuffer block = new UnsafeBuffer(Block.allocate().asByteBuffer());
        private long spinNanos = LONG_SPIN_NANOS;
        private int filled;

        @Override
        public void run() {
            FragmentHandler handler = (buffer, offset, length, _) -> answer(buffer, offset, length);
            try (Selector selector = Selector.open()) {
                endpoints.getFirst().receiveDatagramChannel().register(selector, SelectionKey.OP_READ);
                while (true) {
                    spinUntilQuiet(handler);
                    selector.select(_ -> {}, LONGEST_SLEEP_MILLIS);
                }
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }

        /** Counts only messages as activity: the driver's own timers would keep it awake. */
        private void spinUntilQuiet(FragmentHandler handler) {
            long seen = -1;
            long lastHeard = 0;
            while (true) {
                for (int count = 0; count < POLLS_PER_CLOCK_READING; count++) {
                    poll(handler);
                }
                long now = System.nanoTime();
                if (seen != answered) {
                    seen = answered;
                    lastHeard = now;
                } else if (now - lastHeard > spinNanos) {
                    return;
                }
            }
        }

        private void answer(DirectBuffer buffer, int offset, int length) {
            answered++;
            if (filled == 0 && length == MESSAGE_BYTES) {
                spinNanos = buffer.getLong(offset + Long.BYTES);
                offer(buffer, offset, length);
                return;
            }
            spinNanos = LONG_SPIN_NANOS;
            block.putBytes(filled, buffer, offset, length);
            filled += length;
            if (filled == Unit.BLOCK_BYTES) {
                filled = 0;
                message.putLong(0, block.getLong((int) Block.LAST_WORD));
                offer(message, 0, MESSAGE_BYTES);
            }
        }
    }
}
