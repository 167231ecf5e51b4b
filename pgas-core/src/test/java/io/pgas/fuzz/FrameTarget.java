package io.pgas.fuzz;

import io.pgas.internal.cluster.Phase;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * Fuzzes an endpoint that has live connections. Nothing may escape it, it may send only what its links can carry, each call must end
 * once and by the deadline, and the heap may change only where a request is allowed to write.
 *
 * <p>An input is a script: a byte that picks job or service, then moves. The bytes of a frame or request follow their length (u16).
 */
public final class FrameTarget {
    static final ExposedHeap HEAP = new ExposedHeap();

    static final byte RECEIVE = 0;
    static final byte REQUEST = 1;
    static final byte CALL = 2;
    static final byte EXCHANGE = 3;
    static final byte TICK = 4;
    static final byte BACK_PRESSURE = 5;
    static final byte ANNOUNCE = 6;
    static final byte RING = 7;

    private static final int MOVES = 8;
    private static final int MOST_MOVES = 64;

    private FrameTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        play(input, _ -> {});
    }

    static Scene play(byte[] input, Consumer<byte[]> tap) {
        ByteBuffer script = ByteBuffer.wrap(input);
        Scene scene = new Scene(HEAP, next(script) % 2 == 1, tap);
        for (int moves = 0; moves < MOST_MOVES && script.hasRemaining(); moves++) {
            switch (next(script) % MOVES) {
                case RECEIVE -> scene.receive(bytes(script));
                case REQUEST -> scene.request(next(script), bytes(script));
                case CALL -> scene.call(1 + next(script) % 2, next(script) * 16);
                case EXCHANGE -> scene.exchange();
                case TICK -> scene.tick(next(script));
                case BACK_PRESSURE -> scene.toggleBackPressure();
                case ANNOUNCE -> scene.announce(Phase.of(next(script) % Phase.values().length));
                default -> scene.advanceEvents();
            }
        }
        scene.finish();
        return scene;
    }

    private static int next(ByteBuffer script) {
        return script.hasRemaining() ? Byte.toUnsignedInt(script.get()) : 0;
    }

    private static byte[] bytes(ByteBuffer script) {
        int length = next(script) << Byte.SIZE | next(script);
        byte[] bytes = new byte[Math.min(length, script.remaining())];
        script.get(bytes);
        return bytes;
    }
}
