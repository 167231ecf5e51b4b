package io.pgas.spring.internal.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What bounds one cache.
 *
 * @param expireAfterWrite null for no such lifetime
 * @param expireAfterAccess null for no such lifetime
 * @param maximumBytes null if the user chose none
 */
public record CacheLimits(
        @Nullable Duration expireAfterWrite,
        @Nullable Duration expireAfterAccess,
        @Nullable Long maximumBytes) {}
