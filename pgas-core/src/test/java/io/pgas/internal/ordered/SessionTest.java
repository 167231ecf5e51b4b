package io.pgas.internal.ordered;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Reply;
import io.pgas.internal.wire.Wire;
import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class SessionTest {
    private static final long TIMEOUT_NANOS = 1000;

    private final Queue<Completion> sendings = new ArrayDeque<>();
    private long now;
    private final Session session =
            new Session(0, () -> 1, (_, _, completion) -> sendings.add(completion), () -> now, TIMEOUT_NANOS);

    /** A completion that runs out of memory is told of its failure again. */
    @Test
    void aRefusalThatIsToldTwiceLeavesAnEarlierSendingInDoubt() {
        Reply reply = new Reply();
        session.submit(1, Wire.allocate(0), reply);
        sendings.remove().succeeded(ShardMessages.answer(ShardMessages.RESULT, Wire.ofLong(1)));
        sendings.remove().failed(new RankUnavailableException(0, Outcome.UNKNOWN, "has restarted"));

        session.onTimer();
        Completion refused = sendings.remove();
        refused.failed(new RankUnavailableException(0, Outcome.NOT_APPLIED, "is down"));
        refused.failed(new RankUnavailableException(0, Outcome.NOT_APPLIED, "is down"));

        now = TIMEOUT_NANOS;
        session.onTimer();
        assertEquals(
                Outcome.UNKNOWN,
                assertThrows(RankUnavailableException.class, reply::get).outcome());
    }
}
