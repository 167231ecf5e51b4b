package io.pgas.internal.memory;

import java.lang.foreign.MemorySegment;

/**
 * One process's view of one heap, addressed by byte offset. Every shared-memory algorithm is written against this, so
 * that tests can put an array behind it, or stop a participant at any access.
 *
 * <p>Orderings are named as in {@link java.lang.invoke.VarHandle}; read-modify-write operations are volatile. Words are
 * naturally aligned. <b>Touching a page that is not reserved can kill the JVM</b>, even by reading it.
 */
public interface Memory {
    /** The unit of {@link #reserve} and {@link #release}. */
    int PAGE_BYTES = 4096;

    long getLongPlain(long address);

    long getLongVolatile(long address);

    void putLongPlain(long address, long value);

    void putLongRelease(long address, long value);

    void putLongVolatile(long address, long value);

    boolean compareAndSetLong(long address, long expected, long value);

    long compareAndExchangeLong(long address, long expected, long value);

    long getAndSetLong(long address, long value);

    long getAndAddLong(long address, long delta);

    long getAndBitwiseAndLong(long address, long mask);

    long getAndBitwiseOrLong(long address, long mask);

    long getAndBitwiseXorLong(long address, long mask);

    int getIntVolatile(long address);

    int compareAndExchangeInt(long address, int expected, int value);

    int getAndSetInt(long address, int value);

    int getAndAddInt(long address, int delta);

    /** Copies out with plain reads. */
    void read(long address, byte[] into, int offset, int length);

    /** Copies out with plain reads, filling {@code into}. */
    void read(long address, MemorySegment into);

    /** Copies out with plain reads, into a part of a segment. */
    default void read(long address, MemorySegment into, long offset, int length) {
        read(address, into.asSlice(offset, length));
    }

    /** Copies in a part of a segment with plain writes. */
    default void write(long address, MemorySegment from, long offset, int length) {
        write(address, from.asSlice(offset, length));
    }

    /** Copies in with plain writes. */
    void write(long address, byte[] from, int offset, int length);

    /** Copies all of {@code from} in with plain writes. */
    void write(long address, MemorySegment from);

    /** Compares with plain reads. */
    boolean matches(long address, byte[] bytes, int offset, int length);

    /**
     * Reads a word plainly, in a page that may have been released. That gives any value and may back the page. If it cannot be
     * backed, this thread gets an {@link InternalError}, at the latest when it next returns from a native method.
     */
    default long peekLong(long address) {
        return getLongPlain(address);
    }

    /** Copies out in the same manner. */
    default void peek(long address, byte[] into, int offset, int length) {
        read(address, into, offset, length);
    }

    /**
     * Says that up to {@code length} bytes from a readable word on are about to be used. The rest need not be readable.
     * Java has no prefetch instruction, so this reads. The result means nothing, but the caller must store it in a field or
     * an array: the compiler drops a read whose value is unused, even a volatile one.
     */
    default long prefetch(long address, int length) {
        return 0;
    }

    /**
     * Returns a view of the same memory that may be faster, for threads that have passed {@code gate} and not left it. The
     * memory is not unmapped until the gate is shut and they have left.
     */
    default Memory guardedBy(Gate gate) {
        return this;
    }

    /** Clears with plain writes. */
    void zero(long address, long length);

    /**
     * Backs whole pages with memory and charges them to the heap's limit. The caller must have the range to itself.
     * Pages that were never reserved, or were released, read as zero afterwards.
     *
     * @throws io.pgas.OutOfGlobalMemoryException with nothing charged, if the limit or the file system is exhausted
     */
    void reserve(long address, long length);

    /** Does the same for the little that a process needs to come in. It may exceed the limit, and take the last free pages. */
    default void reserveForJoining(long address, long length) {
        reserve(address, length);
    }

    /** Does the same for copies that are about to free more than they take. It may exceed the limit by a bounded amount. */
    default void reserveForMoving(long address, long length) {
        reserve(address, length);
    }

    /** Gives whole reserved pages back to the system. Nobody may touch them until they are reserved again. */
    void release(long address, long length);

    /**
     * Gives back those of a range's pages that are reserved, where a death has left it unknown which are, or whether they
     * were charged. Then counts the heap's reserved bytes anew.
     */
    void discard(long address, long length);

    /** Gives back pages that are not reserved, and that a read may have backed. The caller has the range to itself. */
    default void dropStray(long address, long length) {}

    /** Returns the number of this <i>mapper</i>, which is one mapping of the heap by one process: positive, and never used again. */
    long mapperId();

    /**
     * Tells whether a mapper may still touch this heap. False is proof of death, and final; a stopped process is alive.
     * Costs a system call.
     */
    boolean isAlive(long mapper);

    /** Tells whether every other mapper so far has gone. Costs a system call. */
    boolean isAlone();

    /** Returns the word that readers without a guard check, given their pool's own. */
    default long versionAddress(long ofPool) {
        return ofPool;
    }

    /** Tells whether one thread alone writes this memory, and every word that an operation leaves changed is sent to other hosts. */
    default boolean isReplicated() {
        return false;
    }

    /** Tells whether the present operation may change so many more bytes. A replicated shard that is full undoes a long operation. */
    default boolean canChange(long bytes) {
        return true;
    }

    /** Tells an operation that works through many entries, and could stop here, whether it may take another. */
    default boolean hasRoomToGoOn() {
        return canChange(8L * PAGE_BYTES);
    }

    /** Sleeps while the int at {@code address} equals {@code expected}, for at most {@code nanos}. May return early. */
    void sleepWhile(long address, int expected, long nanos);

    /** Wakes every thread of every process that sleeps on {@code address}. */
    void wakeAll(long address);
}
