package io.pgas.internal.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.internal.route.Handler;
import io.pgas.internal.route.ReplyLimit;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;

/** Serves numbered requests of any length with replies of any length. The number decides every byte of both. */
public final class MarkingHost implements Host {
    public static final int SERVICE = 1;

    /** The numbers of the requests that have taken effect, in order. */
    public final List<Integer> applied = new CopyOnWriteArrayList<>();

    /** Serves in place of the numbering, if it is set. */
    public volatile Handler substitute;

    private final Runnable hook;

    /** Runs {@code hook} before and after each effect. */
    public MarkingHost(Runnable hook) {
        this.hook = hook;
    }

    public static ByteBuffer request(int number, int requestBytes, int replyBytes) {
        return contents(number, Math.max(requestBytes, 2 * Integer.BYTES))
                .putInt(0, number)
                .putInt(Integer.BYTES, replyBytes);
    }

    public static ByteBuffer reply(int number, int bytes) {
        return contents(~number, bytes);
    }

    @Override
    public IntFunction<Handler> handlers() {
        return _ -> this::serve;
    }

    private ByteBuffer serve(ByteBuffer request) {
        if (substitute != null) {
            return substitute.serve(request);
        }
        int number = request.getInt(request.position());
        int replyBytes = request.getInt(request.position() + Integer.BYTES);
        assertEquals(request(number, request.remaining(), replyBytes), request);
        ReplyLimit.check(replyBytes);
        hook.run();
        applied.add(number);
        hook.run();
        return reply(number, replyBytes);
    }

    @Override
    public void whenAdvanced(int event, int ticket, Runnable notice) {}

    @Override
    public void onAdvanced(int rank, int event) {}

    private static ByteBuffer contents(int seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return Wire.wrap(bytes);
    }
}
