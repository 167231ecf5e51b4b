package io.pgas.collections;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries elements that have left a {@link GlobalQueue} and could not be delivered. It is never thrown itself, but is
 * {@linkplain Throwable#getSuppressed suppressed} by the exception of the codec or collection that refused them.
 */
public final class UndeliveredElementsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final byte[][] encodings;

    /** Takes the elements' bytes, and what kept them from going back into the queue, if that was tried. */
    public UndeliveredElementsException(List<byte[]> encodings, @Nullable Throwable cause) {
        super(encodings.size() + " element(s) left the queue undelivered; encodings() has their bytes", cause);
        this.encodings = encodings.toArray(byte[][]::new);
    }

    /** Returns the elements' bytes, in the order in which they left. */
    public List<byte[]> encodings() {
        return List.of(encodings);
    }
}
