package io.pgas.benchmarks.report;

import static io.pgas.benchmarks.report.Scores.score;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.pgas.benchmarks.report.Score.Cause;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

class ReportTest {
    private static final RowResult ROW = new RowResult(
            "get",
            "get <&>",
            Unit.TIME,
            List.of(
                    Score.of("pgas", "pgas", List.of(new Sample(100, 250, 0.001), new Sample(300, 350, 0.003))),
                    score("Slow", 2000),
                    score("Quick", 100),
                    score("Other, best", 400),
                    score("Other, worst", 800),
                    Score.absent("broken", "Broken", Cause.FAILED, "it said\n`no`"),
                    Score.absent("skipped", "Skipped", Cause.NOT_CHOSEN, "")),
            List.of(
                    Target.speed("pgas", 4, "Slow"),
                    Target.time("pgas", 1.5, "Quick"),
                    Target.speed("pgas", 1, "Broken")),
            3);

    @TempDir
    Path directory;

    @BeforeEach
    void write() throws IOException {
        new Report("Two cores.", List.of(ROW), List.of()).write(directory);
    }

    @Test
    void markdownGivesTheVerdictsTheFiguresAndWhyOneIsLacking() throws IOException {
        assertEquals("""
                Two cores.

                | Row   | Target                                 | Reached | Verdict          |
                | ----- | -------------------------------------- | ------- | ---------------- |
                | `get` | pgas: at least 4 × the speed of Slow   | 10 ×    | held             |
                | `get` | pgas: at most 1.5 × the time of Quick  | 2 ×     | **missed**       |
                | `get` | pgas: at least 1 × the speed of Broken |         | not all measured |

                | Work    | Contestant   | Median | p99    | Spread | Allocated | Time ÷ ours |
                | ------- | ------------ | ------ | ------ | ------ | --------- | ----------- |
                | get <&> | pgas         | 200 ns | 300 ns | 100%   | 0 B       | 1           |
                |         | Slow         | 2 µs   |        | 0%     |           | 10          |
                |         | Quick        | 100 ns |        | 0%     |           | 0.5         |
                |         | Other, best  | 400 ns |        | 0%     |           | 2           |
                |         | Other, worst | 800 ns |        | 0%     |           | 4           |
                |         | Broken       | failed |        |        |           |             |

                - get, Broken: `it said 'no'`
                """, Files.readString(directory.resolve("results.md")));
    }

    @Test
    void jsonKeepsEveryRoundAndLeavesOutWhatWasNotMeasured() throws IOException {
        String text = Files.readString(directory.resolve("results.json"));
        JsonObject row = element(JsonParser.parseString(text).getAsJsonObject(), "rows", 0);
        assertEquals(200, element(row, "scores", 0).get("median").getAsDouble());
        assertEquals(
                350, element(element(row, "scores", 0), "rounds", 1).get("p99").getAsDouble());
        assertEquals("failed", element(row, "scores", 5).get("absent").getAsString());
        assertEquals("missed", element(row, "targets", 1).get("outcome").getAsString());
        assertEquals("Quick", element(row, "targets", 1).get("against").getAsString());
        assertFalse(text.contains("NaN"), text);
    }

    @Test
    void theChartHasABarForEachTargetAndForEveryOtherProductsBest() throws Exception {
        List<String> texts =
                elements("text").stream().map(Element::getTextContent).toList();
        assertEquals(
                List.of("get <&>", "Slow", "10×", "Quick", "missed 0.5×", "Other, best", "2×"),
                texts.subList(texts.indexOf("get <&>"), texts.size()));
    }

    @Test
    void aWinAndALossLieOnEitherSideOfTheChartsAxis() throws Exception {
        List<Element> bars = elements("rect").stream()
                .filter(box -> number(box, "height") == 12 && number(box, "width") != 12)
                .toList();
        int axis = number(bars.get(0), "x");
        assertEquals(axis, number(bars.get(1), "x") + number(bars.get(1), "width") - 1);
        assertTrue(number(bars.get(0), "width") > 3 * number(bars.get(1), "width"));
    }

    @Test
    void footprintsGoToFilesOfTheirOwn() throws IOException {
        String before = Files.readString(directory.resolve("results.md"));
        new Report("", List.of(), List.of(new Footprint("Aeron", 128, "every rank", 51_200, 1536, 254, 130)))
                .write(directory);
        assertEquals(before, Files.readString(directory.resolve("results.md")));
        assertEquals(
                "| Aeron | 128 | every rank | 50 MiB | 1.5 MiB | 254 | 130 |",
                Files.readAllLines(directory.resolve("scale.md")).getLast().replaceAll(" +", " "));
        assertTrue(Files.readString(directory.resolve("scale.json")).contains("\"sharedKib\": 51200"));
    }

    private static JsonObject element(JsonObject parent, String array, int index) {
        return parent.getAsJsonArray(array).get(index).getAsJsonObject();
    }

    private List<Element> elements(String tag) throws Exception {
        Document chart = DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(directory.resolve("results.svg").toFile());
        NodeList nodes = chart.getElementsByTagName(tag);
        return IntStream.range(0, nodes.getLength())
                .mapToObj(index -> (Element) nodes.item(index))
                .toList();
    }

    private static int number(Element element, String attribute) {
        return Integer.parseInt(element.getAttribute(attribute));
    }
}
