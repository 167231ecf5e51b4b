/** Calls on structures of numbers, and the sequential models that say what each must return. */
@NullMarked
package io.pgas.testing.model;

import org.jspecify.annotations.NullMarked;
