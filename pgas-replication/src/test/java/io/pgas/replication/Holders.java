package io.pgas.replication;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.internal.host.HolderFiles;
import io.pgas.internal.host.Leftovers;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Ports;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A replicated service in this JVM, over Aeron on loopback. Each holder has a directory of its own. */
final class Holders implements AutoCloseable {
    /** May give a holder files and settings for its first start. */
    @FunctionalInterface
    interface Preparation {
        void prepare(HolderFiles files, PgasConfig.Builder settings) throws IOException;
    }

    private static final String NAME = "copies";

    private final Scratch scratch = Scratch.inSharedMemory();
    private final List<String> seeds;
    private final Pgas[] holders;
    private final List<Pgas> clients = new ArrayList<>();

    Holders(int count) {
        this(count, (_, _) -> {});
    }

    Holders(int count, Preparation preparation) {
        seeds = Stream.generate(Ports::free)
                .distinct()
                .limit(count)
                .map(port -> "127.0.0.1:" + port)
                .toList();
        holders = new Pgas[count];
        for (int rank = 0; rank < count; rank++) {
            PgasConfig.Builder settings = holderConfig(rank);
            try {
                preparation.prepare(new HolderFiles(clusterDirectory(rank), rank), settings);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            holders[rank] = Pgas.join(settings.build());
        }
    }

    Pgas holder(int rank) {
        return holders[rank];
    }

    Path directory(int rank) {
        return scratch.path().resolve("host-" + rank);
    }

    Path clusterDirectory(int rank) {
        return Leftovers.clusterDirectory(directory(rank), NAME);
    }

    void start(int rank) {
        holders[rank] = Pgas.join(holderConfig(rank).build());
    }

    void stop(int rank) {
        holders[rank].close();
    }

    /** Stops a holder without a word to anybody. */
    void halt(int rank) {
        ((RunningRank) holders[rank]).halt();
    }

    Pgas client() {
        clients.add(Pgas.join(config(scratch.path().resolve("clients")).client().build()));
        return clients.getLast();
    }

    Pgas clientBeside(int rank) {
        clients.add(Pgas.join(config(directory(rank)).client().build()));
        return clients.getLast();
    }

    @Override
    public void close() {
        clients.forEach(Pgas::close);
        for (int rank = 0; rank < holders.length; rank++) {
            halt(rank);
        }
        scratch.close();
    }

    private PgasConfig.Builder holderConfig(int rank) {
        return config(directory(rank))
                .mode(PgasConfig.Mode.SERVICE)
                .rank(rank)
                .size(holders.length)
                .copies(3);
    }

    private PgasConfig.Builder config(Path directory) {
        return PgasConfig.builder()
                .cluster(NAME)
                .directory(directory)
                .seeds(seeds)
                .timeout(Duration.ofSeconds(30));
    }
}
