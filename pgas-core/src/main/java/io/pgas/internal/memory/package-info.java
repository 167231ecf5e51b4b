/**
 * Shared memory as words and bytes at addresses, and waiting for it to change. Algorithms are written against this, so
 * that a test can run them on an array.
 */
package io.pgas.internal.memory;
