package io.pgas.testing;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiConsumer;

/** One way to use a pointer. Each that writes would change a word of all ones or of all zeros, or both. */
public record Access(String name, int bytes, int alignment, BiConsumer<GlobalMemory, GlobalPtr> action) {
    public static final List<Access> ALL = List.of(
            word("getLong", 8, GlobalMemory::getLong),
            word("putLong", 8, (memory, pointer) -> memory.putLong(pointer, 5)),
            word("getAndSetLong", 8, (memory, pointer) -> memory.getAndSetLong(pointer, 5)),
            word("getAndAddLong", 8, (memory, pointer) -> memory.getAndAddLong(pointer, 5)),
            word("getAndBitwiseAndLong", 8, (memory, pointer) -> memory.getAndBitwiseAndLong(pointer, 5)),
            word("getAndBitwiseOrLong", 8, (memory, pointer) -> memory.getAndBitwiseOrLong(pointer, 5)),
            word("getAndBitwiseXorLong", 8, (memory, pointer) -> memory.getAndBitwiseXorLong(pointer, 5)),
            word("compareAndExchangeLong", 8, (memory, pointer) -> memory.compareAndExchangeLong(pointer, 0, 5)),
            word("compareAndSetLong", 8, (memory, pointer) -> memory.compareAndSetLong(pointer, 0, 5)),
            word("getInt", 4, GlobalMemory::getInt),
            word("putInt", 4, (memory, pointer) -> memory.putInt(pointer, 5)),
            word("getAndSetInt", 4, (memory, pointer) -> memory.getAndSetInt(pointer, 5)),
            word("getAndAddInt", 4, (memory, pointer) -> memory.getAndAddInt(pointer, 5)),
            word("getAndBitwiseAndInt", 4, (memory, pointer) -> memory.getAndBitwiseAndInt(pointer, 5)),
            word("getAndBitwiseOrInt", 4, (memory, pointer) -> memory.getAndBitwiseOrInt(pointer, 5)),
            word("getAndBitwiseXorInt", 4, (memory, pointer) -> memory.getAndBitwiseXorInt(pointer, 5)),
            word("compareAndExchangeInt", 4, (memory, pointer) -> memory.compareAndExchangeInt(pointer, 0, 5)),
            word("compareAndSetInt", 4, (memory, pointer) -> memory.compareAndSetInt(pointer, 0, 5)),
            new Access("get", 3, 1, (memory, pointer) -> memory.get(pointer, MemorySegment.ofArray(new byte[3]))),
            new Access(
                    "put",
                    3,
                    1,
                    (memory, pointer) -> memory.put(pointer, MemorySegment.ofArray(new byte[] {5, 5, 5}))));

    public void apply(GlobalMemory memory, GlobalPtr pointer) {
        action.accept(memory, pointer);
    }

    private static Access word(String name, int bytes, BiConsumer<GlobalMemory, GlobalPtr> action) {
        return new Access(name, bytes, bytes, action);
    }
}
