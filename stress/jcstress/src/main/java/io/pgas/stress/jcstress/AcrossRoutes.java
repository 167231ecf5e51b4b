package io.pgas.stress.jcstress;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a test that also runs with its actors on two different routes. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@interface AcrossRoutes {}
