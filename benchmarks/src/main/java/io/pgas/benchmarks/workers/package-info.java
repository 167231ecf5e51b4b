/** What runs in the contestants' JVMs: JMH benchmarks, and the fixtures that outlive their rounds. */
@NullMarked
package io.pgas.benchmarks.workers;

import org.jspecify.annotations.NullMarked;
