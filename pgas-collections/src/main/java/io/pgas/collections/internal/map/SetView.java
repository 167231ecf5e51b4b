package io.pgas.collections.internal.map;

import java.util.Collection;
import java.util.Set;
import java.util.Spliterator;
import org.jspecify.annotations.Nullable;

/** A view whose elements are distinct and can be looked up by key. */
abstract class SetView<E> extends View<E> implements Set<E> {
    SetView(PartitionRange range, boolean withValues) {
        super(range, withValues);
    }

    @Override
    public final boolean removeAll(Collection<?> unwanted) {
        boolean changed = false;
        for (Object element : unwanted) {
            changed |= remove(element);
        }
        return changed;
    }

    @Override
    public final Spliterator<E> spliterator() {
        return spliterator(Spliterator.DISTINCT);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other == this || (other instanceof Set<?> set && set.size() == size() && containsAll(set));
    }

    @Override
    public final int hashCode() {
        int sum = 0;
        for (E element : this) {
            sum += element.hashCode();
        }
        return sum;
    }
}
