package io.pgas.collections.internal.chain;

/** Nodes in a row, which a {@link Scan} walks in steps. Nothing is held between steps, so a scan may be abandoned. */
@FunctionalInterface
public interface Chain {
    /** Takes an unfinished scan a bounded way further. */
    void step(Scan scan);

    /** Takes a scan to its finish, and returns it. */
    default Scan run(Scan scan) {
        do {
            step(scan);
        } while (!scan.isFinished());
        return scan;
    }
}
