package io.pgas.internal.config;

import io.pgas.PgasConfig;
import io.pgas.internal.heap.HeapId;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rank's settings, checked and with their defaults.
 *
 * @param cluster null for a cluster of one that nobody named, which gets a new name at each join
 * @param rank -1 for a client
 * @param rankAssumed whether nobody gave a rank, so that this is rank 0 of 1 by default, or by mistake
 * @param size 0 for a client that is to learn it
 * @param directory null if the user chose none
 * @param networked whether any peer may need Aeron
 * @param bind the wildcard with nothing to advertise, for a client that is to take the address that leads to its seeds
 * @param acceptedLoss the {@link HeapId} of this rank's heap whose loss the operator has accepted, or 0
 * @param keepsHeap whether only the latest writes of that heap are given up, and the file that is there is to be used
 * @param heapLimit 0 for the default
 * @param mtu 0 to choose by destination
 * @param dedicatedThread whether the progress thread spins, and does all the work of the network
 * @param abandonedService the id of a replicated service that is to be rebuilt from what is left of it, or 0
 * @param copies how many a new service keeps of its structures; 0 if nobody said
 */
public record Settings(
        @Nullable String cluster,
        int rank,
        boolean rankAssumed,
        int size,
        boolean service,
        @Nullable Path directory,
        PgasConfig.Transport transport,
        int hosts,
        boolean networked,
        List<HostAndPort> seeds,
        HostAndPort bind,
        @Nullable HostAndPort advertise,
        @Nullable Path secretFile,
        boolean allowInsecure,
        Duration timeout,
        long acceptedLoss,
        boolean keepsHeap,
        boolean jmx,
        long heapLimit,
        int mtu,
        boolean dedicatedThread,
        int copies,
        long abandonedService) {

    public boolean isClient() {
        return rank < 0;
    }

    /** Tells whether this is a holder that joins a replicated service after its founding. */
    public boolean isLateHolder() {
        return !isClient() && rank >= size;
    }

    /** Tells whether this rank's service could span three hosts. */
    public boolean mayReplicate() {
        return service && networked && size >= 3 && (!seeds.isEmpty() || bind.port() != 0);
    }

    /** Returns the settings of a client that had none for the network, with those of a holder on its host. */
    public Settings withNetwork(List<HostAndPort> holders, @Nullable Path secret, boolean insecure) {
        return new Settings(
                cluster,
                rank,
                rankAssumed,
                size,
                service,
                directory,
                transport,
                hosts,
                true,
                holders,
                holders.stream().allMatch(HostAndPort::isLoopback) ? bind : new HostAndPort("0.0.0.0", 0),
                advertise,
                secretFile == null ? secret : secretFile,
                allowInsecure || insecure,
                timeout,
                acceptedLoss,
                keepsHeap,
                jmx,
                heapLimit,
                mtu,
                dedicatedThread,
                copies,
                abandonedService);
    }

    /** Tells whether a peer that shares this rank's directory is to be mapped. */
    public boolean maps(int peer) {
        return transport != PgasConfig.Transport.AERON && (isClient() || peer * hosts / size == rank * hosts / size);
    }

    /** Returns the address that peers are told, once the transport listens. */
    public HostAndPort advertised(HostAndPort bound) {
        if (advertise == null) {
            return bound;
        }
        return advertise.port() == 0 ? new HostAndPort(advertise.host(), bound.port()) : advertise;
    }
}
