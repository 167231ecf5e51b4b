package io.pgas.cli.internal.linktest;

import java.util.List;

/** A square of links as SVG, a row for each sender. Darker is slower. */
final class HeatMap {
    private static final double MARGIN = 44;
    private static final double SIDE = 520;

    /** Up to this many ranks, a cell has room for its figure. */
    private static final int LABELLED = 12;

    /** Beyond this many, a cell is too small to point at. */
    private static final int POINTABLE = 128;

    private static final List<Integer> RAMP = List.of(0xf4f9d9, 0xb4e0b6, 0x52b6c0, 0x2a70ad, 0x14235f);

    private final Findings findings;
    private final Scale scale;
    private final double cell;
    private final Markup svg = new Markup();

    private HeatMap(Findings findings, Scale scale) {
        this.findings = findings;
        this.scale = scale;
        cell = SIDE / findings.size();
    }

    static Markup of(Findings findings, Scale scale) {
        HeatMap map = new HeatMap(findings, scale);
        map.svg.add("<svg viewBox='0 0 580 620' role='img' aria-label='%s of every link'>", scale.measure().title);
        map.drawAxes();
        findings.links().forEach(map::drawCell);
        map.drawLegend();
        return map.svg.add("</svg>");
    }

    private void drawAxes() {
        svg.add("<text class='axis' x='%.0f' y='14'>to rank</text>", MARGIN + SIDE / 2);
        svg.add("<text class='axis' transform='translate(12 %.0f) rotate(-90)'>from rank</text>", MARGIN + SIDE / 2);
        svg.add("<rect class='own' x='%1$.0f' y='%1$.0f' width='%2$.0f' height='%2$.0f'/>", MARGIN, SIDE);
        int step = Math.max(1, Integer.highestOneBit((findings.size() - 1) / 9));
        for (int rank = 0; rank < findings.size(); rank += step) {
            double middle = MARGIN + (rank + 0.5) * cell;
            svg.add("<text x='%.1f' y='%.0f'>%d</text>", middle, MARGIN - 7, rank);
            svg.add("<text class='end' x='%.0f' y='%.1f'>%d</text>", MARGIN - 6, middle + 4, rank);
        }
    }

    private void drawCell(Link link) {
        double left = MARGIN + link.to() * cell;
        double top = MARGIN + link.from() * cell;
        double side = findings.size() <= LABELLED ? cell - 1 : cell;
        String fill = link instanceof Link.Dead ? "#d7301f" : "#b9bec6";
        String figure = link.kind();
        boolean dark = link instanceof Link.Dead;
        if (link instanceof Link.Live live) {
            fill = colour(scale.position(live));
            figure = scale.measure().format(live.speed());
            dark = scale.position(live) > 0.6;
        }
        svg.add("<rect x='%.2f' y='%.2f' width='%3$.2f' height='%3$.2f' fill='%4$s'>", left, top, side, fill);
        if (findings.size() <= POINTABLE) {
            String route = link instanceof Link.Live ? ", " + link.kind() : "";
            svg.add("<title>%d to %d: %s%s</title>", link.from(), link.to(), figure, route);
        }
        svg.add("</rect>");
        if (findings.size() <= LABELLED) {
            String[] words = figure.split(" ", 2);
            for (int line = 0; line < words.length; line++) {
                svg.add(
                        "<text class='%s %s' x='%.1f' y='%.1f'>%s</text>",
                        dark ? "on-dark" : "on-light",
                        line == 0 ? "figure" : "unit",
                        left + side / 2,
                        top + side / 2 + (words.length == 1 ? 4 : 14 * line - 1),
                        words[line]);
            }
        }
    }

    private void drawLegend() {
        int steps = 52;
        double top = MARGIN + SIDE + 16;
        for (int step = 0; step < steps; step++) {
            svg.add(
                    "<rect x='%.1f' y='%.0f' width='%.1f' height='12' fill='%s'/>",
                    MARGIN + step * SIDE / steps, top, SIDE / steps, colour(step / (steps - 1.0)));
        }
        svg.add("<text class='start' x='%.0f' y='%.0f'>faster: %s</text>", MARGIN, top + 28, scale.label(0));
        svg.add("<text x='%.0f' y='%.0f'>%s</text>", MARGIN + SIDE / 2, top + 28, scale.label(0.5));
        svg.add("<text class='end' x='%.0f' y='%.0f'>slower: %s</text>", MARGIN + SIDE, top + 28, scale.label(1));
    }

    private static String colour(double position) {
        double along = position * (RAMP.size() - 1);
        int lower = Math.min((int) along, RAMP.size() - 2);
        StringBuilder colour = new StringBuilder("#");
        for (int shift = 16; shift >= 0; shift -= 8) {
            int from = (RAMP.get(lower) >> shift) & 0xff;
            int to = (RAMP.get(lower + 1) >> shift) & 0xff;
            colour.append("%02x".formatted(Math.round(from + (to - from) * (along - lower))));
        }
        return colour.toString();
    }
}
