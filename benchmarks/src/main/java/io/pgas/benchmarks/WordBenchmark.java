package io.pgas.benchmarks;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasConfig.Transport;
import io.pgas.RouteKind;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Blocking operations on one word, from rank 0 of a two-rank job whose other rank is a process of its own. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public abstract class WordBenchmark {
    private Peer peer;
    private Pgas pgas;
    private GlobalMemory memory;
    private GlobalPtr word;
    private long value;

    /** Returns the route to the word. */
    abstract RouteKind route();

    @Setup
    public void join() throws IOException {
        String cluster = ServingRank.newClusterName();
        Transport transport = route() == RouteKind.AERON ? Transport.AERON : Transport.SHM;
        peer = ServingRank.start(cluster, 1, 2, transport);
        pgas = Pgas.join(PgasConfig.builder()
                .cluster(cluster)
                .rank(0)
                .size(2)
                .transport(transport)
                .build());
        memory = pgas.memory();
        word = ServingRank.shareWords(pgas).get(route() == RouteKind.OWN ? 0 : 1);
        peer.readLine();
        if (pgas.routeKind(word.rank()) != route()) {
            throw new IllegalStateException("the route is " + pgas.routeKind(word.rank()) + ", not " + route());
        }
    }

    /** Checks that the operations reached the word's owner. */
    @TearDown
    public void close() throws IOException {
        long expected = word.rank() == 0 ? 0 : memory.getLong(word);
        peer.release();
        long actual = Long.parseLong(peer.readLine());
        pgas.close();
        peer.close();
        if (actual != expected) {
            throw new IllegalStateException("the peer's word holds " + actual + ", not " + expected);
        }
    }

    @Benchmark
    public long load() {
        return memory.getLong(word);
    }

    @Benchmark
    public void store() {
        memory.putLong(word, ++value);
    }

    @Benchmark
    public long fetchAdd() {
        return memory.getAndAddLong(word, 1);
    }

    @Benchmark
    public long swap() {
        return memory.getAndSetLong(word, ++value);
    }

    /** Always succeeds. */
    @Benchmark
    public long compareAndExchange() {
        return memory.compareAndExchangeLong(word, value, ++value);
    }
}
