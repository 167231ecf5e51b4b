package io.pgas.internal.protocol;

import io.pgas.internal.transport.Transport;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;

/** The transport's links, by address: opened on first use and closed when they fall out of use. */
final class LinkCache {
    private static final long IDLE_NANOS = 10_000_000_000L;
    private static final long WAITING_NANOS = 1_000_000_000;
    private static final int MOST_WAITING = 8;
    private static final int MOST_STRANGERS = 16;

    private static final class Entry {
        final Transport.Link link;

        /** Control frames wait here while the link connects, which saves their senders a retry. */
        final Queue<byte[]> waiting = new ArrayDeque<>();

        long lastUsed;

        /** Whether this link has carried nothing but refusals. */
        boolean toStranger;

        Entry(Transport.Link link) {
            this.link = link;
        }

        void flush() {
            for (byte[] frame = waiting.peek();
                    frame != null && link.offer(frame, 0, frame.length);
                    frame = waiting.peek()) {
                waiting.remove();
            }
        }
    }

    private final Transport transport;
    private final Timer timer;
    private final Map<String, Entry> entries = new LinkedHashMap<>();

    LinkCache(Transport transport, Timer timer) {
        this.transport = transport;
        this.timer = timer;
    }

    Transport.Link to(String address) {
        return entry(address).link;
    }

    /** Sends a frame that its sender, or the other side, repeats if it gets no answer. */
    void sendControl(String address, byte[] frame) {
        send(entry(address), frame);
    }

    /** Sends a refusal, unless too many links are open for those: strangers choose the addresses, and a link is costly. */
    void sendRefusal(String address, byte[] frame) {
        Entry entry = entries.get(address);
        if (entry == null) {
            if (entries.values().stream().filter(open -> open.toStranger).count() >= MOST_STRANGERS) {
                return;
            }
            entry = entry(address);
            entry.toStranger = true;
        }
        entry.lastUsed = timer.now();
        send(entry, frame);
    }

    String mismatch() {
        return transport.mismatch();
    }

    int count() {
        return entries.size();
    }

    void onTimer() {
        entries.values().removeIf(entry -> {
            if (timer.since(entry.lastUsed) > IDLE_NANOS) {
                entry.link.close();
                return true;
            }
            if (timer.since(entry.lastUsed) > WAITING_NANOS) {
                entry.waiting.clear();
            }
            flush(entry);
            return false;
        });
    }

    private void send(Entry entry, byte[] frame) {
        if (entry.waiting.size() == MOST_WAITING) {
            entry.waiting.remove();
        }
        entry.waiting.add(frame);
        flush(entry);
    }

    private void flush(Entry entry) {
        entry.flush();
        if (!entry.waiting.isEmpty()) {
            timer.wakeIn(Timer.SOON_NANOS);
        }
    }

    private Entry entry(String address) {
        Entry entry = entries.get(address);
        if (entry == null) {
            entry = new Entry(transport.open(address));
            entries.put(address, entry);
        }
        entry.lastUsed = timer.now();
        entry.toStranger = false;
        return entry;
    }
}
