package io.pgas.cli.internal.linktest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.RouteKind;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportTest {
    private static final Plan PLAN = new Plan(false, 1, 10, 1024, 1);
    private static final Link LAGGING =
            new Link.Live(0, 1, RouteKind.AERON, new Speed(999_600, 2e9f), new Speed(12_500, 2e9f));
    private static final Link NARROW = new Link.Live(1, 0, RouteKind.MAPPED, new Speed(20, 1e6f), null);
    private static final Row FIRST =
            new Row("<script>\"a\\", List.of(new Link.Dead(0, 0), LAGGING, new Link.Dead(0, 2)));
    private static final Row SECOND = new Row("b", List.of(NARROW, new Link.Dead(1, 1), new Link.Dead(1, 2)));
    private static final Findings FINDINGS = new Findings(PLAN, 3, Map.of(0, FIRST, 1, SECOND));

    @Test
    void aRowSurvivesItsJourney() {
        assertEquals(FIRST, Row.decode(0, 3, FIRST.encode()));
        assertEquals(SECOND, Row.decode(1, 3, SECOND.encode()));
    }

    @Test
    void theSlowestAreThoseOfEitherMeasure() {
        assertEquals(List.of(LAGGING, NARROW), FINDINGS.slowest());
    }

    @Test
    void theTextShowsMatricesRetestsAndFaults() {
        String text = TextReport.of(FINDINGS).replaceAll(" +", " ");

        assertTrue(text.contains("\n 0 . 1 ms dead\n 1 20 ns . dead\n 2 dead dead .\n"), text);
        assertTrue(text.contains("\n 0 . aeron dead\n"), text);
        assertTrue(text.contains("aeron 1 ms 12.5 us 2 GB/s 2 GB/s\n"), text);
        assertTrue(text.endsWith("rank 2 is down or cut off\n4 of 6 links are dead\n"), text);
    }

    @Test
    void aHostsNameStaysText() {
        String html = HtmlReport.of(FINDINGS);
        assertTrue(html.contains("&lt;script&gt;&quot;a") && !html.contains("<script"));
        assertTrue(JsonReport.of(FINDINGS).contains("[\"<script>\\u0022a\\u005c\", \"b\", null]"));
    }

    @Test
    void aReportWithNoLiveLinkIsStillAReport() {
        Row alone = new Row("a", List.of(new Link.Dead(0, 0), new Link.Dead(0, 1), new Link.Dead(0, 2)));
        Findings findings = new Findings(PLAN, 3, Map.of(0, alone));

        assertEquals(new Link.Unknown(1, 2), findings.link(1, 2));
        assertTrue(HtmlReport.of(findings).contains("4 of 6 links are dead"));
        assertFalse(HtmlReport.of(findings).contains("NaN"));
    }
}
