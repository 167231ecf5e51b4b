/** Spring Boot's auto-configuration of a {@link io.pgas.Pgas}, and of caches, sessions, health and meters on it. */
@NullMarked
package io.pgas.spring;

import org.jspecify.annotations.NullMarked;
