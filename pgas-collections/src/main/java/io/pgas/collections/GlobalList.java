package io.pgas.collections;

import io.pgas.Pgas;
import io.pgas.collections.internal.chain.Elements;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.list.LinkedChain;
import io.pgas.collections.internal.list.ListKind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.route.Cluster;
import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import org.jspecify.annotations.Nullable;

/**
 * A linked list that every rank can open by name, in order of appending. Each element lives off-heap on the rank that
 * appended it, or if a client did, on the rank that the name hashes to, and the nodes are linked across ranks.
 * In a replicated service all lie on one shard. Duplicates are allowed.
 *
 * <p>{@code add}, {@code remove}, {@code contains} and {@code isEmpty} are linearizable and lock-free: a process that
 * stops or dies in one leaves it whole or absent, and holds up only those who reach its heap over Aeron. {@code add}
 * takes constant time. The others, and {@link #size}, walk the list, with a round trip for each run of nodes on a rank
 * that is not mapped. Bulk operations are not atomic, and iterators are weakly consistent. Any number of threads may
 * share a handle. What a thread did before adding an element happens before another's finding it.
 *
 * <p>Elements are copied in and out through a {@link Codec}, and {@code contains} and {@code remove} compare their
 * encodings, or the decoded elements if the codec is not {@linkplain Codec#isCanonical canonical}.
 * Null is refused with {@link NullPointerException}, and an encoding above 16 MiB with
 * {@link IllegalArgumentException}. Adding throws {@link io.pgas.OutOfGlobalMemoryException} when that heap is full;
 * removing needs no memory. An operation throws {@link io.pgas.RankUnavailableException} if it reaches a node on a lost
 * rank, and {@link IllegalStateException} once the list is destroyed or the caller's rank has closed.
 *
 * <p>If a lost rank leaves the outcome unknown, the element may have been added or removed; an {@code addAll} that had added
 * some says so too. {@code removeAll} and {@code retainAll} ask the other collection, so they go by its {@code equals}.
 *
 * <p>Where nothing is mapped, {@code add} takes three round trips, or one if this handle also made the last append, and
 * two more for each race that it loses. Removing a node that has been found takes three to five. A run has at most 1,024
 * nodes. An iterator's pages grow from 16 elements to 1,024 or 256 KiB, and one whose place is removed starts again at the
 * head and skips what it has seen.
 *
 * @param <E> the type of the elements
 */
public final class GlobalList<E> extends AbstractCollection<E> {
    private final Structure structure;
    private final LinkedChain chain;
    private final Elements<E> elements;

    private GlobalList(Structure structure, LinkedChain chain, Codec<E> codec) {
        this.structure = structure;
        this.chain = chain;
        this.elements = new Elements<>(chain, codec);
    }

    /**
     * Opens the list of that name, creating an empty one if there is none. Any rank or client may at any time; see
     * {@linkplain io.pgas.collections##names names} for what it waits for and throws.
     *
     * @throws IllegalArgumentException if the name is unfit, or stands for another kind or other codecs
     */
    public static <E> GlobalList<E> open(Pgas pgas, String name, Codec<E> codec) {
        Cluster cluster = ((Cluster) pgas).structures();
        Structure structure = Structure.open(
                cluster,
                name,
                ListKind.INSTANCE,
                List.of(codec),
                Placement.everywhere(cluster.size()),
                Placement.registrarOf(name, cluster.size()));
        int home = (int) structure.descriptor().parameter();
        // A client has no heap, so its nodes go where the head is.
        int own = cluster.rank() < 0 ? home : cluster.rank();
        return new GlobalList<>(structure, new LinkedChain(structure, own), codec);
    }

    /** Returns the name by which this list was opened. */
    public String name() {
        return structure.descriptor().name();
    }

    /**
     * Discards the list for everybody, gives its memory back and frees its {@linkplain io.pgas.collections##names
     * name}. Calling it again does nothing, even to a new structure of this name.
     *
     * @throws io.pgas.RankUnavailableException if a rank could not be reached; the next destroy or open of the name
     *     finishes
     */
    public void destroy() {
        structure.destroy();
    }

    /** Appends an element atomically, in constant time, and returns true. */
    @Override
    public boolean add(E element) {
        chain.append(elements.encode(element));
        return true;
    }

    /**
     * Appends the elements in order. Other callers' elements may come between them. A null or oversized one is refused
     * before any is added; after any other failure, those before it stay, and the message says how many.
     */
    @Override
    public boolean addAll(Collection<? extends E> source) {
        List<byte[]> encoded = elements.encodeAll(source);
        chain.appendAll(encoded);
        return !encoded.isEmpty();
    }

    /** Counts the elements by walking the list. The count is exact if nobody changes the list meanwhile. */
    @Override
    public int size() {
        return (int) chain.run(Scan.count(Integer.MAX_VALUE)).matches();
    }

    /** Tells whether the list had no element at one moment during the call. Stops at the first that it finds. */
    @Override
    public boolean isEmpty() {
        return chain.run(Scan.count(1)).matches() == 0;
    }

    /** Walks the list until an element is equal to {@code candidate}. Linearizable. */
    @Override
    public boolean contains(@Nullable Object candidate) {
        return elements.contains(candidate);
    }

    /** Removes the first element that is equal to {@code candidate}. Linearizable. */
    @Override
    public boolean remove(@Nullable Object candidate) {
        return elements.remove(candidate);
    }

    /** Removes the elements, each on its own. Those added meanwhile may stay, and a failure leaves the rest. */
    @Override
    public void clear() {
        elements.clear();
    }

    /**
     * Returns the elements in order of appending, fetched in pages. It yields each at most once, and all that stay
     * throughout. It holds nothing on any rank, so it may be abandoned. Its {@code remove} takes constant time, unless
     * another caller has removed the last element that it kept; then it walks from the head, once.
     */
    @Override
    public Iterator<E> iterator() {
        return elements.iterator();
    }

    /** Returns the elements as {@link #iterator} does, without a size. */
    @Override
    public Spliterator<E> spliterator() {
        return elements.spliterator();
    }

    /** Copies the elements in one walk, as {@link #iterator} yields them. */
    @Override
    public Object[] toArray() {
        return elements.copy().toArray();
    }

    /** Copies the elements in one walk, as {@link #iterator} yields them. */
    @Override
    public <T> T[] toArray(T[] array) {
        return elements.copy().toArray(array);
    }
}
