/** Spring's caches on maps. */
@NullMarked
package io.pgas.spring.internal.cache;

import org.jspecify.annotations.NullMarked;
