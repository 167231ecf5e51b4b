/** Bases for the transports that tests put in the place of the real one. */
@NullMarked
package io.pgas.testing.transport;

import org.jspecify.annotations.NullMarked;
