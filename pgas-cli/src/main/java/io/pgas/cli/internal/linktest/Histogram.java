package io.pgas.cli.internal.linktest;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** How many links have each speed, stacked by route, as SVG on the heat map's scale. */
final class Histogram {
    private static final int BINS = 40;
    private static final double LEFT = 44;
    private static final double WIDTH = 520;
    private static final double TOP = 28;
    private static final double HEIGHT = 120;
    private static final double BASE = TOP + HEIGHT;

    /** A single slow link among thousands is what the reader is looking for. */
    private static final double LEAST_HEIGHT = 2;

    private Histogram() {}

    static Markup of(Findings findings, Scale scale) {
        int tallest = Arrays.stream(count(findings.live(), scale)).max().orElseThrow();
        Markup svg = new Markup()
                .add("<svg viewBox='0 0 580 176' role='img' aria-label='Histogram of %s'>", scale.measure().title)
                .add("<text class='axis start' x='%.0f' y='14'>number of links</text>", LEFT);
        for (int count : new int[] {0, tallest}) {
            double level = BASE - HEIGHT * count / tallest;
            svg.add("<path class='rule' d='M%.0f %.0fh%.0f'/>", LEFT, level, WIDTH);
            svg.add("<text class='end' x='%.0f' y='%.0f'>%d</text>", LEFT - 6, level + 4, count);
        }
        for (int tick = 0; tick <= 4; tick++) {
            double left = LEFT + WIDTH * tick / 4;
            svg.add("<path class='rule' d='M%.0f %.0fv5'/>", left, BASE);
            svg.add(
                    "<text class='%s' x='%.0f' y='%.0f'>%s</text>",
                    tick == 0 ? "start" : tick == 4 ? "end" : "", left, BASE + 19, scale.label(tick / 4.0));
        }

        double[] stacked = new double[BINS];
        double keyLeft = LEFT + WIDTH;
        for (Map.Entry<String, List<Link.Live>> route : findings.liveByRoute().entrySet()) {
            keyLeft -= 74;
            svg.add("<rect class='%s' x='%.0f' y='4' width='11' height='11'/>", route.getKey(), keyLeft);
            svg.add("<text class='start' x='%.0f' y='14'>%s</text>", keyLeft + 16, route.getKey());
            int[] counts = count(route.getValue(), scale);
            for (int bin = 0; bin < BINS; bin++) {
                if (counts[bin] > 0) {
                    double height = Math.max(LEAST_HEIGHT, HEIGHT * counts[bin] / tallest);
                    stacked[bin] += height;
                    svg.add(
                            "<rect class='%s' x='%.1f' y='%.1f' width='%.1f' height='%.1f'>",
                            route.getKey(), LEFT + bin * WIDTH / BINS, BASE - stacked[bin], WIDTH / BINS - 1, height);
                    svg.add(
                            "<title>%s to %s: %d</title></rect>",
                            scale.label((double) bin / BINS), scale.label((bin + 1.0) / BINS), counts[bin]);
                }
            }
        }
        return svg.add("</svg>");
    }

    private static int[] count(List<Link.Live> links, Scale scale) {
        int[] counts = new int[BINS];
        links.forEach(link -> counts[Math.min(BINS - 1, (int) (scale.position(link) * BINS))]++);
        return counts;
    }
}
