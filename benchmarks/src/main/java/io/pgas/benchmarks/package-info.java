/** The command behind {@code benchmarks/run}: the rows, their contestants and their targets. */
@NullMarked
package io.pgas.benchmarks;

import org.jspecify.annotations.NullMarked;
