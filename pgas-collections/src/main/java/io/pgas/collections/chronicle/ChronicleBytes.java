package io.pgas.collections.chronicle;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Segment;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.codec.FunctionCodec;
import io.pgas.collections.internal.codec.ShapeIds;
import io.pgas.internal.heap.AttachedSegment;
import io.pgas.internal.heap.OpenView;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesMarshallable;
import net.openhft.chronicle.bytes.PointerBytesStore;
import net.openhft.chronicle.core.io.ReferenceOwner;
import org.jspecify.annotations.Nullable;

/**
 * Bridges to Chronicle Bytes. No other class touches that library, so only programs that use this one need {@code
 * net.openhft:chronicle-bytes}, or pay for loading it.
 */
@SuppressWarnings("exports") // Requiring Chronicle transitively would force it on every user's compiler.
public final class ChronicleBytes {
    private ChronicleBytes() {}

    /**
     * Returns a codec for a class that leaves marshalling to Chronicle. Its id holds the class's simple name and the
     * names and types of its fields, so it changes when they do. Otherwise as {@link #codec(String, Class, Supplier)}.
     */
    public static <T extends BytesMarshallable> Codec<T> codec(Class<T> type, Supplier<? extends T> factory) {
        Codec<T> codec = codec(shapeOf(type, new HashSet<>(), false), type, factory);
        return new FunctionCodec<>(
                codec.id(), shapeOf(type, new HashSet<>(), true), type, codec::encode, codec::decode);
    }

    /**
     * Returns a codec with an id of your own, for a class that writes its own marshalling. As a key, or to be found by
     * {@code contains}, equal objects must write equal bytes, which hash sets and hash maps do not promise. Encoding
     * refuses an object of a subclass, whose fields {@code factory} could not restore.
     *
     * @param factory makes an empty object for each decoding
     * @throws IllegalStateException if the class leaves marshalling to Chronicle and {@code java.lang.reflect} is not
     *     open
     */
    public static <T extends BytesMarshallable> Codec<T> codec(
            String id, Class<T> type, Supplier<? extends T> factory) {
        if (marshalsByReflection(type)
                && !Field.class.getModule().isOpen("java.lang.reflect", Bytes.class.getModule())) {
            throw new IllegalStateException(
                    "Chronicle reads the fields of " + type.getName() + " by reflection: start Java"
                            + " with --add-opens java.base/java.lang.reflect=ALL-UNNAMED, or override its marshalling methods");
        }
        return Codec.of(id, type, value -> marshal(type, value), bytes -> {
            T value = factory.get();
            value.readMarshallable(Bytes.wrapForRead(bytes));
            return value;
        });
    }

    /**
     * Runs {@code action} on the memory from {@code pointer} to the end of its segment, without copying it, and returns
     * its result. It opens a {@linkplain GlobalMemory#view view} for the call, and is refused as that is.
     *
     * <p>The bytes start with both positions at 0 and cannot reach past the segment; to read what is already there, set
     * {@code readLimit} or pass offsets. They belong to the calling thread. Once this returns, they and all views
     * made from them throw instead of touching memory; a raw address taken from one is no longer valid. If the segment
     * or this rank is closed meanwhile, the memory stays in place until then.
     *
     * @throws IllegalStateException if this rank has closed, before or during the call
     */
    public static <R extends @Nullable Object> R withView(
            GlobalMemory memory, GlobalPtr pointer, Function<? super Bytes<?>, R> action) {
        return runAndClose((OpenView) memory.view(pointer), action);
    }

    /** Does what {@link #withView(GlobalMemory, GlobalPtr, Function)} does, on the whole of one of this rank's segments. */
    public static <R extends @Nullable Object> R withView(Segment segment, Function<? super Bytes<?>, R> action) {
        return runAndClose(
                OpenView.of(
                        ((AttachedSegment) segment).heap(), segment.pointer().bits()),
                action);
    }

    private static <R extends @Nullable Object> R runAndClose(OpenView view, Function<? super Bytes<?>, R> action) {
        try (view) {
            return view.borrow(memory -> withBytes(memory, action));
        }
    }

    private static <R extends @Nullable Object> R withBytes(
            MemorySegment memory, Function<? super Bytes<?>, R> action) {
        var store = new PointerBytesStore();
        store.set(memory.address(), memory.byteSize());
        try {
            // Without the limit, a view of a pointer writes past its capacity.
            return action.apply(store.bytesForWrite().writeLimit(memory.byteSize()));
        } finally {
            // Every view holds a reference to the store, and only a released store refuses them all.
            for (int references = store.refCount(); references > 0; references--) {
                store.release(ReferenceOwner.INIT);
            }
        }
    }

    private static boolean marshalsByReflection(Class<?> type) {
        return Arrays.stream(type.getMethods())
                .anyMatch(method -> method.getName().equals("writeMarshallable")
                        && method.getDeclaringClass() == BytesMarshallable.class);
    }

    private static byte[] marshal(Class<?> type, BytesMarshallable value) {
        if (value.getClass() != type) {
            throw new IllegalArgumentException("the codec of " + type.getName() + " cannot restore its subclass "
                    + value.getClass().getName() + ": make a codec for that class");
        }
        Bytes<byte[]> bytes = Bytes.allocateElasticOnHeap();
        try {
            value.writeMarshallable(bytes);
            return bytes.toByteArray();
        } finally {
            bytes.releaseLast();
        }
    }

    private static String shapeOf(Class<?> type, Set<Class<?>> described, boolean inFull) {
        described.add(type);
        List<String> fields = new ArrayList<>();
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                    boolean nested = BytesMarshallable.class.isAssignableFrom(field.getType())
                            && !described.contains(field.getType());
                    fields.add(field.getName() + ": "
                            + (nested
                                    ? shapeOf(field.getType(), described, inFull)
                                    : field.getGenericType().getTypeName()));
                }
            }
        }
        return inFull ? ShapeIds.inFull("marshallable", type, fields) : ShapeIds.of("marshallable", type, fields);
    }
}
