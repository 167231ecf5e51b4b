/**
 * Calls between hosts that are applied at most once, over frames that may be lost. It has no thread, clock or socket of
 * its own.
 */
package io.pgas.internal.protocol;
