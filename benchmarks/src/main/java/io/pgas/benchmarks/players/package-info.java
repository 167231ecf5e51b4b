/** What runs in the contestants' JVMs: JMH benchmarks, and the fixtures that outlive their rounds. */
@NullMarked
package io.pgas.benchmarks.players;

import org.jspecify.annotations.NullMarked;
