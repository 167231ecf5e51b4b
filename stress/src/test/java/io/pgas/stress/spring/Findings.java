package io.pgas.stress.spring;

import java.util.Map;
import java.util.TreeMap;

/** The first breach of each promise. Thread-safe. */
final class Findings {
    enum Promise {
        NO_REQUEST_FAILS,
        NO_SESSION_IS_LOST,
        THE_CACHE_IS_SHARED,
        THE_JOB_RUNS_ALONE,
        EVERY_EVENT_IS_HEARD,
        NOTHING_IS_WARNED_OF
    }

    private final Map<Promise, String> breaches = new TreeMap<>();

    synchronized void expect(Promise promise, Object expected, Object actual, String what) {
        if (!expected.equals(actual)) {
            breaches.putIfAbsent(promise, what + ": expected " + expected + ", but got " + actual);
        }
    }

    synchronized Map<Promise, String> breaches() {
        return new TreeMap<>(breaches);
    }
}
