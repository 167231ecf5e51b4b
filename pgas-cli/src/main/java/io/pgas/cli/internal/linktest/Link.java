package io.pgas.cli.internal.linktest;

import io.pgas.RouteKind;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What is known of the way from one rank to another. */
sealed interface Link {
    int from();

    int to();

    /** Returns the route or the state, in a word. */
    String kind();

    /** It works. {@code retest} is the second measurement of a link that was among the slowest. */
    record Live(
            int from,
            int to,
            RouteKind route,
            Speed speed,
            @Nullable Speed retest) implements Link {
        @Override
        public String kind() {
            return route.name().toLowerCase(Locale.ROOT);
        }
    }

    /** An operation over it failed, or its two ends cannot hear each other. */
    record Dead(int from, int to) implements Link {
        @Override
        public String kind() {
            return "dead";
        }
    }

    /** Neither end could be heard from. */
    record Unknown(int from, int to) implements Link {
        @Override
        public String kind() {
            return "unknown";
        }
    }
}
