/** Starts the contestants' processes, warms them, and gives them short rounds in turn. */
@NullMarked
package io.pgas.benchmarks.contest;

import org.jspecify.annotations.NullMarked;
