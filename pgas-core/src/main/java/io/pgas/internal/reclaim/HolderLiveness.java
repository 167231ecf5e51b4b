package io.pgas.internal.reclaim;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.transport.TransportProvider;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Proves the death of {@linkplain RemoteHolder processes that protect a heap's segments over Aeron}, by their addresses. A process
 * keeps its port for as long as it can make calls, even while it is stopped. So it is dead if its host answers that the port is
 * closed, or if another holder comes from the same address. Silence proves nothing.
 */
final class HolderLiveness {
    /** How long a holder's guards stand unchanged before its port is probed, and the time between probes. */
    static final long PROBE_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final class Holder {
        final String address;
        long lastActive;
        boolean isDead;

        Holder(String address) {
            this.address = address;
        }
    }

    private final Predicate<String> isPortClosed;

    // Guarded by this object's monitor, as are the holders' fields.
    private final Map<Long, Holder> holders = new HashMap<>();
    private boolean isProbing;

    /** Takes the probe, which may block. */
    HolderLiveness(Predicate<String> isPortClosed) {
        this.isPortClosed = isPortClosed;
    }

    static HolderLiveness of(Heap heap) {
        return heap.attachment(HolderLiveness.class, _ -> new HolderLiveness(HolderLiveness::askTransport));
    }

    /** Notes that a holder, which listens at that address, has just protected a segment. */
    synchronized void onClaim(long id, String address, long now) {
        Holder holder = holders.get(id);
        if (holder == null) {
            holders.values().forEach(earlier -> earlier.isDead |= earlier.address.equals(address));
            holder = new Holder(address);
            holders.put(id, holder);
        }
        holder.lastActive = now;
        holder.isDead = false;
    }

    synchronized boolean hasDied(long id) {
        Holder holder = holders.get(id);
        return holder != null && holder.isDead;
    }

    /**
     * Forgets the idle holders that protect nothing, and starts to probe the other idle ones. Never waits.
     *
     * @param protecting the holders that were found in the table by a search that began at {@code now}
     */
    synchronized void review(Set<Long> protecting, long now) {
        holders.entrySet().removeIf(entry -> isIdle(entry.getValue(), now) && !protecting.contains(entry.getKey()));
        List<Holder> due = new ArrayList<>(holders.values());
        due.removeIf(holder -> !isIdle(holder, now));
        if (!isProbing && !due.isEmpty()) {
            due.forEach(holder -> holder.lastActive = now);
            Thread.ofPlatform().name("pgas-holder-probe").daemon().start(() -> probe(due, now));
            isProbing = true;
        }
    }

    private static boolean isIdle(Holder holder, long now) {
        return now - holder.lastActive >= PROBE_PERIOD_NANOS;
    }

    private void probe(List<Holder> due, long start) {
        try {
            for (Holder holder : due) {
                if (isPortClosed.test(holder.address)) {
                    synchronized (this) {
                        // One that has been heard meanwhile is asked again.
                        holder.isDead |= holder.lastActive == start;
                    }
                }
            }
        } finally {
            synchronized (this) {
                isProbing = false;
            }
        }
    }

    private static boolean askTransport(String address) {
        return ServiceLoader.load(TransportProvider.class, HolderLiveness.class.getClassLoader())
                .findFirst()
                .filter(provider -> provider.isPortClosed(address))
                .isPresent();
    }
}
