/** Spring Session's repository on maps. */
@NullMarked
package io.pgas.spring.internal.session;

import org.jspecify.annotations.NullMarked;
