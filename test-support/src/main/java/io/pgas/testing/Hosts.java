package io.pgas.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A job on several hosts, each with its own address and heap directory. Rank 0 is the seed. */
public final class Hosts implements AutoCloseable {
    /** The seeds' port, which is free in a namespace of our own. */
    public static final int PORT = 7000;

    private final Network network;
    private final Ranks ranks;
    private final List<Path> directories;

    /** Prepares {@code size} ranks in equal blocks on {@code hosts} hosts. */
    public Hosts(int size, int hosts) {
        network = Network.of(hosts);
        ranks = new Ranks(size, Layout.AUTO)
                .env("PGAS_SEEDS", network.address(0) + ":" + PORT)
                .env("PGAS_ALLOW_INSECURE", "true");
        directories = Stream.generate(() -> ranks.newHeapDirectory().path())
                .limit(hosts)
                .toList();
    }

    public Network network() {
        return network;
    }

    public Ranks ranks() {
        return ranks;
    }

    /** Describes {@code main} as it runs on the host of {@code rank}. */
    public Program program(int rank, Class<?> main, String... arguments) {
        int host = rank * directories.size() / ranks.size();
        return ranks.program(main, arguments)
                .prefix(network.on(host))
                .env("PGAS_BIND", network.address(host))
                .env("PGAS_DIR", directories.get(host).toString());
    }

    /** Starts every rank, the seed last. */
    public void startAll(Class<?> main, String... arguments) {
        for (int rank = ranks.size() - 1; rank >= 0; rank--) {
            program(rank, main, arguments).start(rank);
        }
    }

    @Override
    public void close() {
        try (network) {
            ranks.close();
        }
    }
}
