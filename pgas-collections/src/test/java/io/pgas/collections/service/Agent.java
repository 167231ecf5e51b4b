package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.onceBack;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;

/** A member of a service that answers each line of its input with "ok" and a result, or with "failed" and the reason. */
final class Agent {
    private final Pgas pgas;
    private final Map<String, GlobalMap<Long, Long>> maps = new HashMap<>();

    private Agent(Pgas pgas) {
        this.pgas = pgas;
    }

    public static void main(String[] arguments) {
        try (Pgas pgas = Pgas.join()) {
            Agent agent = new Agent(pgas);
            IO.println("joined");
            for (String line = IO.readln(); line != null; line = IO.readln()) {
                try {
                    IO.println("answer ok " + agent.obey(line.split(" ")));
                } catch (PgasException failure) {
                    IO.println("answer failed " + failure);
                }
            }
        }
    }

    /** Returns a command's result, and fails if the agent did. */
    static String tell(Child agent, String command) {
        String answer = ask(agent, command);
        assertTrue(answer.startsWith("ok "), answer);
        return answer.substring("ok ".length());
    }

    static String ask(Child agent, String command) {
        agent.send(command);
        return agent.awaitLine("answer");
    }

    /** Repeats a command until its answer contains {@code text}, and returns that answer. */
    static String askUntil(Child agent, String command, String text) {
        AtomicReference<String> answer = new AtomicReference<>();
        Await.until(
                () -> answer.updateAndGet(_ -> ask(agent, command)).contains(text),
                () -> "'" + command + "' gives '" + text + "', not " + answer);
        return answer.get();
    }

    private Object obey(String[] words) {
        return switch (words[0]) {
            case "fill" -> onceBack(() -> fill(map(words[1]), Long.parseLong(words[2])));
            case "count" -> count(map(words[1]), Integer.parseInt(words[2]));
            case "attach" -> pgas.attach(Long.parseLong(words[1])).pointer().bits();
            case "add" ->
                pgas.memory().getAndAddLong(new GlobalPtr(Long.parseLong(words[1])), Long.parseLong(words[2]));
            case "reach" -> pgas.routeKind(Integer.parseInt(words[1]));
            default -> throw new IllegalArgumentException("unknown command " + words[0]);
        };
    }

    private GlobalMap<Long, Long> map(String name) {
        return maps.computeIfAbsent(name, _ -> GlobalMap.open(pgas, name, Codec.LONG, Codec.LONG));
    }

    /** Maps the first numbers to their squares. */
    private static long fill(GlobalMap<Long, Long> map, long entries) {
        LongStream.range(0, entries).forEach(key -> map.set(key, key * key));
        return entries;
    }

    /** Returns how many of the first thousand keys that belong to a rank have their squares, and how many there are. */
    private static String count(GlobalMap<Long, Long> map, int rank) {
        long[] keys =
                LongStream.range(0, 1000).filter(key -> map.rankOf(key) == rank).toArray();
        long found = LongStream.of(keys)
                .filter(key -> Long.valueOf(key * key).equals(map.get(key)))
                .count();
        return found == keys.length ? "all" : found == 0 ? "none" : found + " of " + keys.length;
    }
}
