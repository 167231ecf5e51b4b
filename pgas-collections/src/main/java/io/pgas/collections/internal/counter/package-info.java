/** A counter: one word on one rank. */
package io.pgas.collections.internal.counter;
