/** The stored form of cache values and session attributes. */
@NullMarked
package io.pgas.spring.internal.value;

import org.jspecify.annotations.NullMarked;
