package io.pgas.collections.internal.partition;

/**
 * What a partition holds, and what has happened to it.
 *
 * @param weighedBytes what its entries count against the map's bound
 */
public record Statistics(long entries, long weighedBytes, long hits, long misses, long evictions, long expirations) {}
