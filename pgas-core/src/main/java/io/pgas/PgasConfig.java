package io.pgas;

import io.pgas.internal.config.LauncherSettings;
import io.pgas.internal.config.Setting;
import io.pgas.internal.config.Settings;
import io.pgas.internal.config.SettingsFile;
import io.pgas.internal.config.SettingsParser;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The settings of one rank or client, for {@link Pgas#join(PgasConfig)}. Immutable. Each has an environment variable,
 * by which error messages name it.
 */
public final class PgasConfig {
    /** How ranks reach each other. Later releases may add constants. */
    public enum Transport {
        /** Map the peers that share this rank's directory, and use Aeron for the rest. */
        AUTO,
        /** Map every peer; all must share one directory. */
        SHM,
        /** Use Aeron for every peer, even on this host. */
        AERON
    }

    /** How long a cluster's data lives. Later releases may add constants. */
    public enum Mode {
        /** The ranks run once, together, and their heaps go when the last has closed. */
        JOB,
        /** Ranks and clients come and go, and each rank's heap stays for its next start. */
        SERVICE
    }

    private final Settings settings;

    private PgasConfig(Settings settings) {
        this.settings = settings;
    }

    /** Returns a builder that holds only the defaults: a cluster of one. */
    public static Builder builder() {
        return new Builder();
    }

    Settings settings() {
        return settings;
    }

    /** Describes the settings, for people. It names the file with the secret, and never shows the secret. */
    @Override
    public String toString() {
        return settings.toString();
    }

    /**
     * Collects settings; a later call overrides an earlier one. Values are checked by {@link #build}, not as they are
     * set. Not thread-safe.
     */
    public static final class Builder {
        private final Map<Setting, String> values = new EnumMap<>(Setting.class);

        /** What was set before {@link #environment}, and so yields to the launcher. */
        private final Map<Setting, String> earlier = new EnumMap<>(Setting.class);

        /** The launcher is consulted last, when it is known whether this is a client. */
        private Map<String, String> launcherVariables = Map.of();

        private Builder() {}

        /**
         * Takes over the settings that the environment has now, and beneath them those in the file that
         * {@code PGAS_CONFIG_FILE} names. Where neither gives the rank, the size or the cluster's name, they come from
         * Open MPI's or MPICH's mpirun, prterun, Slurm's srun or a Kubernetes StatefulSet. A client takes nothing from those.
         *
         * @throws PgasException if a {@code PGAS_} variable is unknown, or as {@link #configFile} does
         */
        public Builder environment() {
            Map<Setting, String> given = Setting.givenIn(System.getenv());
            earlier.putAll(values);
            values.clear();
            values.putAll(given);
            launcherVariables = System.getenv();
            return this;
        }

        /**
         * Reads a properties file in UTF-8 now, and takes over its settings ({@code PGAS_CONFIG_FILE}). Its keys are
         * like {@code pgas.heap-limit}.
         *
         * @throws PgasException if the file cannot be read, or a key is unknown or repeated
         */
        public Builder configFile(Path file) {
            values.putAll(SettingsFile.read(file));
            return this;
        }

        /**
         * Sets whether {@link Pgas#metrics} are published through JMX ({@code PGAS_JMX}); by default only in a service.
         */
        public Builder jmx(boolean publish) {
            return set(Setting.JMX, publish);
        }

        /** Sets the cluster's name ({@code PGAS_CLUSTER}): up to 100 letters, digits, dots, dashes and underscores. */
        public Builder cluster(String name) {
            return set(Setting.CLUSTER, name);
        }

        /** Sets this rank's number ({@code PGAS_RANK}), from 0. It needs a {@link #size}. */
        public Builder rank(int rank) {
            return set(Setting.RANK, rank);
        }

        /** Sets how long the data lives ({@code PGAS_MODE}); by default {@link Mode#JOB}, except for a client. */
        public Builder mode(Mode mode) {
            return set(Setting.MODE, mode);
        }

        /** Makes this a client of a service ({@code PGAS_RANK=client}): it has no heap, and needs no size. */
        public Builder client() {
            return set(Setting.RANK, "client");
        }

        /**
         * Lets a rank of a service go on without a heap that it has lost, or with one that is untrusted or an older
         * copy ({@code PGAS_ACCEPT_LOSS}). The value is in the error that reports this, and accepts nothing else.
         */
        public Builder acceptLoss(String loss) {
            return set(Setting.ACCEPT_LOSS, loss);
        }

        /** Sets the number of ranks ({@code PGAS_SIZE}), at most 1,024. More than one needs a {@link #rank}. */
        public Builder size(int size) {
            return set(Setting.SIZE, size);
        }

        /** Sets where heaps live ({@code PGAS_DIR}); by default {@code /dev/shm}. */
        public Builder directory(Path directory) {
            return set(Setting.DIR, directory);
        }

        /** Sets how ranks reach each other ({@code PGAS_TRANSPORT}); by default {@link Transport#AUTO}. */
        public Builder transport(Transport transport) {
            return set(Setting.TRANSPORT, transport);
        }

        /** Splits the ranks into blocks that use Aeron between them, as if on several hosts ({@code PGAS_HOSTS}). */
        public Builder hosts(int hosts) {
            return set(Setting.HOSTS, hosts);
        }

        /** Sets the {@code host:port} of the ranks through which those on different hosts meet ({@code PGAS_SEEDS}). */
        public Builder seeds(List<String> seeds) {
            return set(Setting.SEEDS, String.join(",", seeds));
        }

        /**
         * Sets the {@code host} or {@code host:port} to listen on ({@code PGAS_BIND}). By default rank i listens at the
         * i-th seed, a client on the address that leads to the seeds, and any other on loopback.
         */
        public Builder bind(String address) {
            return set(Setting.BIND, address);
        }

        /**
         * Sets the {@code host} or {@code host:port} that peers send to, if not the bound one ({@code PGAS_ADVERTISE}).
         */
        public Builder advertise(String address) {
            return set(Setting.ADVERTISE, address);
        }

        /**
         * Sets the file with the secret that authenticates peers and encrypts traffic ({@code PGAS_SECRET_FILE}). A running
         * process follows the changes that {@code pgas keygen} makes to it.
         */
        public Builder secretFile(Path file) {
            return set(Setting.SECRET_FILE, file);
        }

        /** Allows listening beyond loopback, and other users, with no protection against strangers ({@code PGAS_ALLOW_INSECURE}). */
        public Builder allowInsecure(boolean allow) {
            return set(Setting.ALLOW_INSECURE, allow);
        }

        /**
         * Sets how long to wait for a peer to appear or to answer ({@code PGAS_TIMEOUT}): 100 ms to 24 h, by default a
         * minute.
         */
        public Builder timeout(Duration timeout) {
            return set(Setting.TIMEOUT, timeout.toMillis() + "ms");
        }

        /**
         * Sets the most memory that this rank's heap may hold ({@code PGAS_HEAP_LIMIT}): 1 MiB to 1 TiB, by default 64
         * GiB, and less above 256 ranks or if a memory cgroup would leave the JVM too little beside it.
         */
        public Builder heapLimit(long bytes) {
            return set(Setting.HEAP_LIMIT, bytes);
        }

        /**
         * Sets the longest UDP payload to send ({@code PGAS_MTU}): a multiple of 32 from 1,216 to 65,504, by default
         * 1,408, and more on loopback.
         */
        public Builder mtu(int bytes) {
            return set(Setting.MTU, bytes);
        }

        /**
         * Sets whether the network's thread spins instead of sleeping ({@code PGAS_DEDICATED_THREAD}), by default not. No
         * call then waits for it to wake up, but it takes a whole core, even when idle.
         */
        public Builder dedicatedThread(boolean dedicated) {
            return set(Setting.DEDICATED_THREAD, dedicated);
        }

        /**
         * Sets how many copies of its collections a new service keeps ({@code PGAS_COPIES}): 1 or 3. That is settled at its first
         * start, and its clients need not know. The default is 3 if its ranks are on three or more hosts, and otherwise 1.
         */
        public Builder copies(int copies) {
            return set(Setting.COPIES, copies);
        }

        /**
         * Checks the settings. Files and addresses are not tried until joining. The builder can be used again.
         *
         * @throws PgasException naming the setting that is wrong, and what it takes
         */
        public PgasConfig build() {
            Map<Setting, String> all = new EnumMap<>(values);
            LauncherSettings.complete(all, earlier, launcherVariables);
            return new PgasConfig(SettingsParser.parse(all));
        }

        private Builder set(Setting setting, Object value) {
            values.put(setting, value.toString());
            return this;
        }
    }
}
