/** The counters of a rank or client as Micrometer meters. */
@NullMarked
package io.pgas.micrometer;

import org.jspecify.annotations.NullMarked;
