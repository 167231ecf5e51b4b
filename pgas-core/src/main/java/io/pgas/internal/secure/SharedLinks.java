package io.pgas.internal.secure;

import io.pgas.internal.transport.Transport;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;

/** The underlying links, one for each address, which carry both sealed frames and the answers to that address's offers. */
final class SharedLinks {
    /** Bounds the links that recorded offers, played again, can make this rank open. */
    private static final int MOST_FOR_ANSWERS_ONLY = 64;

    private static final long KEPT_NANOS = 2_000_000_000;
    private static final int MOST_WAITING = 4;

    private static final class Entry {
        final Transport.Link link;
        final Queue<byte[]> waiting = new ArrayDeque<>();
        int users;
        long lastAnswer;

        Entry(Transport.Link link, long now) {
            this.link = link;
            this.lastAnswer = now;
        }
    }

    private final Transport transport;
    private final Map<String, Entry> entries = new HashMap<>();
    private boolean answersWaiting;

    SharedLinks(Transport transport) {
        this.transport = transport;
    }

    Transport.Link acquire(String address, long now) {
        Entry entry = entry(address, now);
        entry.users++;
        return entry.link;
    }

    void release(String address, long now) {
        Entry entry = entry(address, now);
        assert entry.users > 0 : "released more often than acquired: " + address;
        entry.users--;
    }

    void answer(String address, byte[] frame, long now) {
        if (entries.containsKey(address)
                || entries.values().stream().filter(entry -> entry.users == 0).count() < MOST_FOR_ANSWERS_ONLY) {
            Entry entry = entry(address, now);
            entry.lastAnswer = now;
            if (entry.waiting.size() == MOST_WAITING) {
                entry.waiting.remove();
            }
            entry.waiting.add(frame);
            flush(entry);
        }
    }

    /** Sends the answers that were waiting for their link to connect, and closes the links that nobody needs. */
    void maintain(long now) {
        answersWaiting = false;
        entries.values().removeIf(entry -> {
            if (now - entry.lastAnswer <= KEPT_NANOS) {
                flush(entry);
                return false;
            }
            entry.waiting.clear();
            if (entry.users == 0) {
                entry.link.close();
            }
            return entry.users == 0;
        });
    }

    boolean hasAnswersWaiting() {
        return answersWaiting;
    }

    private void flush(Entry entry) {
        for (byte[] frame = entry.waiting.peek(); frame != null; frame = entry.waiting.peek()) {
            if (!entry.link.offer(frame, 0, frame.length)) {
                answersWaiting = true;
                return;
            }
            entry.waiting.remove();
        }
    }

    private Entry entry(String address, long now) {
        return entries.computeIfAbsent(address, _ -> new Entry(transport.open(address), now));
    }
}
