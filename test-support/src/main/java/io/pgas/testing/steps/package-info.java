/** Runs the production algorithms over arrays, where a participant can be frozen or killed at any memory access. */
@NullMarked
package io.pgas.testing.steps;

import org.jspecify.annotations.NullMarked;
