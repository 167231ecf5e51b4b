package io.pgas.collections.sim;

import static io.pgas.collections.sim.Timeline.MILLISECOND;

import io.pgas.testing.transport.SocketlessTransport;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;

/** A process's transport. As with Aeron, a link takes a while to connect and may then be full at any moment. */
final class Socket extends SocketlessTransport {
    /** What the kernel keeps for a process that does not read. */
    private static final int MOST_QUEUED_FRAMES = 512;

    private static final int MOST_FRAMES_A_STEP = 16;

    @SuppressWarnings("ArrayRecordComponent") // Arrivals are never compared.
    private record Arrival(Node sender, byte[] frame) {}

    private final World world;
    private final Node node;
    private final Queue<Arrival> arrivals = new ArrayDeque<>();

    Socket(World world, Node node) {
        this.world = world;
        this.node = node;
    }

    void deliver(Node sender, byte[] frame) {
        if (arrivals.size() < MOST_QUEUED_FRAMES) {
            arrivals.add(new Arrival(sender, frame));
            node.wake();
        }
    }

    boolean hasArrivals() {
        return !arrivals.isEmpty();
    }

    @Override
    public int receive(Receiver receiver) {
        int frames = Math.min(arrivals.size(), MOST_FRAMES_A_STEP);
        for (int index = 0; index < frames; index++) {
            Arrival arrival = arrivals.remove();
            node.onHeard(arrival.sender);
            receiver.onFrame(arrival.frame, 0, arrival.frame.length);
        }
        return frames;
    }

    @Override
    public Link open(String address) {
        return new SimulatedLink(address);
    }

    private final class SimulatedLink implements GatheringLink {
        private final String address;
        private final long connected = world.timeline.now() + world.dice.nextLong(5 * MILLISECOND);
        private long lastArrival;
        private boolean closed;

        SimulatedLink(String address) {
            this.address = address;
        }

        @Override
        public int maxFrameLength() {
            return world.plan.frameBytes();
        }

        @Override
        public boolean offer(byte[] bytes, int offset, int length) {
            Violation.unless(!closed && length <= maxFrameLength(), "links: a frame is too long, or its link closed");
            if (world.timeline.now() < connected) {
                return false;
            }
            if (world.network.refuses()) {
                world.reached(Rare.LINK_FULL);
                return false;
            }
            byte[] frame = Arrays.copyOfRange(bytes, offset, offset + length);
            lastArrival = world.network.send(node, address, frame, lastArrival);
            return true;
        }

        @Override
        public boolean offer(byte[] bytes, int offset, int length, MemorySegment rest) {
            byte[] frame = Arrays.copyOfRange(bytes, offset, offset + length + (int) rest.byteSize());
            MemorySegment.ofArray(frame).asSlice(length).copyFrom(rest);
            return offer(frame, 0, frame.length);
        }

        @Override
        public String trouble() {
            return "";
        }

        @Override
        public boolean isRefused() {
            return world.plan.portsRefuse() && !world.network.hasListener(address);
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
