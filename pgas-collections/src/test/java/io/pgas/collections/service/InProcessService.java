package io.pgas.collections.service;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.internal.names.Placement;
import io.pgas.internal.host.Leftovers;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Await;
import io.pgas.testing.Ports;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The members of a service in this JVM, which a test starts and stops one by one. */
final class InProcessService implements AutoCloseable {
    static final String NAME = "shop";

    private final int size;
    private final RouteKind route;
    private final Scratch scratch = Scratch.inSharedMemory();
    private final String seed = "127.0.0.1:" + Ports.free();
    private final List<Pgas> joined = new CopyOnWriteArrayList<>();

    /** Over Aeron, each member has a directory of its own, and rank 0 is the only seed. */
    InProcessService(int size, RouteKind route) {
        this.size = size;
        this.route = route;
    }

    Pgas rank(int rank) {
        return rank(rank, _ -> {});
    }

    Pgas rank(int rank, Consumer<PgasConfig.Builder> adjust) {
        PgasConfig.Builder config =
                config(rank).mode(PgasConfig.Mode.SERVICE).size(size).rank(rank).copies(1);
        adjust.accept(config);
        return join(config);
    }

    Pgas client() {
        return join(config(-1).client());
    }

    Path base(int rank) {
        return scratch.path().resolve(route == RouteKind.AERON ? "host" + rank : "host");
    }

    Path heapFile(int rank) {
        return Leftovers.clusterDirectory(base(rank), NAME).resolve("rank-" + rank + ".heap");
    }

    List<Path> files() {
        return scratch.contents();
    }

    /** Removes a rank's heap, and over Aeron all that its host knew. */
    void loseHeap(int rank) throws IOException {
        Files.delete(heapFile(rank));
        if (route == RouteKind.AERON) {
            Files.delete(heapFile(rank).resolveSibling("roster"));
        }
    }

    static void kill(Pgas member) {
        ((RunningRank) member).halt();
    }

    static GlobalQueue<Long> queueOn(Pgas member, int home) {
        return GlobalQueue.builder(member, nameRegisteredOn(home, member.size()), Codec.LONG)
                .home(home)
                .open();
    }

    static String nameRegisteredOn(int rank, int size) {
        return IntStream.iterate(0, number -> number + 1)
                .mapToObj(number -> "name-" + number)
                .filter(name -> Placement.registrarOf(name, size) == rank)
                .findFirst()
                .orElseThrow();
    }

    /** Repeats a call for as long as its rank is known to be down, and returns its result. */
    static <T> T onceBack(Supplier<T> call) {
        List<T> result = new ArrayList<>();
        AtomicReference<Exception> last = new AtomicReference<>();
        Await.until(
                () -> {
                    try {
                        return result.add(call.get());
                    } catch (RankUnavailableException down) {
                        last.set(down);
                        return false;
                    }
                },
                () -> "the rank is back: " + last.get());
        return result.getFirst();
    }

    /** Repeats a call until it fails for a reason that contains {@code text}, and returns that failure. */
    static RankUnavailableException onceRefused(Runnable call, String text) {
        AtomicReference<RankUnavailableException> last = new AtomicReference<>();
        Await.until(
                () -> {
                    try {
                        call.run();
                        return false;
                    } catch (RankUnavailableException down) {
                        last.set(down);
                        return down.getMessage().contains(text);
                    }
                },
                () -> "a call fails with '" + text + "'; the last failure was " + last.get());
        return last.get();
    }

    @Override
    public void close() {
        joined.forEach(InProcessService::kill);
        scratch.close();
    }

    private PgasConfig.Builder config(int rank) {
        PgasConfig.Builder config = PgasConfig.builder().cluster(NAME).directory(base(rank));
        return route == RouteKind.AERON ? config.seeds(List.of(seed)) : config;
    }

    private Pgas join(PgasConfig.Builder config) {
        Pgas member = Pgas.join(config.build());
        joined.add(member);
        return member;
    }
}
