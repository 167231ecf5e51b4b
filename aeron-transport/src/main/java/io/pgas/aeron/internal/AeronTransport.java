package io.pgas.aeron.internal;

import io.aeron.Aeron;
import io.aeron.driver.MediaDriver;
import io.aeron.exceptions.AeronException;
import io.pgas.PgasException;
import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.agrona.collections.ArrayListUtil;
import org.jspecify.annotations.Nullable;

/**
 * Frames over Aeron UDP: one subscription, and one exclusive publication for each link.
 *
 * <p>The work comes in three grades. A frame costs one system call to send and one to receive. <em>Feedback</em> (windows,
 * NAKs, probes) is exchanged by whichever thread is receiving, when a sender needs it or there is nothing else to do. Files
 * and sockets are made only by {@link #maintain}, since an interrupt would close a file channel under any other thread.
 */
final class AeronTransport implements Transport {
    private static final long FEEDBACK_PERIOD = TimeUnit.MICROSECONDS.toNanos(250);

    /** The conductor's duty cycle is costly. It runs when it is due, and up to this often while a link is not connected. */
    private static final long CONDUCTING_PERIOD = TimeUnit.MILLISECONDS.toNanos(10);

    private final Path directory;
    private final Sizing sizing;
    private final Resolver resolver;
    private final Sleeper sleeper;
    private final DriverErrors errors = new DriverErrors();
    private final LastRejection lastRejection = new LastRejection();
    private final ReceiveSide receiveSide;
    private final SendSide sendSide;
    private final EmbeddedDriver driver;
    private final ArrayList<AeronLink> links = new ArrayList<>();
    private long nextFeedback = System.nanoTime();
    private long nextConducting = nextFeedback;
    private boolean connecting;
    private boolean closed;

    private AeronTransport(Path directory, Sizing sizing, Resolver resolver, Sleeper sleeper) {
        this.directory = directory;
        this.sizing = sizing;
        this.resolver = resolver;
        this.sleeper = sleeper;
        receiveSide = new ReceiveSide(sleeper, errors);
        sendSide = new SendSide(sleeper);
        MediaDriver.Context context = new MediaDriver.Context();
        receiveSide.install(context);
        sendSide.install(context);
        driver = new EmbeddedDriver(context, directory, sizing, errors);
    }

    static Transport start(Settings settings, Resolver resolver) {
        UdpEndpoint endpoint = new UdpEndpoint(settings.host(), settings.port());
        InetAddress address = resolveOwn(endpoint, resolver);
        Path directory = settings.directory();
        Sleeper sleeper = null;
        AeronTransport transport = null;
        boolean listening = false;
        try {
            Files.createDirectories(directory);
            Sizing sizing = Sizing.choose(
                    settings.clusterSize(), settings.mtu(), directory.toFile().getUsableSpace());
            sleeper = new Sleeper();
            transport = new AeronTransport(directory, sizing, resolver, sleeper);
            transport.listen(endpoint, address);
            listening = true;
            return transport;
        } catch (IOException | UncheckedIOException | AeronException | IllegalArgumentException failure) {
            throw new PgasException(
                    "cannot start Aeron in " + directory + " (" + failure
                            + "): check that PGAS_DIR is writable and that this process may open more files",
                    failure);
        } finally {
            if (!listening) {
                release(transport == null ? null : transport.driver, sleeper, directory);
            }
        }
    }

    @Override
    public int port() {
        return receiveSide.port();
    }

    @Override
    public Link open(String address) {
        UdpEndpoint endpoint = UdpEndpoint.parse(address);
        AeronLink link = new AeronLink(
                endpoint, new HostLookup(endpoint, resolver, sleeper), sendSide, sizing, errors, lastRejection);
        links.add(link);
        sleeper.dueBy(System.nanoTime());
        return link;
    }

    @Override
    public int receive(Receiver receiver) {
        if (closed) {
            return 0;
        }
        int work = receiveSide.receive(driver, receiver);
        if (work == 0 || receiveSide.feedbackDue()) {
            long now = System.nanoTime();
            if (receiveSide.feedbackDue() || sendSide.stalled() || isTimeForFeedback(now)) {
                work += exchangeFeedbackOnTheSide(now);
            }
        }
        return work;
    }

    @Override
    public int transmit() {
        return closed ? 0 : sendSide.transmit();
    }

    @Override
    public int maintain() {
        if (closed) {
            return 0;
        }
        long now = System.nanoTime();
        if (!sleeper.isDue(now) && (!connecting || now - nextConducting < 0)) {
            if (connecting) {
                sleeper.dueBy(nextConducting);
            }
            return isTimeForFeedback(now) ? exchangeFeedbackOnTheSide(now) : 0;
        }
        nextConducting = now + CONDUCTING_PERIOD;
        int work = advanceLinks(now);
        work += driver.conduct();
        receiveSide.forgetFailedSetups();
        if (work > 0) {
            work += advanceLinks(now);
        }
        work += exchangeFeedback(now, true);
        // A step in setting a link up often leaves another.
        sleeper.reset(work > 0 ? now : nextTimer(now));
        return work;
    }

    @Override
    public void sleep(long nanos) {
        sleeper.sleep(nanos);
    }

    @Override
    public void wake() {
        sleeper.wake();
    }

    @Override
    public long refusedFrames() {
        return receiveSide.refusedDatagrams();
    }

    @Override
    public long stampOfFrame() {
        return receiveSide.stampOfFrame();
    }

    @Override
    public void rejectFrame(Rejection reason) {
        InetSocketAddress sender = receiveSide.rejectFrame(reason);
        if (sender != null) {
            lastRejection.onRejecting(sender, reason);
        }
    }

    @Override
    public String mismatch() {
        return lastRejection.describe();
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            sendSide.transmit();
            links.forEach(AeronLink::abandon);
            release(driver, sleeper, directory);
        }
    }

    /** A sleep that has just ended has looked at every socket, which saves an idle rank most of the work of a wake-up. */
    private boolean isTimeForFeedback(long now) {
        return sleeper.sawFeedback() || (now - nextFeedback >= 0 && now - sleeper.lastLook() >= FEEDBACK_PERIOD);
    }

    /** For when the timers are not about to be set anew. */
    private int exchangeFeedbackOnTheSide(long now) {
        int work = exchangeFeedback(now, false);
        sleeper.dueBy(nextTimer(now));
        return work;
    }

    private int exchangeFeedback(long now, boolean visitAll) {
        nextFeedback = now + FEEDBACK_PERIOD;
        sleeper.onReadingFeedback();
        int work = driver.readFeedback(now) ? 1 : 0;
        work += sendSide.attend(now);
        // Sending feedback visits every stream, so it waits for a reason.
        return visitAll || receiveSide.feedbackDue() || receiveSide.hasGap()
                ? work + receiveSide.sendFeedback(driver, now)
                : work;
    }

    private long nextTimer(long now) {
        long delay = Math.min(receiveSide.feedbackDelay(), sendSide.nextProbe() - now);
        return now + (connecting ? Math.min(delay, AeronLink.RETRY_DELAY) : delay);
    }

    private int advanceLinks(long now) {
        int steps = 0;
        connecting = false;
        for (int index = links.size() - 1; index >= 0; index--) {
            AeronLink link = links.get(index);
            steps += link.advance(driver.client(), now) ? 1 : 0;
            connecting |= !link.connected() || link.isGrowing();
            if (link.finished()) {
                ArrayListUtil.fastUnorderedRemove(links, index);
            }
        }
        return steps;
    }

    private void listen(UdpEndpoint endpoint, InetAddress address) {
        Aeron client = driver.client();
        try {
            long registration = client.asyncAddSubscription(
                    endpoint.channel(address), EmbeddedDriver.STREAM_ID, receiveSide::onImage, null);
            // The driver answers on this thread, with the subscription or an error.
            while (client.getSubscription(registration) == null) {
                driver.conduct();
            }
        } catch (AeronException failure) {
            throw cannotListen(endpoint, whyNot(address, endpoint.port()), failure);
        }
    }

    private static InetAddress resolveOwn(UdpEndpoint endpoint, Resolver resolver) {
        try {
            InetAddress literal = endpoint.literal();
            InetAddress address = literal == null ? resolver.resolve(endpoint.host())[0] : literal;
            if (address.isMulticastAddress()) {
                throw cannotListen(endpoint, "it is a multicast group; set PGAS_BIND to an address of this host", null);
            }
            return address;
        } catch (UnknownHostException failure) {
            throw cannotListen(
                    endpoint, "the name does not resolve; set PGAS_BIND to an address of this host", failure);
        }
    }

    /** Tells a bad address from a bad port by trying the address alone. */
    private static String whyNot(InetAddress address, int port) {
        try (DatagramChannel socket = DatagramChannel.open()) {
            socket.bind(new InetSocketAddress(address, 0));
            return "port " + port + " is in use or reserved; stop what holds it, or choose another in PGAS_BIND";
        } catch (IOException | IllegalArgumentException _) {
            return "no interface that is up has that address; set PGAS_BIND to an address of this host";
        }
    }

    private static PgasException cannotListen(UdpEndpoint endpoint, String reason, @Nullable Throwable cause) {
        return new PgasException("cannot listen on UDP " + endpoint + ": " + reason, cause);
    }

    private static void release(@Nullable EmbeddedDriver driver, @Nullable Sleeper sleeper, Path directory) {
        CloseHelper.quietCloseAll(sleeper, driver);
        IoUtil.delete(directory.toFile(), true);
    }
}
