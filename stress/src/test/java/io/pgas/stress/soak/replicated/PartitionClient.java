package io.pgas.stress.soak.replicated;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.LockLostException;
import io.pgas.stress.soak.Commands;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A client that makes the calls it is told to, all at once, and answers with their distinct results. */
final class PartitionClient {
    static final String REFUSED = "refused";

    /** Enough for every shard to have some. */
    static final int KEYS = 256;

    private final Pgas pgas;
    private GlobalMap<Long, String> map;
    private GlobalLock lock;
    private GlobalQueue<String> queue;

    private PartitionClient(Pgas pgas) {
        this.pgas = pgas;
    }

    public static void main(String[] arguments) throws InterruptedException {
        Commands.haltOnAnyFailure();
        Commands.serve(new PartitionClient(Pgas.join())::obey);
    }

    private String obey(String line) throws InterruptedException {
        return switch (line) {
            case Readiness.COMMAND -> Readiness.answer(pgas);
            case "open" -> open();
            case "lock" -> lock();
            case "holds" -> Boolean.toString(lock.isHeldByCurrentThread());
            case "unlock" -> unlock();
            case "requests" -> Long.toString(pgas.metrics().getRequestsSent());
            default ->
                callAtOnce(Stream.of(line.split(", ")).flatMap(this::callsOf).toList());
        };
    }

    private String open() {
        map = GlobalMap.open(pgas, "map", Codec.LONG, Codec.STRING);
        lock = GlobalLock.open(pgas, "lock");
        queue = GlobalQueue.open(pgas, "queue", Codec.STRING);
        return "";
    }

    /** Returns the fencing token. */
    private String lock() {
        lock.lock();
        return Long.toString(lock.fencingToken());
    }

    private String unlock() {
        try {
            lock.unlock();
            return "unlocked";
        } catch (LockLostException _) {
            return "lost";
        }
    }

    private Stream<Supplier<Object>> callsOf(String command) {
        String argument = command.replaceFirst(".* ", "");
        return switch (command.replaceFirst(" .*", "")) {
            case "get" -> LongStream.range(0, KEYS).mapToObj(key -> () -> map.get(key));
            case "put" -> LongStream.range(0, KEYS).mapToObj(key -> () -> map.put(key, argument));
            case "tryLock" -> Stream.of(lock::tryLock);
            case "offer" -> Stream.of(() -> queue.offer(argument));
            case "peek" -> Stream.of(queue::peek);
            case "poll" -> Stream.of(queue::poll);
            default -> throw new IllegalArgumentException("unknown command " + command);
        };
    }

    /** So that calls that are refused wait out one timeout together. */
    private static String callAtOnce(List<Supplier<Object>> calls) {
        List<CompletableFuture<String>> results = calls.stream()
                .map(call -> CompletableFuture.supplyAsync(() -> resultOf(call), Thread::startVirtualThread))
                .toList();
        return results.stream().map(CompletableFuture::join).distinct().sorted().collect(Collectors.joining(" "));
    }

    private static String resultOf(Supplier<Object> call) {
        try {
            return String.valueOf(call.get());
        } catch (RankUnavailableException unavailable) {
            return REFUSED;
        }
    }
}
