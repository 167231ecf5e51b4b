package io.pgas.stress.launch;

import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import io.pgas.testing.transport.ForwardingLink;
import io.pgas.testing.transport.ForwardingTransport;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** The real transport, sending rank records as a later release might: with unknown fields, and perhaps another version. */
public final class OtherRelease implements TransportProvider {
    static final AtomicInteger REWRITTEN = new AtomicInteger();

    private static final Set<Byte> FRAMES_WITH_A_RECORD = Set.of((byte) 1, (byte) 2, (byte) 5, (byte) 6);
    private static final int RECORD = 9;
    private static final int EXTRA_BYTES = 77;

    @Override
    public Transport start(Settings settings) {
        return new ForwardingTransport(this, settings) {
            @Override
            public Link open(String address) {
                return new Rewriting(super.open(address));
            }
        };
    }

    private static final class Rewriting extends ForwardingLink {
        Rewriting(Transport.Link real) {
            super(real);
        }

        @Override
        public boolean offer(byte[] bytes, int offset, int length) {
            if (!FRAMES_WITH_A_RECORD.contains(bytes[offset])) {
                return super.offer(bytes, offset, length);
            }
            int recordBytes =
                    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getShort(offset + RECORD);
            int end = RECORD + recordBytes;
            ByteBuffer frame = ByteBuffer.allocate(length + EXTRA_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            frame.put(bytes, offset, end);
            for (int extra = 0; extra < EXTRA_BYTES; extra++) {
                frame.put((byte) -1);
            }
            frame.put(bytes, offset + end, length - end).putShort(RECORD, (short) (recordBytes + EXTRA_BYTES));
            Integer version = Integer.getInteger("version");
            if (version != null) {
                frame.putShort(RECORD + Short.BYTES, version.shortValue());
            }
            REWRITTEN.incrementAndGet();
            return super.offer(frame.array(), 0, frame.capacity());
        }
    }
}
