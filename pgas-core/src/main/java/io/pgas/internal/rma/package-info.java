/**
 * Remote memory access: operations on words, transfers, signals and waits for them. Each blocks or is completed by a flush, and runs
 * on a mapped heap or by message.
 */
package io.pgas.internal.rma;
