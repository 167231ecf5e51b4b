/** This module has only tests. Maven warns of one that compiles nothing else. */
@NullMarked
package io.pgas.stress;

import org.jspecify.annotations.NullMarked;
