package io.pgas.internal.config;

import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.transport.TransportProvider;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns settings as text, from whatever source, into {@link Settings}. Every refusal names the setting and what it takes. */
public final class SettingsParser {
    private static final String LOOPBACK = "127.0.0.1";
    private static final String SERVICE_LOSS = "service/";
    private static final int MOST_SEEDS = 64;
    private static final int MTU_UNIT = 32;

    private final Map<Setting, String> values;

    private SettingsParser(Map<Setting, String> values) {
        this.values = values;
    }

    public static Settings parse(Map<Setting, String> values) {
        return new SettingsParser(values).settings();
    }

    private Settings settings() {
        boolean client = "client".equalsIgnoreCase(values.get(Setting.RANK));
        boolean service = choice(Setting.MODE, client ? List.of("service", "job") : List.of("job", "service"))
                .equals("service");
        if (client && !service) {
            throw new PgasException("PGAS_RANK is client, but only a service has clients; set PGAS_MODE=service");
        }
        int size = number(Setting.SIZE, client ? 0 : 1, 1, PointerLayout.MAX_RANKS);
        int rank = client ? -1 : rank(size, service);
        PgasConfig.Transport transport = PgasConfig.Transport.valueOf(
                choice(Setting.TRANSPORT, List.of("auto", "shm", "aeron")).toUpperCase(Locale.ROOT));
        int hosts = number(Setting.HOSTS, 1, 1, size == 0 ? PointerLayout.MAX_RANKS : size);
        if (hosts > 1 && transport == PgasConfig.Transport.SHM) {
            throw new PgasException(
                    "PGAS_HOSTS is " + hosts + ", but PGAS_TRANSPORT=shm cannot cross hosts; set it to auto");
        }
        List<HostAndPort> seeds = seeds();
        boolean rankAssumed = !values.containsKey(Setting.RANK);
        if (rankAssumed) {
            checkMayBeAlone(service, seeds);
        }
        boolean networked = transport != PgasConfig.Transport.SHM
                && (size > 1 || service)
                && (transport == PgasConfig.Transport.AERON
                        || (hosts > 1 && !client)
                        || !seeds.isEmpty()
                        || values.containsKey(Setting.BIND));
        HostAndPort bind = client ? clientBind(seeds) : bind(rank < seeds.size() ? seeds.get(rank) : null);
        HostAndPort advertise = address(Setting.ADVERTISE);
        boolean insecure =
                choice(Setting.ALLOW_INSECURE, List.of("false", "true")).equals("true");
        if (networked) {
            checkReachable(bind, advertise, seeds, client, insecure || values.containsKey(Setting.SECRET_FILE));
        }
        String loss = acceptedLoss(rank);
        return new Settings(
                cluster(size == 1 && !service),
                rank,
                rankAssumed,
                size,
                service,
                path(Setting.DIR),
                transport,
                hosts,
                networked,
                seeds,
                bind,
                advertise,
                path(Setting.SECRET_FILE),
                insecure,
                timeout(),
                loss.isEmpty() ? 0 : HexFormat.fromHexDigitsToLong(loss.split("/", -1)[1]),
                loss.endsWith("/keep"),
                choice(Setting.JMX, service ? List.of("true", "false") : List.of("false", "true"))
                        .equals("true"),
                heapLimit(),
                mtu(),
                choice(Setting.DEDICATED_THREAD, List.of("false", "true")).equals("true"),
                copies(client || (service && networked && size >= 3)),
                abandonedService());
    }

    private int copies(boolean mayReplicate) {
        int copies =
                values.containsKey(Setting.COPIES) ? Integer.parseInt(choice(Setting.COPIES, List.of("1", "3"))) : 0;
        if (copies > 1 && !mayReplicate) {
            throw new PgasException(
                    "PGAS_COPIES is 3, which takes a service of three or more ranks on as many hosts; set"
                            + " PGAS_MODE=service, PGAS_SIZE and PGAS_SEEDS, or unset it");
        }
        return copies;
    }

    private int rank(int size, boolean service) {
        if (values.containsKey(Setting.RANK) && !values.containsKey(Setting.SIZE)) {
            // A misspelt "client" needs no size.
            int most = PointerLayout.MAX_RANKS - 1;
            var _ = quantity(Setting.RANK, 0, Map.of("", 1L), 0, most, "a number from 0 to " + most + ", or client");
            throw new PgasException("PGAS_RANK is set but PGAS_SIZE is not; set it to the number of ranks");
        }
        if (size > 1 && !values.containsKey(Setting.RANK)) {
            throw new PgasException(
                    "PGAS_SIZE is set but PGAS_RANK is not; set it to a number from 0 to " + (size - 1));
        }
        // Further holders can join a service with three copies.
        boolean mayGrow = service
                && size >= 3
                && values.containsKey(Setting.SEEDS)
                && !"1".equals(values.get(Setting.COPIES))
                && !"shm".equalsIgnoreCase(values.get(Setting.TRANSPORT));
        int last = (mayGrow ? PointerLayout.MAX_RANKS : size) - 1;
        return (int) quantity(Setting.RANK, 0, Map.of("", 1L), 0, last, "a number from 0 to " + last + ", or client");
    }

    private long abandonedService() {
        long id = 0;
        for (String loss : values.getOrDefault(Setting.ACCEPT_LOSS, "").split("[,\\s]+", -1)) {
            id = loss.startsWith(SERVICE_LOSS)
                    ? HexFormat.fromHexDigitsToLong(loss.substring(SERVICE_LOSS.length()))
                    : id;
        }
        return id;
    }

    /** A service of one may name itself as its seed. Whether it has is known only when names are looked up. */
    private void checkMayBeAlone(boolean service, List<HostAndPort> seeds) {
        if (seeds.size() > (service ? 1 : 0)) {
            throw Setting.SEEDS.needsRank();
        }
        String loss = values.get(Setting.ACCEPT_LOSS);
        if (loss != null && (acceptedLoss(0).isEmpty() || !service)) {
            throw Setting.ACCEPT_LOSS.needsRank();
        }
    }

    /** The value names its rank, so that all ranks can be given the same settings. Empty if none names this one. */
    private String acceptedLoss(int rank) {
        String text = values.get(Setting.ACCEPT_LOSS);
        if (text == null) {
            return "";
        }
        String accepted = "";
        for (String loss : text.split("[,\\s]+", -1)) {
            if (!loss.matches("\\d{1,4}/[0-9a-fA-F]{16}(/keep)?|service/[0-9a-fA-F]{16}")) {
                throw Setting.ACCEPT_LOSS.refuse(
                        text, "what the error about the lost heap gave, like 2/00005c1e09a7b3d1");
            }
            if (loss.startsWith(rank + "/")) {
                accepted = loss;
            }
        }
        return accepted;
    }

    private HostAndPort clientBind(List<HostAndPort> seeds) {
        boolean local = seeds.stream().allMatch(HostAndPort::isLoopback);
        return local || values.containsKey(Setting.BIND) ? bind(null) : new HostAndPort("0.0.0.0", 0);
    }

    private @Nullable String cluster(boolean alone) {
        String name = values.get(Setting.CLUSTER);
        if (name == null) {
            return alone ? null : "default";
        }
        if (!name.matches("[A-Za-z0-9._-]{1,100}")) {
            throw Setting.CLUSTER.refuse(name, "1 to 100 letters, digits, dots, dashes or underscores");
        }
        return name;
    }

    private List<HostAndPort> seeds() {
        String text = values.get(Setting.SEEDS);
        if (text == null) {
            return List.of();
        }
        List<HostAndPort> seeds = new ArrayList<>();
        for (String entry : text.split("[,\\s]+", -1)) {
            if (!entry.isEmpty()) {
                seeds.add(address(Setting.SEEDS, entry));
            }
        }
        if (seeds.size() > MOST_SEEDS || seeds.stream().anyMatch(seed -> seed.port() == 0)) {
            throw Setting.SEEDS.refuse(text, "at most " + MOST_SEEDS + " of host:port, separated by commas");
        }
        return List.copyOf(seeds);
    }

    /** Rank i stands in for the i-th seed unless told otherwise, so that all ranks can be given the same settings. */
    private HostAndPort bind(@Nullable HostAndPort ownSeed) {
        HostAndPort chosen = address(Setting.BIND);
        if (chosen == null) {
            return ownSeed == null ? new HostAndPort(LOOPBACK, 0) : ownSeed;
        }
        boolean portChosen =
                chosen.port() != 0 || values.getOrDefault(Setting.BIND, "").matches("([^:]*|.*]):0+");
        return portChosen || ownSeed == null ? chosen : new HostAndPort(chosen.host(), ownSeed.port());
    }

    private static void checkReachable(
            HostAndPort bind,
            @Nullable HostAndPort advertise,
            List<HostAndPort> seeds,
            boolean client,
            boolean mayLeaveLoopback) {
        if (!bind.isLoopback() && !mayLeaveLoopback) {
            throw new PgasException(
                    "listening on " + bind.host() + " would let anyone on that network read and write this"
                            + " rank's memory; set PGAS_SECRET_FILE to a file written by 'pgas keygen', or, if the network is trusted,"
                            + " set PGAS_ALLOW_INSECURE=true");
        }
        if (advertise == null ? bind.isWildcard() && !client : advertise.isWildcard()) {
            throw new PgasException("peers cannot send to a wildcard address; set PGAS_ADVERTISE to the name or address"
                    + " by which they reach this host");
        }
        if (advertise == null && bind.isLoopback() && !seeds.stream().allMatch(HostAndPort::isLoopback)) {
            throw new PgasException("PGAS_SEEDS names other hosts, but this rank listens on " + bind.host()
                    + ", where they cannot answer; set PGAS_BIND to this host's name or address");
        }
    }

    private @Nullable HostAndPort address(Setting setting) {
        String text = values.get(setting);
        return text == null ? null : address(setting, text);
    }

    private static HostAndPort address(Setting setting, String text) {
        try {
            return setting == Setting.SEEDS ? HostAndPort.parseWithPort(text) : HostAndPort.parseHost(text);
        } catch (IllegalArgumentException malformed) {
            throw setting.refuse(text, "like host:7000, 192.0.2.1:7000 or [::1]:7000");
        }
    }

    private @Nullable Path path(Setting setting) {
        String text = values.get(setting);
        return text == null ? null : Setting.path(setting.variable(), text);
    }

    private Duration timeout() {
        Map<String, Long> units = Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L);
        return Duration.ofMillis(
                quantity(Setting.TIMEOUT, 60_000, units, 100, 86_400_000, "from 100ms to 24h, such as 30s or 5m"));
    }

    private long heapLimit() {
        Map<String, Long> units = Map.of("", 1L, "k", 1L << 10, "m", 1L << 20, "g", 1L << 30, "t", 1L << 40);
        return quantity(Setting.HEAP_LIMIT, 0, units, 1 << 20, 1L << 40, "from 1m to 1t, such as 512m or 8g");
    }

    private int mtu() {
        int mtu = number(Setting.MTU, 0, TransportProvider.Settings.MIN_MTU, TransportProvider.Settings.MAX_MTU);
        if (mtu % MTU_UNIT != 0) {
            throw Setting.MTU.refuse(Integer.toString(mtu), "a multiple of " + MTU_UNIT + ", such as 1408 or 8192");
        }
        return mtu;
    }

    private int number(Setting setting, int fallback, int least, int most) {
        return (int) quantity(setting, fallback, Map.of("", 1L), least, most, "a number from " + least + " to " + most);
    }

    /** Parses digits followed by one of the units, in any case. */
    private long quantity(
            Setting setting, long fallback, Map<String, Long> units, long least, long most, String expected) {
        String text = values.get(setting);
        if (text == null) {
            return fallback;
        }
        int digits = 0;
        while (digits < text.length() && text.charAt(digits) >= '0' && text.charAt(digits) <= '9') {
            digits++;
        }
        Long unit = units.get(text.substring(digits).strip().toLowerCase(Locale.ROOT));
        if (unit != null && digits > 0 && digits < 18) {
            long count = Long.parseLong(text.substring(0, digits));
            if (count <= most / unit && count * unit >= least) {
                return count * unit;
            }
        }
        throw setting.refuse(text, expected);
    }

    /** Returns one of the choices; the first is the default. */
    private String choice(Setting setting, List<String> choices) {
        String text = values.getOrDefault(setting, choices.getFirst());
        String choice = text.toLowerCase(Locale.ROOT);
        if (!choices.contains(choice)) {
            throw setting.refuse(text, "one of " + choices);
        }
        return choice;
    }
}
