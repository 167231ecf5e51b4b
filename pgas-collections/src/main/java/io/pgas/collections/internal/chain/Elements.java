package io.pgas.collections.internal.chain;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Scan.Fetched;
import io.pgas.collections.internal.chain.Scan.Place;
import io.pgas.collections.internal.codec.Encodings;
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

    public boolean contains(@Nullable Object candidate) {
        byte[] bytes = Encodings.toFind(codec, candidate);
        return bytes != null && chain.run(Scan.find(bytes)).matches() > 0;
    }

    public boolean remove(@Nullable Object candidate) {
        byte[] bytes = Encodings.toFind(codec, candidate);
        return bytes != null && chain.run(Scan.removeFirst(bytes)).matches() > 0;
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
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            Fetched next = page.next();
            if (removable != null) {
                kept = removable;
            }
            removable = next.place();
            lastOrder = next.place().order();
            return codec.decode(next.element());
        }

        @Override
        public void remove() {
            if (removable == null) {
                throw new IllegalStateException("call next() before each remove()");
            }
            Scan scan = chain.run(Scan.removeAt(kept, removable.order()));
            // If another caller has removed the kept element, this spares the next removal the same search.
            kept = new Place(scan.anchor(), scan.anchorOrder());
            removable = null;
        }
    }
}
