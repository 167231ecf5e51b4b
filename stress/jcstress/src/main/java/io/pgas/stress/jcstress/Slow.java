package io.pgas.stress.jcstress;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a test whose states are too costly for long batches on any route. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@interface Slow {}
