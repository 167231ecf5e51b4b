package io.pgas.internal.protocol;

import io.pgas.internal.transport.Transport;
import java.util.Arrays;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Transports in one JVM, whose frames arrive at once. */
public final class MemoryNetwork {
    private static final int FRAME_BYTES = 32 << 10;

    private final Map<String, Port> ports = new ConcurrentHashMap<>();
    private final BooleanSupplier loses;

    /** Asks {@code loses} about each frame. */
    public MemoryNetwork(BooleanSupplier loses) {
        this.loses = loses;
    }

    /** Returns a transport that runs {@code hook} before and after each thing that it does. */
    public Transport listen(String address, Runnable hook) {
        Port port = new Port(address, hook);
        ports.put(address, port);
        return port;
    }

    public boolean hasListener(String address) {
        return ports.containsKey(address);
    }

    private final class Port implements Transport {
        private final String address;
        private final Runnable hook;
        private final Queue<byte[]> arrivals = new ConcurrentLinkedQueue<>();
        private final Semaphore wakeUps = new Semaphore(0);
        private boolean offered;
        private boolean fresh = true;

        Port(String address, Runnable hook) {
            this.address = address;
            this.hook = hook;
        }

        @Override
        public int port() {
            return 1;
        }

        @Override
        public Link open(String target) {
            hook.run();
            return new MemoryLink(target);
        }

        @Override
        public int receive(Receiver receiver) {
            int frames = 0;
            for (byte[] frame = arrivals.poll(); frame != null; frame = arrivals.poll()) {
                hook.run();
                receiver.onFrame(frame, 0, frame.length);
                hook.run();
                frames++;
                fresh = true;
            }
            return frames;
        }

        @Override
        public int transmit() {
            if (offered) {
                offered = false;
                hook.run();
            }
            return 0;
        }

        /** Only once after each arrival, so that the hook is not run without end. */
        @Override
        public int maintain() {
            if (fresh) {
                fresh = false;
                hook.run();
            }
            return 0;
        }

        @Override
        public void sleep(long nanos) {
            hook.run();
            try {
                if (wakeUps.tryAcquire(nanos, TimeUnit.NANOSECONDS)) {
                    wakeUps.drainPermits();
                }
            } catch (InterruptedException impossible) {
                throw new AssertionError(impossible);
            }
        }

        @Override
        public void wake() {
            wakeUps.release();
        }

        @Override
        public void close() {
            ports.remove(address);
        }

        private final class MemoryLink implements Link {
            private final String target;

            MemoryLink(String target) {
                this.target = target;
            }

            @Override
            public int maxFrameLength() {
                return FRAME_BYTES;
            }

            @Override
            public boolean offer(byte[] bytes, int offset, int length) {
                hook.run();
                Port receiver = ports.get(target);
                if (receiver != null && !loses.getAsBoolean()) {
                    receiver.arrivals.add(Arrays.copyOfRange(bytes, offset, offset + length));
                    receiver.wake();
                }
                offered = true;
                hook.run();
                return true;
            }

            @Override
            public String trouble() {
                return "";
            }

            @Override
            public boolean isRefused() {
                return !hasListener(target);
            }

            @Override
            public void close() {}
        }
    }
}
