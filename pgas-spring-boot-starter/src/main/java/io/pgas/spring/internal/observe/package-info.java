/** Health and meters. */
@NullMarked
package io.pgas.spring.internal.observe;

import org.jspecify.annotations.NullMarked;
