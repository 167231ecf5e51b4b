package io.pgas.collections.internal.search;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Chain;
import io.pgas.collections.internal.chain.Elements;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.codec.Sought;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The {@code contains} and {@code remove} of a chain. A canonical codec's bytes are compared where they lie. Any other's
 * are fetched and compared here, since only the caller has the codec.
 *
 * <p>That is as linearizable as a scan by bytes. A node's element never changes, so a match stays one, and the removal
 * names that very node: it succeeds for one caller at most. The loser walks again, because an equal element may have
 * arrived since it fetched its page; somebody else has then made progress.
 */
public final class ElementSearch<E> {
    private final Chain chain;
    private final Codec<E> codec;
    private final Elements<E> elements;

    public ElementSearch(Chain chain, Codec<E> codec) {
        this.chain = chain;
        this.codec = codec;
        this.elements = new Elements<>(chain, codec);
    }

    public boolean contains(@Nullable Object candidate) {
        if (codec.isCanonical()) {
            return elements.contains(candidate);
        }
        Sought<E> sought = Sought.of(codec, candidate);
        return sought != null && new Walk().reaches(sought);
    }

    public boolean remove(@Nullable Object candidate) {
        if (codec.isCanonical()) {
            return elements.remove(candidate);
        }
        Sought<E> sought = Sought.of(codec, candidate);
        for (Walk walk = new Walk(); sought != null && walk.reaches(sought); walk = new Walk()) {
            if (walk.removeReached()) {
                return true;
            }
        }
        return false;
    }

    /** Stands between an iterator and the chain, to learn whether the iterator's removal took anything. */
    private final class Walk implements Chain {
        private final Iterator<byte[]> encodings = new Elements<>(this, Codec.BYTES).iterator();
        private long lastMatches;

        boolean reaches(Sought<E> sought) {
            while (encodings.hasNext()) {
                if (sought.matches(encodings.next())) {
                    return true;
                }
            }
            return false;
        }

        boolean removeReached() {
            encodings.remove();
            return lastMatches > 0;
        }

        @Override
        public void step(Scan scan) {
            chain.step(scan);
            lastMatches = scan.matches();
        }
    }
}
