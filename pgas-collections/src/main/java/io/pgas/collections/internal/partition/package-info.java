/** A lock-free hash map in one pool. It holds one rank's share of a map, or a heap's catalog. */
package io.pgas.collections.internal.partition;
