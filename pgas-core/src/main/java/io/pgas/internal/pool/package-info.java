/**
 * Memory for the collections' nodes: a lock-free allocator with hazard pointers, and the sweep of what dead processes
 * leaked.
 */
package io.pgas.internal.pool;
