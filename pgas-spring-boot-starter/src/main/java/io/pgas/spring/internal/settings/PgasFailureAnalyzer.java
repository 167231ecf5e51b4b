package io.pgas.spring.internal.settings;

import io.pgas.PgasException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows why a start failed in place of a stack trace. The message has the remedy already. */
final class PgasFailureAnalyzer extends AbstractFailureAnalyzer<PgasException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, PgasException cause) {
        String message = String.valueOf(cause.getMessage());
        String action = message.contains("--add-opens")
                ? "Give java that option, or give the application's jar the manifest entry"
                        + " Add-Opens: java.base/jdk.internal.misc"
                : null;
        return new FailureAnalysis(message, action, cause);
    }
}
