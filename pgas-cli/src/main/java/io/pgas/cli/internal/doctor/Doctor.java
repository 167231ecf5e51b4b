package io.pgas.cli.internal.doctor;

import io.pgas.PgasException;
import io.pgas.cli.internal.doctor.Finding.Severity;
import io.pgas.internal.config.Setting;
import io.pgas.internal.config.Settings;
import io.pgas.internal.config.SettingsParser;
import io.pgas.internal.secure.SecretFile;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Checks what ranks need of a machine, with the settings that they would have. */
public final class Doctor {
    private final PrintStream out;
    private final List<Finding> findings = new ArrayList<>();

    private Doctor(PrintStream out) {
        this.out = out;
    }

    /** Prints each finding as it is made, since a name look-up may be slow, and returns whether ranks could run. */
    public static boolean examine(PrintStream out) {
        return new Doctor(out).examine();
    }

    private boolean examine() {
        report(JavaChecks.all());
        Settings settings = checkSettings();
        report(DirectoryChecks.all(settings));
        report(NetworkChecks.all(settings));
        long failures = count(Severity.FAIL);
        out.printf("%nFailures: %d. Warnings: %d.%n", failures, count(Severity.WARN));
        return failures == 0;
    }

    /** Returns the settings in the environment or, if they are wrong, the defaults. */
    private Settings checkSettings() {
        try {
            Map<Setting, String> values = Setting.fromEnvironment(System.getenv());
            // Network settings count only with peers, and the launcher has yet to say how many.
            if (!values.containsKey(Setting.RANK)) {
                values.putIfAbsent(Setting.SIZE, "1024");
                values.put(Setting.RANK, "0");
            }
            Settings settings = SettingsParser.parse(values);
            Optional.ofNullable(settings.secretFile()).ifPresent(SecretFile::read);
            report(List.of(Finding.ok("settings", "valid, taken as those of rank " + settings.rank())));
            return settings;
        } catch (PgasException wrong) {
            report(List.of(Finding.fail(
                    "settings", String.valueOf(wrong.getMessage()), "correct it; the other checks use the defaults")));
            return SettingsParser.parse(Map.of());
        }
    }

    private void report(List<Finding> batch) {
        for (Finding finding : batch) {
            findings.add(finding);
            String label = finding.severity().name();
            out.printf(
                    "%-5s %-15s %s%n",
                    finding.severity() == Severity.OK ? label.toLowerCase(Locale.ROOT) : label,
                    finding.subject(),
                    finding.observation());
            if (!finding.remedy().isEmpty()) {
                out.printf("%21s remedy: %s%n", "", finding.remedy());
            }
        }
    }

    private long count(Severity severity) {
        return findings.stream()
                .filter(finding -> finding.severity() == severity)
                .count();
    }
}
