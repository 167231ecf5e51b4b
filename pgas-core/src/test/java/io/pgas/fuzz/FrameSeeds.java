package io.pgas.fuzz;

import static io.pgas.fuzz.FrameTarget.ANNOUNCE;
import static io.pgas.fuzz.FrameTarget.BACK_PRESSURE;
import static io.pgas.fuzz.FrameTarget.CALL;
import static io.pgas.fuzz.FrameTarget.EXCHANGE;
import static io.pgas.fuzz.FrameTarget.RECEIVE;
import static io.pgas.fuzz.FrameTarget.REQUEST;
import static io.pgas.fuzz.FrameTarget.RING;
import static io.pgas.fuzz.FrameTarget.TICK;

import io.pgas.internal.collective.Inboxes;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.protocol.Messages;
import io.pgas.internal.rma.MemoryRequests;
import io.pgas.internal.wire.Wire;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Scripts for {@link FrameTarget}. Their frames are recorded from an honest rank, so they follow the wire format as it changes. */
final class FrameSeeds {
    private static final int TYPE_AND_ID_BYTES = 9;
    private static final int FRAME_TYPES = 10;

    private FrameSeeds() {}

    static List<byte[]> all() {
        List<byte[]> scripts = new ArrayList<>();
        for (byte[] mode : List.of(new byte[] {0}, new byte[] {1})) {
            List<byte[]> handshake = record(mode);
            scripts.add(join(mode, receiving(handshake)));
            for (byte[] request : requests()) {
                byte[] honest = join(mode, request, new byte[] {EXCHANGE});
                scripts.add(join(honest, new byte[] {RING, EXCHANGE}));
                scripts.add(join(mode, receiving(after(handshake, record(honest))), new byte[] {RING}));
            }
            byte[] calling = join(mode, new byte[] {CALL, 0, 100, CALL, 0, 2, CALL, 1, 2});
            List<byte[]> replies = after(handshake, record(join(calling, new byte[] {EXCHANGE})));
            scripts.add(join(calling, receiving(replies)));
            scripts.add(join(calling, new byte[] {BACK_PRESSURE, TICK, -1, ANNOUNCE, 5, BACK_PRESSURE, EXCHANGE}));
            for (int type = 1; type <= FRAME_TYPES; type++) {
                byte[] bare = Arrays.copyOf(Arrays.copyOf(replies.getFirst(), TYPE_AND_ID_BYTES), 16);
                bare[0] = (byte) type;
                scripts.add(join(calling, receiving(List.of(bare))));
                byte[] withRecord = handshake.getFirst().clone();
                withRecord[0] = (byte) type;
                scripts.add(join(calling, receiving(List.of(withRecord))));
            }
        }
        return scripts;
    }

    static List<byte[]> requests() {
        long pointer = FrameTarget.HEAP.pointer;
        int memory = MemoryRequests.SERVICE;
        List<byte[]> requests = new ArrayList<>(List.of(
                request(memory, MemoryRequests.word(WordOp.ADD, pointer, 1, 0)),
                request(memory, MemoryRequests.word(WordOp.INT + WordOp.COMPARE_AND_EXCHANGE, pointer + 4, 1, 0)),
                request(memory, MemoryRequests.get(pointer, ExposedHeap.SEGMENT_BYTES)),
                request(memory, MemoryRequests.put(pointer + ExposedHeap.SEGMENT_BYTES - 3, new byte[] {1, 2, 3})),
                request(memory, MemoryRequests.put(pointer, new byte[1100])),
                request(Inboxes.ID, Wire.allocate(40)),
                request(Messages.WATCH, Messages.watch(3, 1))));
        for (ByteBuffer batch : MemoryRequests.oneOfEach(pointer + ExposedHeap.SEGMENT_BYTES - 64)) {
            requests.add(request(memory, batch));
        }
        return requests;
    }

    private static byte[] request(int service, ByteBuffer request) {
        byte[] body = new byte[request.remaining()];
        request.get(body);
        return join(new byte[] {REQUEST, (byte) service}, withLength(body));
    }

    private static List<byte[]> record(byte[] script) {
        List<byte[]> frames = new ArrayList<>();
        FrameTarget.play(script, frames::add);
        return frames;
    }

    private static List<byte[]> after(List<byte[]> handshake, List<byte[]> frames) {
        return frames.subList(handshake.size(), frames.size());
    }

    private static byte[] receiving(List<byte[]> frames) {
        return join(frames.stream()
                .map(frame -> join(new byte[] {RECEIVE}, withLength(frame)))
                .toArray(byte[][]::new));
    }

    private static byte[] withLength(byte[] bytes) {
        return join(new byte[] {(byte) (bytes.length >>> Byte.SIZE), (byte) bytes.length}, bytes);
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(joined::writeBytes);
        return joined.toByteArray();
    }
}
