package io.pgas.internal.route;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** What the layers above keep once for each member of a cluster. Every {@link io.pgas.Pgas} is an {@link Owner}, by a cast. */
public final class Attachments {
    public interface Owner {
        Attachments attachments();
    }

    public interface Attachment {
        /** Runs once users' calls are refused, on a thread whose calls are not. A member that halts leaves it out. */
        void onClosing();
    }

    private final Map<Class<?>, Attachment> byType = new ConcurrentHashMap<>();

    /** Returns the member's one object of a type, which is made on first use. */
    public <T extends Attachment> T get(Class<T> type, Supplier<T> factory) {
        return type.cast(byType.computeIfAbsent(type, _ -> factory.get()));
    }

    public void onClosing() {
        byType.values().forEach(Attachment::onClosing);
    }
}
