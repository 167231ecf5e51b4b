package io.pgas.testing;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.platform.commons.JUnitException;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs JUnit tests for stress/run. Each argument is CLASS, CLASS#METHOD or CLASS@TAG, and must lead to a test that runs. */
final class RunTests implements TestExecutionListener {
    private final String selector;
    private final PrintStream report;
    private int passed;
    private int failed;

    private RunTests(String selector, PrintStream report) {
        this.selector = selector;
        this.report = report;
    }

    public static void main(String[] selectors) {
        List<Boolean> verdicts = new ArrayList<>();
        for (String selector : selectors) {
            verdicts.add(run(selector, System.out));
        }
        System.exit(verdicts.isEmpty() || verdicts.contains(false) ? 1 : 0);
    }

    /** Tells whether something ran and nothing failed. */
    static boolean run(String selector, PrintStream report) {
        return new RunTests(selector, report).run();
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        report.println("skipped " + name(test) + ": " + reason);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        switch (result.getStatus()) {
            case SUCCESSFUL -> passed += test.isTest() ? 1 : 0;
            case ABORTED ->
                executionSkipped(
                        test, String.valueOf(result.getThrowable().orElseThrow().getMessage()));
            case FAILED -> fail(name(test), result.getThrowable().orElseThrow());
        }
    }

    private boolean run() {
        long start = System.nanoTime();
        try {
            LauncherFactory.create().execute(request().build(), this);
        } catch (JUnitException notFound) {
            fail(selector, notFound);
        }
        if (passed + failed == 0) {
            report.println("FAILED " + selector + ": no test ran");
        } else if (failed == 0) {
            double seconds = (System.nanoTime() - start) / 1e9;
            report.printf(Locale.ROOT, "ran %s: %d passed in %.1f s%n", selector, passed, seconds);
        }
        return passed > 0 && failed == 0;
    }

    private LauncherDiscoveryRequestBuilder request() {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        int tag = selector.indexOf('@');
        if (tag >= 0) {
            return request.selectors(DiscoverySelectors.selectClass(selector.substring(0, tag)))
                    .filters(TagFilter.includeTags(selector.substring(tag + 1)));
        }
        return request.selectors(
                selector.contains("#")
                        ? DiscoverySelectors.selectMethod(selector)
                        : DiscoverySelectors.selectClass(selector));
    }

    private void fail(String name, Throwable failure) {
        failed++;
        report.println("FAILED " + name);
        failure.printStackTrace(report);
    }

    private String name(TestIdentifier test) {
        return test.getSource().orElse(null) instanceof MethodSource method
                ? method.getClassName() + "#" + test.getLegacyReportingName()
                : selector + " " + test.getDisplayName();
    }
}
