/** Reads the {@code pgas.*} properties. */
@NullMarked
package io.pgas.spring.internal.settings;

import org.jspecify.annotations.NullMarked;
