/** Benchmarks, each beside the baseline that its target is stated against. {@link io.pgas.benchmarks.Main} runs them. */
@NullMarked
package io.pgas.benchmarks;

import org.jspecify.annotations.NullMarked;
