/**
 * Remote memory access beyond single words: bulk, strided and non-blocking transfers, accumulation, signals and waits
 * for them.
 */
package io.pgas.internal.rma;
