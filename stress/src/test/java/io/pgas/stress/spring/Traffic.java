package io.pgas.stress.spring;

import io.pgas.stress.spring.Findings.Promise;
import io.pgas.testing.Await;
import io.pgas.testing.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Users behind a load balancer without stickiness, who check every answer. The first two threads share one session and fill a cart each,
 * so their requests race across the instances. The third has a session of its own, and also publishes the events.
 */
final class Traffic implements AutoCloseable {
    private static final int THREADS = 3;
    private static final int PUBLISHER = 2;

    /** Leaves the processors to the instances that are starting. */
    private static final Duration THINKING_TIME = Duration.ofMillis(150);

    private final Findings findings;
    private final List<Browser> browsers;
    private final AtomicLongArray rounds = new AtomicLongArray(THREADS);
    private final List<CompletableFuture<Void>> threads = new ArrayList<>();
    private volatile List<Instance> serving;
    private volatile boolean stopped;

    Traffic(List<Instance> instances, Findings findings) {
        this.findings = findings;
        this.serving = instances;
        Browser shared = new Browser("ada", findings);
        browsers = List.of(shared, shared, new Browser("bob", findings));
        shared.logIn(instances.getFirst(), instances.getLast());
        browsers.getLast().logIn(instances.getLast(), instances.getFirst());
        IntStream.range(0, THREADS).forEach(thread -> threads.add(Threads.start(() -> run(thread))));
    }

    Browser browser() {
        return browsers.getFirst();
    }

    long lastEvent() {
        return rounds.get(PUBLISHER);
    }

    /** Returns when no request goes to any other instance. */
    void routeTo(List<Instance> instances) {
        serving = instances;
        awaitRounds(2);
    }

    void awaitRounds(int count) {
        for (int index = 0; index < THREADS; index++) {
            int thread = index;
            long goal = rounds.get(thread) + count;
            Await.until(() -> rounds.get(thread) >= goal || threads.get(thread).isDone(), () -> "requests go on");
        }
    }

    private void run(int thread) {
        Browser browser = browsers.get(thread);
        for (long round = 1; !stopped; round++) {
            List<Instance> instances = serving;
            Instance one = instances.get((int) (round % instances.size()));
            Instance other = instances.get((int) ((round + 1) % instances.size()));
            String cart = browser.post(one, "/carts/cart" + thread + "/" + round);
            findings.expect(Promise.NO_SESSION_IS_LOST, browser.user() + " " + round, cart, "cart " + thread);
            if (thread == PUBLISHER) {
                browser.post(one, "/prices/1/" + round);
                findings.expect(Promise.THE_CACHE_IS_SHARED, "" + round, browser.get(other, "/prices/1"), "the price");
                browser.post(other, "/sales/" + round);
            }
            rounds.set(thread, round);
            LockSupport.parkNanos(THINKING_TIME.toNanos());
        }
    }

    @Override
    public void close() {
        stopped = true;
        threads.forEach(Threads::finish);
        browsers.forEach(Browser::close);
    }
}
