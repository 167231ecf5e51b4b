package io.pgas.cli.internal.linktest;

import io.pgas.cli.internal.program.Resources;
import java.util.ArrayList;
import java.util.List;

/** The findings as one page that loads nothing else and needs no script. */
final class HtmlReport {
    private HtmlReport() {}

    static String of(Findings findings) {
        Markup page = new Markup()
                .add("<h1>Links between %d ranks</h1>", findings.size())
                .add("<p class='verdict %s'>%s</p>", findings.allAlive() ? "good" : "bad", findings.verdict());
        if (!findings.allAlive()) {
            page.add("<ul class='faults'>");
            findings.faults().forEach(fault -> page.add("<li>%s</li>", fault));
            page.add("</ul>");
        }
        page.add("<p class='note'>Measured %s.<br>", findings.plan().describe())
                .add("A link is one direction of a pair. Darker is slower, on a logarithmic scale, and red is dead.")
                .add("Point at a cell for its figure and route.</p>");

        List<Link.Live> live = findings.live();
        if (!live.isEmpty()) {
            page.add("<div class='columns'>");
            for (Measure measure : Measure.values()) {
                Scale scale = Scale.of(measure, live);
                page.add("<section><h2>%s <small>%s</small></h2>", measure.title, measure.meaning)
                        .include(HeatMap.of(findings, scale))
                        .include(Histogram.of(findings, scale))
                        .add("</section>");
            }
            page.add("</div>");
        }
        page.add("<div class='columns'>");
        table(page, "Summary", "by route", findings.summaryTable());
        table(page, "Slowest links", "retested one at a time", findings.slowestTable());
        table(page, "Hosts", "as they name themselves", hosts(findings));
        page.add("</div>");
        return Resources.text("/io/pgas/cli/internal/linktest/report.html")
                .replace("<!-- findings -->", page.toString());
    }

    private static List<List<String>> hosts(Findings findings) {
        List<List<String>> table = new ArrayList<>(List.of(List.of("Ranks", "Host")));
        int first = 0;
        for (int next = 1; next <= findings.size(); next++) {
            String host = findings.host(first);
            if (next == findings.size() || !findings.host(next).equals(host)) {
                String ranks = first == next - 1 ? Integer.toString(first) : first + " to " + (next - 1);
                table.add(List.of(ranks, host.isEmpty() ? "not heard from" : host));
                first = next;
            }
        }
        return table;
    }

    private static void table(Markup page, String title, String remark, List<List<String>> table) {
        if (table.size() == 1) {
            return;
        }
        page.add("<section><h2>%s <small>%s</small></h2><table><tr>", title, remark);
        table.getFirst().forEach(heading -> page.add("<th>%s</th>", heading));
        for (List<String> line : table.subList(1, table.size())) {
            page.add("</tr><tr>");
            line.forEach(cell -> page.add("<td>%s</td>", cell));
        }
        page.add("</tr></table></section>");
    }
}
