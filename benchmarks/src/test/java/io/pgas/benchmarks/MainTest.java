package io.pgas.benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.benchmarks.contest.AskedWork;
import io.pgas.benchmarks.contest.Row;
import io.pgas.benchmarks.contest.Row.Entrant;
import io.pgas.benchmarks.report.Target;
import io.pgas.benchmarks.workers.Worker;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openjdk.jmh.annotations.Benchmark;

class MainTest {
    @Test
    void everyTargetNamesLinesOfItsRow() {
        for (Row row : Main.rows(List.of())) {
            List<String> labels = row.entrants().stream().map(Entrant::label).toList();
            assertEquals(labels.size(), Set.copyOf(labels).size(), row.name());
            for (Target target : row.targets()) {
                assertTrue(labels.contains(target.subject()) && labels.containsAll(target.rivals()), row.name());
                assertEquals(target.rivalName().isEmpty(), target.rivals().isEmpty(), row.name());
                assertFalse(target.rivals().contains(target.subject()), row.name());
            }
        }
    }

    @Test
    void everyJavaEntrantNamesABenchmark() throws ClassNotFoundException {
        for (Row row : Main.rows(List.of())) {
            for (Entrant entrant : row.entrants()) {
                if (entrant.work() instanceof AskedWork work && !entrant.label().contains("MPI")) {
                    String[] parts = work.name().split("\\.", -1);
                    Class<?> type = Class.forName(Worker.class.getPackageName() + "." + parts[0]);
                    assertTrue(
                            Stream.of(type.getMethods())
                                    .filter(method -> method.isAnnotationPresent(Benchmark.class))
                                    .anyMatch(method -> method.getName().equals(parts[1])),
                            work.name());
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "fetchadd, there is no row named fetchadd; choose from fetch-add",
        "--only=mpi, there is no contestant named mpi; choose from aeron",
        "--rounds=0, must be at least 1",
        "--warm=-1, cannot be negative"
    })
    void aMistakeIsExplainedBeforeAnythingStarts(String argument, String message) {
        StringWriter errors = new StringWriter();
        assertEquals(2, Main.command().setErr(new PrintWriter(errors)).execute(argument));
        assertTrue(errors.toString().contains(message), errors::toString);
    }
}
