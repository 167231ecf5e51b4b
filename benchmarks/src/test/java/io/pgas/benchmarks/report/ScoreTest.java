package io.pgas.benchmarks.report;

import static io.pgas.benchmarks.report.Scores.score;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.benchmarks.report.Score.Cause;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScoreTest {
    @Test
    void theMedianIgnoresOrderAndAnOutlier() {
        assertEquals(12, score("pgas", 900, 10, 12, 13, 11).median());
    }

    @Test
    void theMedianOfAnEvenNumberOfRoundsLiesBetweenTheMiddleTwo() {
        assertEquals(25, score("pgas", 40, 10, 30, 20).median());
    }

    @Test
    void theSpreadIsTheRangeOverTheMedian() {
        assertEquals(0.75, score("pgas", 20, 30, 15).spread());
        assertEquals(0, score("pgas", 20).spread());
    }

    @Test
    void p99AndAllocationAreMediansOfTheirOwn() {
        Score score =
                Score.of("pgas", "pgas", List.of(new Sample(1, 70, 16), new Sample(2, 90, 0), new Sample(3, 50, 24)));
        assertEquals(70, score.p99());
        assertEquals(16, score.allocated());
    }

    @Test
    void anAbsentContestantHasNoStatistics() {
        Score absent = Score.absent("redis", "Redis", Cause.FAILED, "gone");
        assertEquals(Double.NaN, absent.median());
        assertEquals(Double.NaN, absent.spread());
    }

    @ParameterizedTest
    @CsvSource({
        "TIME, 2.437, 2.44 ns",
        "TIME, 999.4, 999 ns",
        "TIME, 999.6, 1 µs",
        "TIME, 23040000, 23 ms",
        "TIME, 1.26e9, 1.26 s",
        "RATE, 128000, 2 M/s",
        "BANDWIDTH, 35425, 29600 MB/s",
        "CORE_SHARE, 0.9, 0.9%",
        "TIME, NaN, ''"
    })
    void aCostIsShownInItsUnitWithThreeDigits(Unit unit, double cost, String text) {
        assertEquals(text, unit.format(cost));
    }
}
