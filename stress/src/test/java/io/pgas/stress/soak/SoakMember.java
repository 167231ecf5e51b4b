package io.pgas.stress.soak;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.WorkQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A holder or a client of the soak. A client writes registers all over a map, submits jobs and works on them, and prints what
 * has been acknowledged, which outlives it. Any failure but an unavailable rank ends the process.
 */
final class SoakMember {
    static final Duration TIMEOUT = Duration.ofSeconds(2);

    /** A call may wait for its rank to be found, then for a connection, then for the reply. */
    static final Duration DEADLINE = TIMEOUT.multipliedBy(3);

    private static final int WRITERS = 4;
    private static final int WORKERS = 2;
    private static final int KEYS_EACH = 3;
    private static final long PAUSE_NANOS = 20_000_000;

    private final Pgas pgas;
    private final String name;
    private final Watchdog watchdog = new Watchdog(DEADLINE);

    /** A call on the work queue may try every rank. */
    private final Watchdog jobWatchdog = new Watchdog(DEADLINE.multipliedBy(Soak.HOLDERS));

    private final LongAdder refused = new LongAdder();
    private final List<Thread> producers = new ArrayList<>();
    private final List<Thread> workers = new ArrayList<>();
    private volatile boolean producing = true;
    private volatile boolean working = true;

    private SoakMember(Pgas pgas, String name) {
        this.pgas = pgas;
        this.name = name;
    }

    public static void main(String[] arguments) throws InterruptedException {
        Commands.haltOnAnyFailure();
        Pgas pgas = Pgas.join();
        SoakMember member = new SoakMember(pgas, arguments[0]);
        if (pgas.rank() < 0) {
            member.startWork();
        } else {
            Commands.closeAtExit(pgas);
        }
        Commands.serve(member::obey);
    }

    private String obey(String command) throws InterruptedException {
        return switch (command) {
            case "usage" -> Usage.ofThisProcess(pgas).encode();
            case "stop" -> stopProducing();
            case "unfinished" -> untilAnswered(() -> Long.toString(openJobs().size()));
            case "rest" -> stopWorking();
            case "registers" ->
                untilAnswered(() -> openRegisters().entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .collect(Collectors.joining(" ")));
            default -> throw new IllegalArgumentException("unknown command " + command);
        };
    }

    private void startWork() {
        for (int writer = 0; writer < WRITERS; writer++) {
            String prefix = name + "/" + writer + "/";
            producers.add(Thread.ofVirtual().start(() -> writeRegisters(prefix)));
        }
        producers.add(Thread.ofVirtual().start(this::submitJobs));
        for (int worker = 0; worker < WORKERS; worker++) {
            workers.add(Thread.ofVirtual().start(this::workOnJobs));
        }
    }

    private String stopProducing() throws InterruptedException {
        producing = false;
        for (Thread producer : producers) {
            producer.join();
        }
        return watchdog.longestMillis() + " " + refused;
    }

    private String stopWorking() throws InterruptedException {
        working = false;
        for (Thread worker : workers) {
            worker.join();
        }
        return Long.toString(jobWatchdog.longestMillis());
    }

    private WorkQueue<String> openJobs() {
        return WorkQueue.open(pgas, "jobs", Codec.STRING);
    }

    private void submitJobs() {
        JobWork jobs = new JobWork(untilAnswered(this::openJobs), jobWatchdog);
        for (long turn = 0; producing; turn++) {
            String job = name + "/" + turn;
            attempt(() -> jobs.submit(job));
        }
    }

    private void workOnJobs() {
        JobWork jobs = new JobWork(untilAnswered(this::openJobs), jobWatchdog);
        while (working) {
            attempt(jobs::work);
        }
    }

    private GlobalMap<String, Long> openRegisters() {
        return GlobalMap.open(pgas, "registers", Codec.STRING, Codec.LONG);
    }

    private void writeRegisters(String prefix) {
        GlobalMap<String, Long> map = untilAnswered(this::openRegisters);
        Map<String, Register> registers = new HashMap<>();
        for (long turn = 0; producing; turn++) {
            String key = prefix + turn % KEYS_EACH;
            Register register = registers.computeIfAbsent(
                    key, _ -> new Register(value -> Objects.requireNonNullElse(map.put(key, value), 0L)));
            attempt(() -> IO.println("wrote " + key + " " + watchdog.time(register::write)));
        }
    }

    private void attempt(Runnable step) {
        try {
            step.run();
        } catch (RankUnavailableException unavailable) {
            refused.increment();
        }
        LockSupport.parkNanos(PAUSE_NANOS);
    }

    /** For what takes many calls, each with a deadline of its own. */
    private <T> T untilAnswered(Supplier<T> calls) {
        List<T> answer = new ArrayList<>();
        while (answer.isEmpty()) {
            attempt(() -> answer.add(calls.get()));
        }
        return answer.getFirst();
    }
}
