package io.pgas.benchmarks;

import java.util.List;

/** A group of measurements that the command line can name. */
interface Suite {
    String name();

    /** Returns one line for the command's help. */
    String description();

    /** Measures, printing details as it goes, and returns the figures that have targets. */
    List<Figure> run() throws Exception;
}
