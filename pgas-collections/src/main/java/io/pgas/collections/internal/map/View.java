package io.pgas.collections.internal.map;

import static io.pgas.collections.internal.partition.Partition.NOTHING;

import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Page;
import java.util.AbstractCollection;
import java.util.Iterator;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the weakly consistent views of a map's keys, values and entries share. */
abstract class View<E> extends AbstractCollection<E> {
    final PartitionRange range;
    private final boolean withValues;

    View(PartitionRange range, boolean withValues) {
        this.range = range;
        this.withValues = withValues;
    }

    /** Decodes an entry. Codecs may keep the arrays. */
    abstract E element(byte[] key, byte[] value);

    @Override
    public final int size() {
        return range.size();
    }

    @Override
    public final boolean isEmpty() {
        return range.isEmpty();
    }

    @Override
    public final void clear() {
        range.clear();
    }

    @Override
    public final Iterator<E> iterator() {
        Iterator<Page.Item> items = range.items(withValues);
        return new Iterator<>() {
            private byte @Nullable [] lastKey;

            @Override
            public boolean hasNext() {
                return items.hasNext();
            }

            @Override
            public E next() {
                Page.Item item = items.next();
                lastKey = item.key();
                return element(item.key().clone(), item.value());
            }

            @Override
            public void remove() {
                if (lastKey == null) {
                    throw new IllegalStateException("call next() before each remove()");
                }
                range.map().apply(KeyOp.DELETE, lastKey, NOTHING, NOTHING);
                lastKey = null;
            }
        };
    }

    /** Spares an entry whose value has changed since the filter saw it. */
    @Override
    public final boolean removeIf(Predicate<? super E> filter) {
        Objects.requireNonNull(filter, "filter");
        boolean changed = false;
        for (Iterator<Page.Item> items = range.items(withValues); items.hasNext(); ) {
            Page.Item item = items.next();
            if (filter.test(element(item.key().clone(), item.value().clone()))) {
                KeyOp op = withValues ? KeyOp.REMOVE_IF : KeyOp.DELETE;
                changed |= range.map().apply(op, item.key(), NOTHING, item.value()) != null;
            }
        }
        return changed;
    }

    @Override
    public Spliterator<E> spliterator() {
        return spliterator(0);
    }

    final Spliterator<E> spliterator(int characteristics) {
        return Spliterators.spliteratorUnknownSize(
                iterator(), Spliterator.CONCURRENT | Spliterator.NONNULL | characteristics);
    }
}
