package io.pgas.aeron.internal;

import static java.lang.invoke.MethodType.methodType;

import io.aeron.driver.DataPacketDispatcher;
import io.aeron.driver.DriverConductor;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.NameResolver;
import io.aeron.driver.NetworkPublication;
import io.aeron.driver.Receiver;
import io.aeron.driver.Sender;
import io.aeron.driver.buffer.LogFactory;
import io.aeron.driver.media.ControlTransportPoller;
import io.aeron.driver.media.DataTransportPoller;
import io.aeron.driver.reports.LossReport;
import io.aeron.driver.status.SystemCounterDescriptor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.MappedByteBuffer;
import java.util.Queue;
import org.agrona.ErrorHandler;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.CountedErrorHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;

/**
 * Every use of a member of Aeron's driver that is not public, so that an upgrade has one file to check. A member that is
 * missing shows as a {@link LinkageError} while the transport starts.
 *
 * <p>The public API falls short in two ways. It insists on 12 MiB of control files, which it fills through a mapping, so
 * that a full file system is a SIGBUS. And it offers the driver's work only in whole duty cycles, which poll every socket
 * and tie flow control to the step that maps files.
 */
final class DriverInternals {
    private static final MethodHandle SEND =
            method(NetworkPublication.class, "send", methodType(int.class, long.class));
    private static final MethodHandle RAISE_LIMIT =
            method(NetworkPublication.class, "updatePublisherPositionAndLimit", methodType(int.class));
    private static final MethodHandle TRACK_POSITIONS =
            method(DriverConductor.class, "trackStreamPositions", methodType(int.class, int.class, long.class));

    private DriverInternals() {}

    /** The pieces of a driver, none of which has a thread. */
    record Parts(
            DriverConductor conductor,
            Sender sender,
            Receiver receiver,
            Queue<Runnable> senderCommands,
            Queue<Runnable> receiverCommands,
            ControlTransportPoller controlPoller,
            DataTransportPoller dataPoller) {}

    /** Builds a driver as {@link MediaDriver#launch} would, but around the caller's control file and logs. */
    @SuppressWarnings("unchecked") // Both queues are declared to hold Runnables.
    static Parts assemble(
            MediaDriver.Context context,
            MappedByteBuffer controlFile,
            UnsafeBuffer controlHeader,
            LogFactory logs,
            LossReport lossReport) {
        try {
            write(context, "cncByteBuffer", controlFile);
            write(context, "cncMetaDataBuffer", controlHeader);
            write(context, "logFactory", logs);
            write(context, "lossReport", lossReport);
            runTasksInline(context);
            call(context, "concludeNullProperties");
            call(context, "concludeCounters");
            ErrorHandler errors = context.errorHandler();
            AtomicCounter errorCount = context.systemCounters().get(SystemCounterDescriptor.ERRORS);
            write(context, "countedErrorHandler", new CountedErrorHandler(errors, errorCount));
            call(context, "concludeDependantProperties");
            context.errorHandler(errors); // That step wrapped it in one that prints.
            Parts parts = new Parts(
                    newConductor(context),
                    construct(Sender.class, context),
                    construct(Receiver.class, context),
                    (Queue<Runnable>) read(context, "senderCommandQueue"),
                    (Queue<Runnable>) read(context, "receiverCommandQueue"),
                    (ControlTransportPoller) read(context, "controlTransportPoller"),
                    (DataTransportPoller) read(context, "dataTransportPoller"));
            write(read(context, "driverConductorProxy"), "driverConductor", parts.conductor());
            write(read(context, "senderProxy"), "sender", parts.sender());
            write(read(context, "receiverProxy"), "receiver", parts.receiver());
            return parts;
        } catch (InvocationTargetException failure) {
            throw unchecked(failure.getTargetException());
        } catch (ReflectiveOperationException missing) {
            throw mismatch(missing);
        }
    }

    /** Sends one datagram of data, or else a set-up frame or heartbeat if one is due; returns the bytes sent. */
    static int send(NetworkPublication publication, long now) {
        try {
            return (int) SEND.invokeExact(publication, now);
        } catch (Throwable failure) {
            throw unchecked(failure);
        }
    }

    /** Gives the room of sent frames back to the publisher; returns whether its limit moved. */
    static boolean raiseLimit(NetworkPublication publication) {
        try {
            return (int) RAISE_LIMIT.invokeExact(publication) != 0;
        } catch (Throwable failure) {
            throw unchecked(failure);
        }
    }

    /** Moves every stream's window and looks for gaps. It touches memory only, so any thread may run it. */
    static int trackPositions(DriverConductor conductor, long now) {
        try {
            return (int) TRACK_POSITIONS.invokeExact(conductor, 0, now);
        } catch (Throwable failure) {
            throw unchecked(failure);
        }
    }

    /** Has the driver forget a stream for which it could make no log, which it would otherwise ignore for ever. */
    static void forgetFailedSetup(DataPacketDispatcher dispatcher, int sessionId, int streamId) {
        try {
            Class<?> states = Class.forName(DataPacketDispatcher.class.getName() + "$SessionState");
            Method remove = DataPacketDispatcher.class.getDeclaredMethod("removeByState", int.class, int.class, states);
            remove.setAccessible(true);
            remove.invoke(
                    dispatcher,
                    sessionId,
                    streamId,
                    field(states, "INIT_IN_PROGRESS").get(null));
        } catch (ReflectiveOperationException missing) {
            throw mismatch(missing);
        }
    }

    /** Keeps the driver from starting a thread for look-ups. The setting is public, but 1.51 renamed it. */
    private static void runTasksInline(MediaDriver.Context context) throws ReflectiveOperationException {
        try {
            MediaDriver.Context.class
                    .getMethod("asyncExecutorEnabled", boolean.class)
                    .invoke(context, false);
        } catch (NoSuchMethodException earlierRelease) {
            MediaDriver.Context.class
                    .getMethod("asyncTaskExecutorThreads", int.class)
                    .invoke(context, 0);
        }
    }

    private static DriverConductor newConductor(MediaDriver.Context context) throws ReflectiveOperationException {
        try {
            return construct(DriverConductor.class, context);
        } catch (NoSuchMethodException laterRelease) {
            // From 1.51 it is handed an invoker for its tasks, of which there are none to run, and its resolver.
            Constructor<DriverConductor> constructor = DriverConductor.class.getDeclaredConstructor(
                    MediaDriver.Context.class, AgentInvoker.class, NameResolver.class);
            constructor.setAccessible(true);
            return constructor.newInstance(context, null, read(context, "nameResolver"));
        }
    }

    private static MethodHandle method(Class<?> owner, String name, MethodType type) {
        try {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).findVirtual(owner, name, type);
        } catch (ReflectiveOperationException missing) {
            throw mismatch(missing);
        }
    }

    private static Field field(Class<?> owner, String name) {
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    return field;
                }
            }
        }
        throw new NoSuchFieldError(owner.getName() + "." + name);
    }

    private static Object read(Object target, String name) throws IllegalAccessException {
        return field(target.getClass(), name).get(target);
    }

    private static void write(Object target, String name, Object value) throws IllegalAccessException {
        field(target.getClass(), name).set(target, value);
    }

    private static void call(MediaDriver.Context context, String name) throws ReflectiveOperationException {
        Method method = MediaDriver.Context.class.getDeclaredMethod(name);
        method.setAccessible(true);
        method.invoke(context);
    }

    private static <T> T construct(Class<T> type, MediaDriver.Context context) throws ReflectiveOperationException {
        Constructor<T> constructor = type.getDeclaredConstructor(MediaDriver.Context.class);
        constructor.setAccessible(true);
        return constructor.newInstance(context);
    }

    private static LinkageError mismatch(ReflectiveOperationException cause) {
        return new LinkageError(cause.toString(), cause);
    }

    private static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException exception ? exception : new IllegalStateException(failure);
    }
}
