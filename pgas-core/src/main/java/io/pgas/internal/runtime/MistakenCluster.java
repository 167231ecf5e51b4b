package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.internal.config.HostAndPort;
import io.pgas.internal.config.Setting;
import io.pgas.internal.config.Settings;
import io.pgas.internal.host.Leftovers;
import io.pgas.internal.host.StoredServices;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/** Keeps a rank from starting a new, empty cluster where its surroundings show that an existing one was meant. */
final class MistakenCluster {
    private MistakenCluster() {}

    static void check(Settings settings, Path base) {
        if (settings.rankAssumed()
                && !settings.seeds().stream().allMatch(seed -> isSame(seed, settings.advertised(settings.bind())))) {
            throw Setting.SEEDS.needsRank();
        }
        String cluster = settings.cluster();
        if (cluster != null && (settings.service() || settings.rankAssumed())) {
            checkOtherUsers(base, cluster, settings.service());
        }
    }

    /** A directory's name has its user's id in it, so a service that comes back under another id would not find its data. */
    private static void checkOtherUsers(Path base, String cluster, boolean service) {
        Path own = Leftovers.clusterDirectory(base, cluster);
        List<Path> others = Files.exists(own) ? List.of() : StoredServices.ofOtherUsers(base, cluster);
        if (others.isEmpty()) {
            return;
        }
        String remedy = service
                ? "run as that user; or stop it, give its files to this user with chown -R and rename it to " + own
                        + "; or, to start an empty service, choose another PGAS_CLUSTER or create that directory"
                : "to use a service of that name, set PGAS_RANK=client and PGAS_SEEDS; for a job of one, set PGAS_RANK=0"
                        + " and PGAS_SIZE=1";
        throw new PgasException(
                others.getFirst() + " holds the cluster '" + cluster + "' under another user id; " + remedy);
    }

    private static boolean isSame(HostAndPort seed, HostAndPort own) {
        try {
            return seed.equals(own)
                    || (seed.port() == own.port()
                            && !Collections.disjoint(
                                    List.of(InetAddress.getAllByName(seed.host())),
                                    List.of(InetAddress.getAllByName(own.host()))));
        } catch (UnknownHostException unknown) {
            return false;
        }
    }
}
