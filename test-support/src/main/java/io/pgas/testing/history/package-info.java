/** Histories of calls by real processes, and the search for their linearization. */
@NullMarked
package io.pgas.testing.history;

import org.jspecify.annotations.NullMarked;
