/** Statistics, verdicts, and the table, JSON and chart that show them. */
@NullMarked
package io.pgas.benchmarks.report;

import org.jspecify.annotations.NullMarked;
