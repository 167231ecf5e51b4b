package io.pgas.benchmarks.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * All that a run has measured.
 *
 * @param conditions a sentence on the machine and the rounds
 */
public record Report(String conditions, List<RowResult> rows, List<Footprint> footprints) {
    /** Writes the rows to {@code results.md}, {@code .json} and {@code .svg}, and the footprints to {@code scale.*}. */
    public void write(Path directory) throws IOException {
        Files.createDirectories(directory);
        if (!rows.isEmpty()) {
            Files.writeString(
                    directory.resolve("results.md"),
                    String.join("\n", conditions + "\n", Tables.targets(rows), Tables.figures(rows)));
            Files.writeString(directory.resolve("results.json"), JsonReport.ofRows(conditions, rows));
            Files.writeString(directory.resolve("results.svg"), Chart.of(rows));
        }
        if (!footprints.isEmpty()) {
            Files.writeString(directory.resolve("scale.md"), Tables.footprints(footprints));
            Files.writeString(directory.resolve("scale.json"), JsonReport.ofFootprints(footprints));
        }
    }
}
