package io.pgas.internal.function;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The names that this rank has handlers for, and those that it calls. */
public final class Registry {
    private static final int LONGEST_NAME = 255;

    /** A handler, with its codecs applied. */
    @FunctionalInterface
    public interface Body {
        /** Returns the result's bytes, or null for a null result or if none is wanted. */
        byte @Nullable [] apply(byte[] argument, boolean wantsResult);
    }

    private record Registered(String codecs, Body body) {}

    private final Map<String, Registered> handlers = new ConcurrentHashMap<>();
    private final Map<List<String>, Callee> callees = new ConcurrentHashMap<>();
    private final AtomicInteger numbers = new AtomicInteger();

    public Callee callee(String name, String codecs) {
        if (name.isEmpty() || name.length() > LONGEST_NAME) {
            throw new IllegalArgumentException(
                    "a function's name has 1 to " + LONGEST_NAME + " characters, not " + name.length());
        }
        return callees.computeIfAbsent(List.of(name, codecs), _ -> new Callee(numbers.getAndIncrement(), name, codecs));
    }

    public void register(Callee callee, Body body) {
        if (handlers.putIfAbsent(callee.name(), new Registered(callee.codecs(), body)) != null) {
            throw new IllegalStateException(
                    "this rank has a handler named \"" + callee.name() + "\" already; choose another name");
        }
    }

    /** Returns the handler that fits another rank's call, or null. */
    @Nullable
    Body find(Callee callee) {
        Registered found = handlers.get(callee.name());
        return found != null && found.codecs.equals(callee.codecs()) ? found.body : null;
    }

    /** Says why {@link #find} gave null, in words that follow this rank's number. */
    String explainMissing(Callee callee) {
        Registered found = handlers.get(callee.name());
        return found == null || found.codecs.equals(callee.codecs())
                ? "has no function named \"" + callee.name() + "\"; register it there before start()"
                : "has \"" + callee.name() + "\" with the codecs " + found.codecs + ", but was called with "
                        + callee.codecs() + "; use the same on both sides";
    }
}
