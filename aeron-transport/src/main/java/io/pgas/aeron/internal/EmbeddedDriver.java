package io.pgas.aeron.internal;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.aeron.Aeron;
import io.aeron.CncFileDescriptor;
import io.aeron.driver.DefaultUnicastFlowControlSupplier;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.driver.reports.LossReport;
import java.nio.MappedByteBuffer;
import java.nio.file.Path;
import java.util.Queue;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.CloseHelper;
import org.agrona.concurrent.NoOpLock;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.broadcast.BroadcastBufferDescriptor;
import org.agrona.concurrent.ringbuffer.ManyToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.agrona.concurrent.status.CountersReader;

/**
 * An Aeron driver and its one client, with no threads: the caller runs each step. Only {@link #conduct} and {@link #close}
 * touch files, so the other steps are safe on a thread that may be interrupted.
 */
final class EmbeddedDriver implements AutoCloseable {
    static final int STREAM_ID = 1;

    /** After this much silence an image is dropped, and a link counts as not connected. */
    static final long IMAGE_TIMEOUT = SECONDS.toNanos(10);

    /** A receiver that has had no reason to send a status message sends one at its first duty cycle after this long. */
    static final long REPORT_PERIOD = SendSide.KEEP_ALIVE + SendSide.KEEP_ALIVE / 4;

    /** Driver and client stop and resume together, so neither should ever give up on the other. */
    private static final long NEVER = DAYS.toNanos(3650);

    private static final int SOCKET_BUFFER = 4 << 20;
    private static final int COUNTERS_PER_LINK = 12;
    private static final int COMMAND_BYTES_PER_LINK = 128;

    private final DriverErrors errors;
    private final MediaDriver.Context context;
    private final DriverInternals.Parts parts;
    private final Aeron client;

    /** Starts a driver with the endpoint suppliers and policies that {@code context} already has. */
    EmbeddedDriver(MediaDriver.Context context, Path directory, Sizing sizing, DriverErrors errors) {
        this.errors = errors;
        this.context = context;
        // Counters need no file, since the only client is in this process.
        int counters = sizing.maxLinks() * COUNTERS_PER_LINK;
        UnsafeBuffer counterLabels = allocate(counters * CountersReader.METADATA_LENGTH);
        UnsafeBuffer counterValues = allocate(counters * CountersReader.COUNTER_LENGTH);
        configure(directory).countersMetaDataBuffer(counterLabels).countersValuesBuffer(counterValues);
        DriverFiles files = new DriverFiles(directory, sizing.termLength());
        try {
            parts = assemble(files, sizing.maxLinks());
        } catch (RuntimeException | LinkageError failure) {
            files.close();
            throw failure;
        }
        try {
            parts.conductor().onStart();
            parts.sender().onStart();
            parts.receiver().onStart();
            Aeron.Context clientContext = new Aeron.Context()
                    .aeronDirectoryName(directory.toString())
                    .useConductorAgentInvoker(true)
                    .clientLock(NoOpLock.INSTANCE)
                    .driverTimeoutMs(NEVER / MILLISECONDS.toNanos(1))
                    .errorHandler(errors);
            clientContext
                    .countersMetaDataBuffer(new UnsafeBuffer(counterLabels))
                    .countersValuesBuffer(new UnsafeBuffer(counterValues));
            client = Aeron.connect(clientContext);
        } catch (RuntimeException | LinkageError failure) {
            closeDriver();
            throw failure;
        }
    }

    Aeron client() {
        return client;
    }

    /** Runs timers and commands, which make and remove sockets and files, until none is left. */
    int conduct() {
        int total = 0;
        int work;
        do {
            try {
                work = parts.conductor().doWork();
                work += runAll(parts.senderCommands()) + runAll(parts.receiverCommands());
            } catch (RuntimeException failure) {
                errors.onError(failure);
                work = 1;
            }
            int events = client.conductorAgentInvoker().invoke();
            work += events;
            total += work;
            // Bounded, because a stream whose window cannot move counts as work on every pass.
        } while (work > 0 && total < 64);
        return total;
    }

    /** Reads at most one datagram from the listening socket, and returns its length or 0. */
    int readDatagram() {
        return parts.dataPoller().pollTransports();
    }

    /** Reads the status messages and NAKs that have come to the sending sockets; returns whether there were any. */
    boolean readFeedback(long now) {
        context.senderCachedNanoClock().update(now);
        return parts.controlPoller().pollTransports() > 0;
    }

    /** Moves the windows, then sends the status messages and NAKs that are due. */
    int sendFeedback(long now) {
        try {
            DriverInternals.trackPositions(parts.conductor(), now);
            return parts.receiver().doWork();
        } catch (RuntimeException failure) {
            errors.onError(failure);
            return 0;
        }
    }

    @Override
    public void close() {
        CloseHelper.close(errors, client);
        closeDriver();
    }

    private void closeDriver() {
        CloseHelper.closeAll(errors, parts.sender()::onClose, parts.receiver()::onClose, parts.conductor()::onClose);
    }

    /** Sets all that matters explicitly, because the defaults follow system properties meant for another driver. */
    private MediaDriver.Context configure(Path directory) {
        context.aeronDirectoryName(directory.toString()).concludeAeronDirectory();
        // In this mode the parts queue their commands to each other instead of running them on the spot.
        return context.threadingMode(ThreadingMode.DEDICATED)
                .errorHandler(errors)
                .filePageSize(DriverFiles.PAGE_SIZE)
                .resolverInterface(null)
                .reResolutionCheckIntervalNs(0)
                .unicastFlowControlSupplier(new DefaultUnicastFlowControlSupplier())
                .reliableStream(true)
                .rejoinStream(true)
                .tetherSubscriptions(true)
                .publicationTermWindowLength(0)
                .initialWindowLength(Sizing.MAX_TERM / 2)
                .socketRcvbufLength(SOCKET_BUFFER)
                .socketSndbufLength(SOCKET_BUFFER)
                .clientLivenessTimeoutNs(NEVER)
                .publicationUnblockTimeoutNs(2 * NEVER)
                .imageLivenessTimeoutNs(IMAGE_TIMEOUT)
                .publicationConnectionTimeoutNs(IMAGE_TIMEOUT)
                .statusMessageTimeoutNs(REPORT_PERIOD);
    }

    private DriverInternals.Parts assemble(DriverFiles files, int maxLinks) {
        int commandBytes = BitUtil.findNextPositivePowerOfTwo(maxLinks * COMMAND_BYTES_PER_LINK);
        int toDriver = commandBytes + RingBufferDescriptor.TRAILER_LENGTH;
        int toClient = commandBytes + BroadcastBufferDescriptor.TRAILER_LENGTH;
        MappedByteBuffer controlFile = files.mapNew(
                CncFileDescriptor.CNC_FILE,
                BitUtil.align(CncFileDescriptor.META_DATA_LENGTH + toDriver + toClient, DriverFiles.PAGE_SIZE));
        UnsafeBuffer header = CncFileDescriptor.createMetaDataBuffer(controlFile);
        long nowMillis = System.currentTimeMillis();
        long pid = ProcessHandle.current().pid();
        CncFileDescriptor.fillMetaData(
                header, toDriver, toClient, 0, 0, NEVER, 0, nowMillis, pid, DriverFiles.PAGE_SIZE);
        ManyToOneRingBuffer commands =
                new ManyToOneRingBuffer(CncFileDescriptor.createToDriverBuffer(controlFile, header));
        commands.nextCorrelationId(); // Zero is not a valid client id.
        commands.consumerHeartbeatTime(nowMillis);
        CncFileDescriptor.signalCncReady(header);
        LossReport lossReport = new LossReport(allocate(DriverFiles.PAGE_SIZE));
        return DriverInternals.assemble(context, controlFile, header, files, lossReport);
    }

    private static UnsafeBuffer allocate(int length) {
        return new UnsafeBuffer(BufferUtil.allocateDirectAligned(length, BitUtil.CACHE_LINE_LENGTH));
    }

    private static int runAll(Queue<Runnable> commands) {
        int count = 0;
        for (Runnable command = commands.poll(); command != null; command = commands.poll()) {
            command.run();
            count++;
        }
        return count;
    }
}
