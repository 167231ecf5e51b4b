package io.pgas.stress.jcstress;

import io.pgas.stress.jcstress.Plan.Fork;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jcstress.TestExecutor;
import org.openjdk.jcstress.Verbosity;
import org.openjdk.jcstress.infra.TestInfo;
import org.openjdk.jcstress.infra.collectors.TestResult;
import org.openjdk.jcstress.infra.runners.TestConfig;
import org.openjdk.jcstress.infra.runners.TestList;
import org.openjdk.jcstress.os.AffinityMode;
import org.openjdk.jcstress.os.OSSupport;
import org.openjdk.jcstress.os.Scheduler;
import org.openjdk.jcstress.os.SchedulingClass;
import org.openjdk.jcstress.os.topology.PresetRegularTopology;
import org.openjdk.jcstress.os.topology.TopologyParseException;
import org.openjdk.jcstress.vm.CompileMode;
import org.openjdk.jcstress.vm.VMSupport;

/**
 * Runs the {@link Plan} for stress/run: {@code quick|full [SLICE]}. It hands jcstress the forks itself, because jcstress's own
 * command exits with success when tests were left out, and cannot expect a control to fail.
 */
public final class RunJcstress {
    private static final int QUICK_MILLIS = 300;
    private static final int FULL_MILLIS = 800;

    private final int cpus = Runtime.getRuntime().availableProcessors();
    private final IdentityHashMap<TestConfig, Fork> outstanding = new IdentityHashMap<>();
    private final Scheduler scheduler;
    private final int millis;
    private boolean failed;

    private RunJcstress(int millis) throws TopologyParseException {
        this.scheduler = new Scheduler(new PresetRegularTopology(1, cpus, 1), cpus);
        this.millis = millis;
    }

    /** Exits with status 0 only if every fork of the plan that this machine can run did, with the result expected of it. */
    public static void main(String[] arguments) throws IOException, TopologyParseException {
        boolean full = arguments[0].equals("full");
        String slice = arguments.length > 1 ? arguments[1] : "";
        RunJcstress run = new RunJcstress(Integer.getInteger("pgas.test.millis", full ? FULL_MILLIS : QUICK_MILLIS));
        run.run(Plan.forks(full).stream().filter(fork -> isIn(slice, fork)).toList());
        System.exit(run.failed ? 1 : 0);
    }

    private static boolean isIn(String slice, Fork fork) {
        if (slice.startsWith("/")) {
            return fork.name().contains(slice);
        }
        return slice.isEmpty() || fork.name().startsWith(slice.contains("/") ? slice : slice + "/");
    }

    private void run(List<Fork> forks) throws IOException {
        Set<String> planned = Plan.tests().stream().map(Class::getCanonicalName).collect(Collectors.toSet());
        if (!planned.equals(Set.copyOf(TestList.tests()))) {
            fail("the plan has " + new TreeSet<>(planned) + ", but jcstress found " + new TreeSet<>(TestList.tests()));
            return;
        }
        if (forks.isEmpty()) {
            fail("the slice matches nothing; the routes are "
                    + Stream.of(Routes.values()).map(Routes::label).toList());
            return;
        }
        probeQuietly();
        List<TestConfig> configs = new ArrayList<>();
        for (Fork fork : forks) {
            TestInfo info = TestList.getInfo(fork.test().getCanonicalName());
            if (info.threads() > cpus) {
                IO.println("skipped " + fork.name() + ": it has " + info.threads() + " actors, for " + cpus + " CPUs");
            } else {
                configs.add(configure(fork, info));
                outstanding.put(configs.getLast(), fork);
            }
        }
        new TestExecutor(new Verbosity(0), this::judge, scheduler).runAll(configs.reversed());
        outstanding.values().forEach(fork -> fail(fork.name() + ": it did not run"));
    }

    /** jcstress tries out JVM options, and prints the refusal of long-gone ones as if something had gone wrong. */
    private void probeQuietly() {
        PrintStream out = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        try {
            OSSupport.init();
            VMSupport.initFlags(new Effort(millis, false));
        } finally {
            System.setOut(out);
        }
    }

    private TestConfig configure(Fork fork, TestInfo info) {
        List<String> options =
                new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        options.add("-XX:+UseSerialGC");
        options.add("-D" + Routes.PROPERTY + "=" + fork.routes());
        // Pinned actors would pin the progress threads that they start.
        SchedulingClass unpinned = scheduler
                .scheduleClasses(info.threads(), cpus, AffinityMode.NONE)
                .getFirst();
        // A sample over Aeron takes far longer, and a control that misses its fault fails the run.
        boolean longer = fork.routes().usesAeron() || fork.isControl();
        Effort effort = new Effort(longer ? 2 * millis : millis, fork.isSlow());
        return new TestConfig(effort, info, 0, options, CompileMode.UNIFIED, unpinned);
    }

    private void judge(TestResult result) {
        Verdict verdict = new Verdict(Objects.requireNonNull(outstanding.remove(result.getConfig())), result);
        IO.println(verdict.report());
        failed |= !verdict.passes();
    }

    private void fail(String reason) {
        IO.println("FAILED " + reason);
        failed = true;
    }
}
