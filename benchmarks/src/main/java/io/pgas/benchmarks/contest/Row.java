package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.report.Target;
import io.pgas.benchmarks.report.Unit;
import java.util.List;

/**
 * One piece of work, who competes at it, and what we should reach.
 *
 * @param entrants first ours, which the others are compared with
 */
public record Row(String name, String title, Unit unit, List<Entrant> entrants, List<Target> targets) {
    /** A deployment's way of doing the row's work. */
    public record Entrant(String label, Deployment deployment, Work work) {}
}
