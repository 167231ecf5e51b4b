package io.pgas.testing.model;

import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One operation on a structure of positive numbers. Its result is a number too: 0 for "none" or "no", 1 for "yes". */
public record Call(Verb verb, int key, long value, long expected) {
    public static final int KEYS = 8;
    public static final Call CONTENTS = of(Verb.CONTENTS, 0, 0);

    /** Few, so that conditional calls often succeed. */
    private static final int VALUES = 4;

    public static Call of(Verb verb, int key, long value) {
        return new Call(verb, key, value, 0);
    }

    public static Call of(Verb verb, long value) {
        return of(verb, 0, value);
    }

    public static Call of(Verb verb) {
        return of(verb, 0);
    }

    /** Picks one of the verbs. Low keys are likelier, so that calls meet. */
    public static Call random(List<Verb> verbs, RandomGenerator random) {
        return new Call(
                verbs.get(random.nextInt(verbs.size())),
                random.nextInt(1 + random.nextInt(KEYS)),
                1 + random.nextInt(VALUES),
                1 + random.nextInt(VALUES));
    }

    public static long result(boolean yes) {
        return yes ? 1 : 0;
    }

    public static long result(@Nullable Long valueOrNull) {
        return valueOrNull == null ? 0 : valueOrNull;
    }

    public IllegalArgumentException unsupported() {
        return new IllegalArgumentException("this structure has no " + verb);
    }

    @Override
    public String toString() {
        return verb + "[" + key + "](" + value + (expected == 0 ? "" : " if " + expected) + ")";
    }
}
