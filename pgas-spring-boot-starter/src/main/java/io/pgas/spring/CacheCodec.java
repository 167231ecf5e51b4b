package io.pgas.spring;

import io.pgas.collections.Codec;

/**
 * A bean that gives one cache's values a codec of your own, such as a JSON codec of {@code pgas-jackson}. The data then names no class,
 * so the classes may be renamed or moved. Entries that a codec with another id wrote are misses.
 *
 * @param cache the cache's name
 * @param codec takes every value of that cache but null
 */
public record CacheCodec(String cache, Codec<?> codec) {}
