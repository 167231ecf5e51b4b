package io.pgas.internal.config;

import io.pgas.PgasConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rank's settings, checked and with their defaults.
 *
 * @param cluster null for a cluster of one that nobody named, which gets a new name at each join
 * @param directory null if the user chose none
 * @param networked whether any peer may need Aeron
 * @param heapLimit 0 for the default
 * @param mtu 0 to choose by destination
 */
public record Settings(
        @Nullable String cluster,
        int rank,
        int size,
        @Nullable Path directory,
        PgasConfig.Transport transport,
        int hosts,
        boolean networked,
        List<HostAndPort> seeds,
        HostAndPort bind,
        @Nullable HostAndPort advertise,
        @Nullable Path secretFile,
        Duration timeout,
        long heapLimit,
        int mtu) {

    /** Tells whether a peer that shares this rank's directory is to be mapped. */
    public boolean maps(int peer) {
        return transport != PgasConfig.Transport.AERON && peer * hosts / size == rank * hosts / size;
    }

    /** Returns the address that peers are told, once the transport has its port. */
    public HostAndPort advertised(int boundPort) {
        if (advertise == null) {
            return new HostAndPort(bind.host(), boundPort);
        }
        return advertise.port() == 0 ? new HostAndPort(advertise.host(), boundPort) : advertise;
    }
}
