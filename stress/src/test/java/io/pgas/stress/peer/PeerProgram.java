package io.pgas.stress.peer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.Segment;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Joins, then carries out one command for each line of input. Between commands it makes no call to the library. */
public final class PeerProgram {
    static final String ANSWER = "=";
    public static final String DONE = "done";

    private final Pgas pgas;
    private final Map<Long, Segment> segments = new HashMap<>();

    private PeerProgram(Pgas pgas) {
        this.pgas = pgas;
    }

    public static void main(String[] arguments) {
        PeerProgram program = new PeerProgram(Pgas.join());
        for (String line = IO.readln(); line != null; line = IO.readln()) {
            String[] words = line.split(" ", -1);
            long[] numbers =
                    Arrays.stream(words).skip(1).mapToLong(Long::parseLong).toArray();
            try {
                IO.println(ANSWER + program.carryOut(words[0], numbers));
            } catch (RuntimeException failure) {
                IO.println(ANSWER + failure);
            }
        }
    }

    private Object carryOut(String command, long[] numbers) {
        GlobalPtr pointer = new GlobalPtr(numbers.length == 0 ? 0 : numbers[0]);
        switch (command) {
            case "rank" -> {
                return pgas.rank();
            }
            case "attach" -> {
                Segment segment = pgas.attach(numbers[0]);
                segments.put(segment.pointer().bits(), segment);
                return segment.pointer().bits();
            }
            case "add" -> {
                return pgas.memory().getAndAddLong(pointer, numbers[1]);
            }
            case "protect" -> {
                return pgas.guard().protect(pointer).bits();
            }
            case "hash" -> {
                byte[] bytes = new byte[(int) numbers[1]];
                pgas.memory().get(pointer, MemorySegment.ofArray(bytes));
                return Arrays.hashCode(bytes);
            }
            case "detach" -> segments.remove(pointer.bits()).close();
            case "barrier" -> pgas.barrier();
            case "close" -> pgas.close();
            case "overwrite" -> overwriteUntilRefused(pointer, numbers[1]);
            case "compute" -> computeForEver();
            default -> throw new IllegalArgumentException("no command " + command);
        }
        return DONE;
    }

    /** Fills a range with ones and twos in turn, so that its two ends differ exactly while a copy is under way. */
    private void overwriteUntilRefused(GlobalPtr pointer, long bytes) {
        MemorySegment ones = Arena.ofAuto().allocate(JAVA_BYTE, bytes).fill((byte) 1);
        MemorySegment twos = Arena.ofAuto().allocate(JAVA_BYTE, bytes).fill((byte) 2);
        while (true) {
            pgas.memory().put(pointer, ones);
            pgas.memory().put(pointer, twos);
        }
    }

    private static void computeForEver() {
        IO.println(ANSWER + "computing");
        while (true) {
            Thread.onSpinWait();
        }
    }
}
