package io.pgas.collections;

import io.pgas.Pgas;
import io.pgas.collections.internal.chain.Elements;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.queue.Drain;
import io.pgas.collections.internal.queue.Fifo;
import io.pgas.collections.internal.queue.QueueHandle;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.internal.route.Cluster;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Spliterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A first-in first-out queue that every rank can open by name. It lives off-heap on one <em>home</em> rank.
 *
 * <p>Operations on single elements, and {@link #size}, are linearizable and lock-free: a process that stops or dies in
 * one holds up nobody, and leaves it whole or absent. {@code offer}, {@code poll}, {@code peek} and {@code size} take
 * one round trip over Aeron and none where the home is mapped. Bulk operations are not atomic, and iterators are weakly
 * consistent. Any number of threads may share a handle. What a thread did before adding an element happens before
 * another's removal of it.
 *
 * <p>Elements are copied in and out through a {@link Codec}, and {@code contains} and {@code remove} compare their
 * encodings, or the decoded elements if the codec is not {@linkplain Codec#isCanonical canonical}.
 * Null is refused with {@link NullPointerException}, and an encoding above 16 MiB with
 * {@link IllegalArgumentException}. Adding throws {@link io.pgas.OutOfGlobalMemoryException} when the home's heap is
 * full; removing needs no memory there. Every operation throws {@link io.pgas.RankUnavailableException} if the home is
 * lost, and {@link IllegalStateException} once the queue is destroyed or the caller's rank has closed. Those also end a
 * wait.
 *
 * <p>An element is delivered at most once: it is lost if its consumer dies on receiving it or gets a
 * {@code RankUnavailableException} whose outcome is unknown, and if a reply that carries it never arrives. One that the codec
 * cannot decode leaves the queue, and the codec's exception carries its bytes in a suppressed
 * {@link UndeliveredElementsException}. Waiters are not served in any order.
 *
 * <p>Bulk operations take a round trip for each batch of up to 1,024 elements or about 256 KiB; an iterator's batches
 * start at 16. An {@code addAll} that loses the home after adding some reports an unknown outcome. {@code removeAll} and
 * {@code retainAll} ask the other collection, so they go by its {@code equals}. A call that waits takes two or three
 * more trips each time that it sleeps. Elements that go back to the front stand in the order of their return. If
 * {@code drainTo} cannot put them back, because the home is lost or full, its exception carries them in a suppressed
 * {@link UndeliveredElementsException}.
 *
 * <h2 id="silence">A silent home</h2>
 *
 * <p>A timeout or an interrupt ends a call within about a second, also if the home does not answer. An element that
 * arrives after that goes back to the front of the queue. If the home falls silent just as an element is on its way
 * there, {@code put} and a timed {@code offer} cannot tell whether it was added, and throw a
 * {@code RankUnavailableException} whose outcome is unknown.
 *
 * @param <E> the type of the elements
 */
public final class GlobalQueue<E> extends AbstractQueue<E> implements BlockingQueue<E> {
    private final Structure structure;
    private final QueueHandle handle;
    private final Codec<E> codec;
    private final Elements<E> elements;

    private GlobalQueue(Structure structure, Codec<E> codec) {
        this.structure = structure;
        this.handle = new QueueHandle(structure);
        this.codec = codec;
        this.elements = new Elements<>(handle, codec);
    }

    /**
     * Opens the queue of that name, whatever its capacity and home. If there is none, creates an unbounded one on a
     * rank that the name picks. Any rank or client may at any time; see {@linkplain io.pgas.collections##names names}
     * for what it waits for and throws.
     *
     * @throws IllegalArgumentException if the name is unfit, or stands for another kind or other codecs
     */
    public static <E> GlobalQueue<E> open(Pgas pgas, String name, Codec<E> codec) {
        return builder(pgas, name, codec).open();
    }

    /** Returns a builder that opens a queue with a capacity or a home of your choice. Involves no other rank. */
    public static <E> Builder<E> builder(Pgas pgas, String name, Codec<E> codec) {
        return new Builder<>(((Cluster) pgas).structures(), name, codec);
    }

    /** Returns the name by which this queue was opened. */
    public String name() {
        return structure.descriptor().name();
    }

    /** Returns the rank that holds the elements. In a replicated service the rank is nominal, and need not hold a copy. */
    public int home() {
        return structure.nominalRank(handle.home());
    }

    /** Returns the most elements that the queue holds at once, or {@link Integer#MAX_VALUE} if it is unbounded. */
    public int capacity() {
        return handle.capacity();
    }

    /**
     * Discards the queue for everybody, gives its memory back and frees its {@linkplain io.pgas.collections##names
     * name}. Calling it again does nothing, even to a new structure of this name.
     *
     * @throws io.pgas.RankUnavailableException if a rank could not be reached; the next destroy or open of the name
     *     finishes
     */
    public void destroy() {
        structure.destroy();
    }

    /** Appends an element, or returns false if the queue held its capacity. Linearizable; does not wait for room. */
    @Override
    public boolean offer(E element) {
        return handle.offer(elements.encode(element));
    }

    /**
     * As {@link #offer(Object)}, but waits up to {@code timeout} for room. Waiting reserves nothing. If the home
     * does not answer, the call still ends {@linkplain GlobalQueue##silence in time}.
     *
     * @throws InterruptedException with nothing added, if the thread is interrupted
     */
    @Override
    public boolean offer(E element, long timeout, TimeUnit unit) throws InterruptedException {
        return handle.offer(elements.encode(element), unit.toNanos(timeout));
    }

    /**
     * As {@link #offer(Object)}, but waits for room for as long as it takes. A full heap throws, and is not waited for.
     *
     * @throws InterruptedException with nothing added, if the thread is interrupted
     */
    @Override
    public void put(E element) throws InterruptedException {
        handle.offer(elements.encode(element), Long.MAX_VALUE);
    }

    /**
     * Appends the elements in order, up to 1,024 a trip. Other producers' elements may come between them. A null or
     * oversized one is refused before any is added; after any other failure, those before it stay, and the message says how many.
     *
     * @throws IllegalStateException if the queue fills up; the message says how many went in
     */
    @Override
    public boolean addAll(Collection<? extends E> source) {
        requireAnother(source);
        List<byte[]> encoded = elements.encodeAll(source);
        int added = handle.offerAll(encoded);
        if (added < encoded.size()) {
            throw new IllegalStateException(structure.descriptor() + " is full at " + capacity()
                    + " elements: it took the first " + added + " of " + encoded.size());
        }
        return added > 0;
    }

    /** Removes the first element, or returns null if there is none. Linearizable; does not wait for one. */
    @Override
    public @Nullable E poll() {
        return decode(handle.poll());
    }

    /**
     * As {@link #poll()}, but waits up to {@code timeout} for an element. Waiting reserves nothing. If the home
     * does not answer, the call still ends {@linkplain GlobalQueue##silence in time}.
     *
     * @throws InterruptedException with nothing removed, if the thread is interrupted
     */
    @Override
    public @Nullable E poll(long timeout, TimeUnit unit) throws InterruptedException {
        return decode(handle.poll(unit.toNanos(timeout)));
    }

    /**
     * As {@link #poll()}, but waits for an element for as long as it takes.
     *
     * @throws InterruptedException with nothing removed, if the thread is interrupted
     */
    @Override
    public E take() throws InterruptedException {
        return Drain.decode(codec, Objects.requireNonNull(handle.poll(Long.MAX_VALUE)));
    }

    /** Returns a copy of the first element, or null if there is none. Linearizable; does not wait for one. */
    @Override
    public @Nullable E peek() {
        byte[] first = handle.peek();
        return first == null ? null : codec.decode(first);
    }

    /** As {@link #drainTo(Collection, int)}, without a limit. */
    @Override
    public int drainTo(Collection<? super E> target) {
        return drainTo(target, Integer.MAX_VALUE);
    }

    /**
     * Moves elements to {@code target} in order, and returns how many. It ends even if producers keep up. A trip
     * carries up to 1,024 into a {@link BlockingQueue} or one of the JDK's plain lists, deques and hash sets, and
     * otherwise one.
     *
     * <p>If {@code target} throws, that element goes back to the front of this queue, even beyond its capacity. So does the
     * rest of its trip, also if the codec throws.
     *
     * @throws IllegalStateException if {@code target} is a {@code BlockingQueue} that fills up; the other elements keep
     *     their places
     */
    @Override
    public int drainTo(Collection<? super E> target, int limit) {
        requireAnother(target);
        return new Drain<>(handle, codec, target).run(limit);
    }

    /** Returns the exact size at one moment, in constant time, or {@link Integer#MAX_VALUE} if it is larger. */
    @Override
    public int size() {
        return (int) Math.min(handle.size(), Integer.MAX_VALUE);
    }

    /** Returns the exact room at one moment, or {@link Integer#MAX_VALUE} if the queue is unbounded. */
    @Override
    public int remainingCapacity() {
        return capacity() == Fifo.UNBOUNDED ? Integer.MAX_VALUE : Math.max(0, capacity() - size());
    }

    /** Walks the queue until an element is equal to {@code candidate}, with a trip for each 1,024. Linearizable. */
    @Override
    public boolean contains(@Nullable Object candidate) {
        return elements.contains(candidate);
    }

    /** Removes the first element that is equal to {@code candidate}. Linearizable; its room is free at once. */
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
     * Returns the elements from first to last, fetched in pages. It yields each at most once, and all that stay
     * throughout. It holds nothing on the home rank, so it may be abandoned. Its {@code remove} takes constant time,
     * unless another caller has removed the last element that it kept; then it walks from the head, once.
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

    private @Nullable E decode(byte @Nullable [] element) {
        return element == null ? null : Drain.decode(codec, element);
    }

    private void requireAnother(Collection<?> other) {
        if (Objects.requireNonNull(other) instanceof GlobalQueue<?> queue
                && queue.structure.descriptor().equals(structure.descriptor())) {
            throw new IllegalArgumentException(
                    "cannot move the elements of " + structure.descriptor() + " into itself");
        }
    }

    /**
     * The settings of a queue, which are fixed when it is created. One that is left unset accepts what an existing
     * queue has. Not thread-safe.
     *
     * @param <E> the type of the elements
     */
    public static final class Builder<E> {
        private static final int UNSET = -1;

        private final Cluster cluster;
        private final String name;
        private final Codec<E> codec;
        private int capacity = UNSET;
        private int home = UNSET;

        private Builder(Cluster cluster, String name, Codec<E> codec) {
            this.cluster = cluster;
            this.name = name;
            this.codec = codec;
        }

        /**
         * Sets the most elements that the queue holds at once. {@link Integer#MAX_VALUE}, the default, means unbounded.
         *
         * @throws IllegalArgumentException if it is not positive
         */
        public Builder<E> capacity(int elements) {
            if (elements < 1) {
                throw new IllegalArgumentException("a queue's capacity is at least 1, not " + elements);
            }
            capacity = elements;
            return this;
        }

        /**
         * Sets the rank that holds the elements. Best is one on the host of the queue's busiest users.
         *
         * @throws IllegalArgumentException if there is no such rank
         */
        public Builder<E> home(int rank) {
            if (rank < 0 || rank >= cluster.ranks().size()) {
                throw new IllegalArgumentException(
                        "a queue's home is a rank from 0 to " + (cluster.ranks().size() - 1) + ", not " + rank);
            }
            home = rank;
            return this;
        }

        /**
         * Opens the queue, creating it if there is none. Waits and fails as {@link GlobalQueue#open} does.
         *
         * @throws IllegalArgumentException also if the queue exists with other settings
         */
        public GlobalQueue<E> open() {
            Placement placement = home == UNSET
                    ? Placement.on(Placement.registrarOf(name, cluster.size()))
                    : Placement.under(home, name, cluster);
            Structure structure = Structure.open(
                    cluster,
                    name,
                    QueueKind.INSTANCE,
                    List.of(codec),
                    placement,
                    capacity == UNSET ? Fifo.UNBOUNDED : capacity);
            var queue = new GlobalQueue<>(structure, codec);
            requireAsSet(structure, "capacity", capacity, queue.capacity());
            requireAsSet(structure, "home", home, queue.home());
            return queue;
        }

        private static void requireAsSet(Structure structure, String setting, int wanted, int actual) {
            if (wanted != UNSET && wanted != actual) {
                throw new IllegalArgumentException(structure.descriptor() + " was created with " + setting + " "
                        + actual + ", not " + wanted + "; leave the " + setting + " unset, or destroy the queue");
            }
        }
    }
}
