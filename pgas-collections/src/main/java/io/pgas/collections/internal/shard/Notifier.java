package io.pgas.collections.internal.shard;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.route.Subscriber;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Watches conditions in one heap for this process's {@link Waiters}, and in the heap's owner also for callers over the network. One
 * platform thread keeps all the {@link Subscribers}, sleeps on this process's event count, and ends when nobody has waited for a while.
 */
public final class Notifier {
    private static final long IDLE_NANOS = 1_000_000_000;

    private record Key(long token, long address) {}

    private record Request(Watch watch, @Nullable Subscriber subscriber) {}

    private final EventCounts events;
    private final int slot;
    private final int event;
    private final String threadName;
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean running = new AtomicBoolean();

    /** Only the running thread uses this. */
    private final Map<Key, Subscribers> lists = new HashMap<>();

    private Notifier(Heap heap) {
        this.events = heap.events();
        this.slot = (int) (heap.memory().mapperId() % EventCounts.PROCESS_EVENTS);
        this.event = EventCounts.ofProcess(slot);
        this.threadName = "pgas-notifier-" + heap.rank();
    }

    public static Notifier of(Heap heap) {
        return heap.attachment(Notifier.class, Notifier::new);
    }

    /** Has a subscriber woken when the condition holds. Without one, relays a wake-up to whoever is next. Does not block. */
    public void subscribe(Watch watch, @Nullable Subscriber subscriber) {
        requests.add(new Request(watch, subscriber));
        if (running.get() || !running.compareAndSet(false, true)) {
            events.advance(event);
            return;
        }
        try {
            Thread.ofPlatform()
                    .name(threadName)
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .start(this::run);
        } catch (Error noThread) {
            running.set(false);
            throw noThread;
        }
    }

    private void run() {
        do {
            try {
                watchUntilIdle();
            } catch (RuntimeException | Error failure) {
                System.getLogger("io.pgas").log(Level.DEBUG, "waking all waiters, who will meet the cause", failure);
                takeRequests();
                lists.values().forEach(Subscribers::wakeAll);
                lists.clear();
            } finally {
                running.set(false);
            }
        } while (!requests.isEmpty() && running.compareAndSet(false, true));
    }

    private void watchUntilIdle() {
        long lastBusy = System.nanoTime();
        for (long now = lastBusy; !lists.isEmpty() || now - lastBusy < IDLE_NANOS; now = System.nanoTime()) {
            int ticket = events.arm(event);
            takeRequests();
            long sleep = EventCounts.RECHECK_NANOS;
            for (var each = lists.values().iterator(); each.hasNext(); ) {
                Subscribers list = each.next();
                sleep = Math.min(sleep, list.attend(now));
                if (list.isFinished()) {
                    each.remove();
                }
                lastBusy = now;
            }
            events.sleep(event, ticket, sleep);
        }
    }

    private void takeRequests() {
        for (Request request = requests.peek(); request != null; request = requests.peek()) {
            Watch watch = request.watch;
            lists.computeIfAbsent(
                            new Key(watch.pool().token(), watch.waiting().address()),
                            _ -> watch.isBroadcast() ? new BroadcastList(watch, slot) : new WaitList(watch, slot))
                    .add(watch, request.subscriber);
            requests.remove();
        }
    }
}
