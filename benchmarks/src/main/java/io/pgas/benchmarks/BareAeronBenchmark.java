package io.pgas.benchmarks;

import io.aeron.ExclusivePublication;
import io.aeron.logbuffer.FragmentHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The baseline for the Aeron route: a 32-byte message to another process and back, with both sides spinning. */
@State(Scope.Thread)
@Warmup(iterations = 10, time = 1)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public class BareAeronBenchmark {
    private final UnsafeBuffer message = new UnsafeBuffer(ByteBuffer.allocateDirect(32));
    private long sent;
    private long echoed;
    private final FragmentHandler onEcho = (buffer, offset, _, _) -> echoed = buffer.getLong(offset);
    private BareAeron end;
    private Peer peer;
    private ExclusivePublication requests;

    @Setup
    public void connect() throws IOException {
        end = new BareAeron();
        peer = new Peer(BareAeron.class, Map.of(), end.address());
        requests = end.connect(peer.readLine());
    }

    @TearDown
    public void close() {
        CloseHelper.closeAll(peer, end);
    }

    @Benchmark
    public long echo() {
        message.putLong(0, ++sent);
        end.offer(requests, message, 0, message.capacity());
        while (echoed != sent) {
            end.poll(onEcho);
        }
        return echoed;
    }
}
