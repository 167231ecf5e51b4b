package io.pgas.internal.secure;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The secrets that a process accepts.
 *
 * @param all the oldest first
 * @param inUse the one of them that it offers first
 */
public record Secrets(List<Secret> all, Secret inUse) {
    public Secrets {
        all = List.copyOf(all);
        assert all.contains(inUse);
    }

    static Secrets of(Secret only) {
        return new Secrets(List.of(only), only);
    }

    /** Returns these and a new one, which is accepted and not yet used. */
    public Secrets withNewSecret() {
        return new Secrets(
                Stream.concat(all.stream(), Stream.of(Secret.random())).toList(), inUse);
    }

    public Secrets usingNewest() {
        return new Secrets(all, all.getLast());
    }

    public Secrets withoutUnused() {
        return of(inUse);
    }

    /** Returns all, with the one in use first. */
    List<Secret> byPreference() {
        return Stream.concat(Stream.of(inUse), unused()).toList();
    }

    /** Names them by their fingerprints. */
    public String describe() {
        String others = unused().map(Secret::fingerprint).collect(Collectors.joining(", "));
        return "uses " + inUse.fingerprint() + " and accepts " + (others.isEmpty() ? "no other" : others);
    }

    private Stream<Secret> unused() {
        return all.stream().filter(secret -> !secret.equals(inUse));
    }
}
