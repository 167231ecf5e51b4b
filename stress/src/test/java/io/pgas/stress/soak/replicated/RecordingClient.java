package io.pgas.stress.soak.replicated;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.stress.soak.Commands;
import io.pgas.stress.soak.Watchdog;
import io.pgas.testing.Await;
import io.pgas.testing.history.Journal;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Verb;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * A client that makes random calls on several threads, each with a journal. Any failure but an unavailable rank ends the process.
 * Its arguments are the start of its journals' paths, the time when the run began, the start of its {@link Records}' paths, and its number.
 */
final class RecordingClient {
    static final Duration TIMEOUT = Duration.ofSeconds(4);

    private static final Duration WRITERS_PAUSE = Duration.ofMillis(20);
    private static final Duration READERS_PAUSE = Duration.ofMillis(50);

    /** So many that a result tells which write it came from. */
    private static final long VALUES = 1_000_000;

    private record Caller(Thread thread, AtomicLong answered) {}

    private final Pgas pgas;
    private final Handles handles;
    private final String journalPrefix;
    private final long origin;
    private final Watchdog watchdog = new Watchdog(TIMEOUT.multipliedBy(3));
    private final AtomicInteger journals = new AtomicInteger();
    private final List<Caller> callers = new ArrayList<>();
    private volatile boolean calling = true;
    private volatile boolean awaitsProgress;

    private RecordingClient(Pgas pgas, String journalPrefix, long origin) {
        this.pgas = pgas;
        this.handles = new Handles(pgas);
        this.journalPrefix = journalPrefix;
        this.origin = origin;
    }

    public static void main(String[] arguments) throws InterruptedException {
        Commands.haltOnAnyFailure();
        RecordingClient client = new RecordingClient(Pgas.join(), arguments[0], Long.parseLong(arguments[1]));
        client.startCallers();
        client.startUsers(arguments[2], Integer.parseInt(arguments[3]));
        Commands.serve(client::obey);
    }

    private String obey(String command) throws InterruptedException {
        return switch (command) {
            case Readiness.COMMAND -> Readiness.answer(pgas);
            case "progress" -> awaitProgress();
            case "stop" -> stop();
            case "inspect" -> inspect();
            default -> throw new IllegalArgumentException("unknown command " + command);
        };
    }

    /** Each entry has a thread that only reads, and so goes on with its mapped copy while the writers wait for a primary. */
    private void startCallers() {
        for (int entry = 0; entry < Subject.ENTRIES; entry++) {
            int place = entry;
            startCaller(READERS_PAUSE, () -> Call.of(Verb.GET, Subject.firstCurrent(origin) + place, 0));
        }
        int half = Subject.ENTRIES / 2;
        startCaller(WRITERS_PAUSE, () -> randomCall(0, half));
        startCaller(WRITERS_PAUSE, () -> randomCall(half, Subject.ENTRIES));
        startCaller(WRITERS_PAUSE, () -> randomCall(Subject.ENTRIES, Subject.ENTRIES + 1));
        startCaller(WRITERS_PAUSE, () -> randomCall(Subject.ENTRIES + 1, Subject.OBJECTS));
    }

    private void startUsers(String records, int client) {
        for (int lock = 0; lock < LockUser.LOCKS; lock++) {
            LockUser user = new LockUser(pgas, lock, records, watchdog);
            startUser(WRITERS_PAUSE, () -> user.holdOnce(() -> awaitsProgress || !calling));
        }
        startUser(WRITERS_PAUSE, new ExpiryUser(pgas, client, records, watchdog)::callOnce);
        startUser(READERS_PAUSE, new TopicUser(pgas, client, records, watchdog)::publishOnce);
    }

    /** Repeats a use, which tells whether the service answered. */
    private void startUser(Duration pause, BooleanSupplier use) {
        AtomicLong answered = new AtomicLong();
        Thread thread = Thread.ofVirtual().start(() -> {
            while (calling) {
                answered.addAndGet(use.getAsBoolean() ? 1 : 0);
                LockSupport.parkNanos(pause.toNanos());
            }
        });
        callers.add(new Caller(thread, answered));
    }

    /** Picks a call on one of the present generation's objects, from a range of places in it. */
    private Call randomCall(int from, int to) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        int object = Subject.firstCurrent(origin) + random.nextInt(from, to);
        List<Verb> verbs = Subject.of(object).verbs();
        return Call.of(verbs.get(random.nextInt(verbs.size())), object, random.nextLong(1, VALUES));
    }

    private void startCaller(Duration pause, Supplier<Call> calls) {
        AtomicLong answered = new AtomicLong();
        Thread thread = Thread.ofVirtual().start(() -> {
            while (calling) {
                try (Journal journal = newJournal()) {
                    while (calling && journal.completed() < Journal.CAPACITY) {
                        answered.addAndGet(attempt(journal, calls.get()) ? 1 : 0);
                        LockSupport.parkNanos(pause.toNanos());
                    }
                }
            }
        });
        callers.add(new Caller(thread, answered));
    }

    private boolean attempt(Journal journal, Call call) {
        try {
            ToLongFunction<Call> structure = handles.of(call.key());
            journal.record(call, _ -> watchdog.time(() -> structure.applyAsLong(call)));
            return true;
        } catch (RankUnavailableException unavailable) {
            return false;
        }
    }

    /** Returns once every thread has had a further call answered. */
    private String awaitProgress() {
        awaitsProgress = true;
        List<Long> before =
                callers.stream().map(caller -> caller.answered.get()).toList();
        for (int index = 0; index < callers.size(); index++) {
            Caller caller = callers.get(index);
            long count = before.get(index);
            Await.until(() -> caller.answered.get() > count, () -> "every thread's calls are answered");
        }
        awaitsProgress = false;
        return "";
    }

    private String stop() throws InterruptedException {
        calling = false;
        for (Caller caller : callers) {
            caller.thread.join();
        }
        return Long.toString(watchdog.longestMillis());
    }

    /** Reads every object that the run has had. The service is ready, so no call may fail. */
    private String inspect() {
        int objects = Subject.firstCurrent(origin) + Subject.OBJECTS;
        try (Journal journal = newJournal()) {
            for (int object = 0; object < objects; object++) {
                journal.record(Call.of(Subject.of(object).inspection(), object, 0), handles.of(object));
            }
        }
        return "";
    }

    private Journal newJournal() {
        return new Journal(Path.of(journalPrefix + "-" + journals.getAndIncrement()));
    }
}
