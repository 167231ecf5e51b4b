package io.pgas.replication.internal.protocol;

import io.pgas.internal.ordered.ShardMessages;
import io.pgas.internal.ordered.ShardMessages.Lead;
import io.pgas.internal.route.Responder;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The callers that wait at a primary for conditions, such as a queue's having an element. A wake-up is only a hint, so it need not
 * wait for a commit.
 *
 * <p>A condition is looked at when its structure changes, when somebody subscribes or relays, and on a timer. If it holds, one caller
 * is woken, who subscribes again or relays once it has acted. The timer covers one who dies first.
 */
final class Conditions {
    /** A subscription ends after this long, which clears out those of callers that have gone. */
    private static final long SUBSCRIPTION_NANOS = 10_000_000_000L;

    private static final long RECHECK_NANOS = 100_000_000;

    /** Where {@link #look} gets no time from the structure, it looks again this seldom. */
    private static final long LONGEST_NANOS = SUBSCRIPTION_NANOS / 4;

    private record Waiter(Responder responder, long since) {}

    private static final class Condition {
        final ByteBuffer request;
        final Queue<Waiter> waiters = new ArrayDeque<>();
        long nextLook;

        Condition(ByteBuffer request) {
            this.request = request;
        }
    }

    private final Map<Long, List<Condition>> bySubject = new HashMap<>();
    private final ToLongFunction<ByteBuffer> nanosUntilTrue;

    Conditions(ToLongFunction<ByteBuffer> nanosUntilTrue) {
        this.nanosUntilTrue = nanosUntilTrue;
    }

    /** Takes a subscription, or without a responder a relay. */
    void watch(long subject, ByteBuffer request, @Nullable Responder responder, long now) {
        List<Condition> conditions = bySubject.computeIfAbsent(subject, _ -> new ArrayList<>());
        // Each position of a log's reader is another condition.
        conditions.removeIf(known -> known.waiters.isEmpty());
        Condition condition = conditions.stream()
                .filter(known -> known.request.equals(request))
                .findFirst()
                .orElseGet(() -> {
                    conditions.add(new Condition(
                            Wire.allocate(request.remaining()).put(request).flip()));
                    return conditions.getLast();
                });
        if (responder != null) {
            condition.waiters.add(new Waiter(responder, now));
        }
        look(condition, now);
    }

    boolean isEmpty() {
        return bySubject.isEmpty();
    }

    void onChanged(long subject, long now) {
        for (Condition condition : bySubject.getOrDefault(subject, List.of())) {
            look(condition, now);
        }
    }

    /** Takes a change that may have been to any structure. */
    void onAnyChanged(long now) {
        bySubject.keySet().forEach(subject -> onChanged(subject, now));
    }

    void onTimer(long now) {
        bySubject.values().removeIf(conditions -> {
            for (Condition condition : conditions) {
                while (!condition.waiters.isEmpty() && now - condition.waiters.element().since > SUBSCRIPTION_NANOS) {
                    wakeNext(condition);
                }
                if (now >= condition.nextLook) {
                    look(condition, now);
                }
            }
            conditions.removeIf(condition -> condition.waiters.isEmpty());
            return conditions.isEmpty();
        });
    }

    void abandon(Lead successor) {
        bySubject.values().stream()
                .flatMap(List::stream)
                .flatMap(condition -> condition.waiters.stream())
                .forEach(waiter -> waiter.responder.respond(successor.answer(ShardMessages.ELSEWHERE)));
        bySubject.clear();
    }

    private void look(Condition condition, long now) {
        if (!condition.waiters.isEmpty()) {
            long nanos =
                    nanosUntilTrue.applyAsLong(condition.request.duplicate().order(condition.request.order()));
            condition.nextLook = now + (nanos > 0 ? Math.min(nanos, LONGEST_NANOS) : RECHECK_NANOS);
            if (nanos <= 0) {
                wakeNext(condition);
            }
        }
    }

    private static void wakeNext(Condition condition) {
        Responder responder = condition.waiters.remove().responder;
        responder.respond(Wire.wrap(new byte[] {ShardMessages.RESULT, (byte) (condition.waiters.isEmpty() ? 0 : 1)}));
    }
}
