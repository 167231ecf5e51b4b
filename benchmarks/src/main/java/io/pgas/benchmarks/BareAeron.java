package io.pgas.benchmarks;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import java.io.IOException;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.NoOpLock;

/**
 * One end of an exchange over stock Aeron, at its fastest for round trips: the driver in invoker mode on the calling
 * thread, an exclusive publication, terms that stay in the cache, no locks and no idling.
 */
public final class BareAeron implements AutoCloseable {
    private static final String CHANNEL = "aeron:udp?term-length=64k|endpoint=";
    private static final int STREAM_ID = 1;
    private static final int POLLS_PER_HOUSEKEEPING = 1 << 12;

    private final MediaDriver driver;
    private final AgentInvoker invoker;
    private final Aeron client;
    private final Subscription subscription;
    private int polls;

    BareAeron() {
        driver = MediaDriver.launchEmbedded(new MediaDriver.Context()
                .threadingMode(ThreadingMode.INVOKER)
                .termBufferSparseFile(false)
                .dirDeleteOnShutdown(true));
        invoker = driver.sharedAgentInvoker();
        client = Aeron.connect(new Aeron.Context()
                .aeronDirectoryName(driver.aeronDirectoryName())
                .useConductorAgentInvoker(true)
                .driverAgentInvoker(invoker)
                .preTouchMappedMemory(true)
                .clientLock(NoOpLock.INSTANCE));
        subscription = client.addSubscription(CHANNEL + "127.0.0.1:0", STREAM_ID);
        while (subscription.resolvedEndpoint() == null) {
            invoker.invoke();
        }
    }

    /** Prints its own address, then echoes every message to the given one until its input ends. */
    public static void main(String[] arguments) {
        Thread input = Thread.ofPlatform().daemon().start(BareAeron::awaitEndOfInput);
        try (BareAeron end = new BareAeron()) {
            System.out.println(end.address());
            ExclusivePublication replies = end.connect(arguments[0]);
            FragmentHandler echo = (buffer, offset, length, _) -> end.offer(replies, buffer, offset, length);
            while (input.isAlive()) {
                end.poll(echo);
            }
        }
    }

    String address() {
        return subscription.resolvedEndpoint();
    }

    ExclusivePublication connect(String address) {
        ExclusivePublication publication = client.addExclusivePublication(CHANNEL + address, STREAM_ID);
        while (!publication.isConnected() || !subscription.isConnected()) {
            invoker.invoke();
            client.conductorAgentInvoker().invoke();
        }
        return publication;
    }

    /** Queues a message, which the next {@link #poll} sends before it does anything else. */
    void offer(ExclusivePublication publication, DirectBuffer buffer, int offset, int length) {
        while (publication.offer(buffer, offset, length) < 0) {
            if (!publication.isConnected()) {
                throw new IllegalStateException("the other end is gone");
            }
            invoker.invoke();
        }
    }

    int poll(FragmentHandler handler) {
        invoker.invoke();
        if (++polls % POLLS_PER_HOUSEKEEPING == 0) {
            client.conductorAgentInvoker().invoke();
            if (!subscription.isConnected()) {
                throw new IllegalStateException("the other end is gone");
            }
        }
        return subscription.poll(handler, 1);
    }

    @Override
    public void close() {
        CloseHelper.closeAll(client, driver);
    }

    private static void awaitEndOfInput() {
        try {
            System.in.readAllBytes();
        } catch (IOException _) {
            // Broken input has ended too.
        }
    }
}
