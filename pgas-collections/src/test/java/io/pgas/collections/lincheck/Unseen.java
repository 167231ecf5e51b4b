package io.pgas.collections.lincheck;

import static org.jetbrains.lincheck.util.AnalysisSectionsKt.enterIgnoredSection;
import static org.jetbrains.lincheck.util.AnalysisSectionsKt.leaveIgnoredSection;

import io.pgas.testing.model.Call;

/** Runs a trial's calls with Lincheck's analysis off, even in the JDK's classes, and turns it on only to report each step. */
final class Unseen {
    private final Trial trial;

    Unseen(Trial trial, Runnable step) {
        this.trial = trial;
        Runnable seen = () -> {
            leaveIgnoredSection();
            try {
                step.run();
            } finally {
                enterIgnoredSection();
            }
        };
        trial.processes.forEach(process -> process.beforeEachStep(seen));
    }

    long call(int lane, Call call) {
        // Not through Lincheck's own wrapper: it takes an exception with its frames on the stack for a bug in itself.
        enterIgnoredSection();
        try {
            return trial.call(lane, call);
        } finally {
            leaveIgnoredSection();
        }
    }

    long end() {
        trial.processes.forEach(process -> process.beforeEachStep(() -> {}));
        return trial.end();
    }
}
