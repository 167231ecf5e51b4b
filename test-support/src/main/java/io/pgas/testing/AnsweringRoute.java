package io.pgas.testing;

import io.pgas.RouteKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A route for one thread, whose requests end only while that thread waits, and which keeps what they defer. */
public final class AnsweringRoute implements Route {
    private final Consumer<Completion> answer;
    private final Queue<Completion> unanswered = new ArrayDeque<>();
    private final List<Runnable> deferred = new ArrayList<>();

    public AnsweringRoute(Consumer<Completion> answer) {
        this.answer = answer;
    }

    public void runDeferred() {
        deferred.forEach(Runnable::run);
        deferred.clear();
    }

    @Override
    public void post(int service, ByteBuffer request, Completion completion) {
        unanswered.add(completion);
    }

    @Override
    public void defer(Runnable publication, Executor callbacks) {
        deferred.add(publication);
    }

    @Override
    public void drain() {
        while (!unanswered.isEmpty()) {
            Completion completion = unanswered.remove();
            completion.onSending();
            answer.accept(completion);
        }
    }

    @Override
    public ByteBuffer await(Reply reply) {
        drain();
        return reply.get();
    }

    @Override
    public ByteBuffer call(int service, ByteBuffer request) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void awaitEvent(int event, int ticket, long nanos) {
        throw new UnsupportedOperationException();
    }

    @Override
    public RouteKind kind() {
        return RouteKind.AERON;
    }

    @Override
    public @Nullable Heap heap() {
        return null;
    }
}
