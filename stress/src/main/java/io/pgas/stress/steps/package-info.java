/** Runs the production algorithms over arrays, where a participant can be frozen or killed at any memory access. */
@NullMarked
package io.pgas.stress.steps;

import org.jspecify.annotations.NullMarked;
