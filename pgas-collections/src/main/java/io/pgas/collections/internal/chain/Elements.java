package io.pgas.collections.internal.chain;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Scan.Fetched;
import io.pgas.collections.internal.chain.Scan.Place;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.collections.internal.codec.Sought;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import org.jspecify.annotations.Nullable;

/** A chain seen through a codec: what a queue and a list do alike. */
public final class Elements<E> {
    private static final int FIRST_PAGE = 16;
    private static final int PAGE_GROWTH = 4;

    private final Chain chain;
    private final Codec<E> codec;

    public Elements(Chain chain, Codec<E> codec) {
        this.chain = chain;
        this.codec = codec;
    }

    public byte[] encode(E element) {
        return Encodings.toStore(codec, element, "element");
    }

    /** Encodes them all before any is stored, so that a null or oversized one leaves the collection unchanged. */
    public List<byte[]> encodeAll(Collection<? extends E> elements) {
        List<byte[]> encoded = new ArrayList<>();
        for (E element : elements) {
            encoded.add(encode(element));
        }
        return encoded;
    }

    /** A canonical codec's bytes are compared where they lie. Any other's are fetched, since only the caller has the codec. */
    public boolean contains(@Nullable Object candidate) {
        Sought<E> sought = Sought.of(codec, candidate);
        if (sought == null) {
            return false;
        }
        return sought.hasOneEncoding() ? chain.run(Scan.find(sought.bytes())).matches() > 0 : new Pages().reach(sought);
    }

    /**
     * Fetching is as linearizable as a scan by bytes. A node's element never changes, so a match stays one, and the removal names that
     * very node: it succeeds for one caller at most. The loser walks again, because an equal element may have arrived since it fetched
     * its page; somebody else has then made progress.
     */
    public boolean remove(@Nullable Object candidate) {
        Sought<E> sought = Sought.of(codec, candidate);
        if (sought == null) {
            return false;
        }
        if (sought.hasOneEncoding()) {
            return chain.run(Scan.removeFirst(sought.bytes())).matches() > 0;
        }
        for (Pages pages = new Pages(); pages.reach(sought); pages = new Pages()) {
            if (pages.tryRemove()) {
                return true;
            }
        }
        return false;
    }

    public void clear() {
        chain.run(Scan.removeAll());
    }

    public Iterator<E> iterator() {
        return new Pages();
    }

    public Spliterator<E> spliterator() {
        return Spliterators.spliteratorUnknownSize(
                iterator(), Spliterator.ORDERED | Spliterator.NONNULL | Spliterator.CONCURRENT);
    }

    /** Copies the elements in one pass, without asking for the size. */
    public List<E> copy() {
        List<E> copy = new ArrayList<>();
        iterator().forEachRemaining(copy::add);
        return copy;
    }

    /** Anchors each scan at the last element that it returned and did not remove, so neither paging nor removal searches. */
    private final class Pages implements Iterator<E> {
        private Iterator<Fetched> page = Collections.emptyIterator();
        private int pageSize = FIRST_PAGE;
        private boolean lastPage;
        private Place kept = Place.START;
        private @Nullable Place removable;
        private long lastOrder;

        @Override
        public boolean hasNext() {
            if (!page.hasNext() && !lastPage) {
                Scan scan = chain.run(Scan.fetch(removable == null ? kept : removable, lastOrder, pageSize));
                page = scan.fetched().iterator();
                lastPage = scan.hasEnded();
                pageSize = Math.min(PAGE_GROWTH * pageSize, Batches.MAX_ELEMENTS);
            }
            return page.hasNext();
        }

        @Override
        public E next() {
            return codec.decode(nextEncoding());
        }

        @Override
        public void remove() {
            tryRemove();
        }

        /** Goes on to the next element that matches, and tells whether there is one. */
        boolean reach(Sought<E> sought) {
            while (hasNext()) {
                if (sought.matches(nextEncoding())) {
                    return true;
                }
            }
            return false;
        }

        private byte[] nextEncoding() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            Fetched next = page.next();
            if (removable != null) {
                kept = removable;
            }
            removable = next.place();
            lastOrder = next.place().order();
            return next.element();
        }

        /** Returns false if another caller has removed the element first. */
        boolean tryRemove() {
            if (removable == null) {
                throw new IllegalStateException("call next() before each remove()");
            }
            Scan scan = chain.run(Scan.removeAt(kept, removable.order()));
            // If another caller has removed the kept element, this spares the next removal the same search.
            kept = new Place(scan.anchor(), scan.anchorOrder());
            removable = null;
            return scan.matches() > 0;
        }
    }
}
