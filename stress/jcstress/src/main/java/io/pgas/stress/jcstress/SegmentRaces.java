package io.pgas.stress.jcstress;

import static io.pgas.stress.jcstress.Stage.AT_FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.SECOND;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.Segment;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.J_Result;

/** Attaching and detaching against accesses from another rank. */
public final class SegmentRaces {
    /** Large enough for a detach to try to reuse the memory at once. */
    static final int RACED_BYTES = 128 << 10;

    static final MemorySegment ONES =
            MemorySegment.ofArray(new byte[RACED_BYTES]).fill((byte) -1).asReadOnly();

    private static final long REFUSED = -1;
    private static final long UNPUBLISHED = -2;

    private SegmentRaces() {}

    /** Returns 1 if anything has been written to a segment of {@link #RACED_BYTES}, and detaches it. */
    static long detachAndTellIfWritten(Segment segment) {
        try (segment) {
            long bits = 0;
            for (long offset = 0; offset < RACED_BYTES; offset += 4096) {
                bits |= FIRST_HOME.memory().getLong(segment.pointer().plus(offset));
            }
            return bits == 0 ? 0 : 1;
        }
    }

    private static long addUnlessRefused(GlobalPtr word) {
        try {
            return SECOND.getAndAddLong(word, 1);
        } catch (InvalidPointerException refused) {
            return REFUSED;
        }
    }

    /** The owner attaches a segment, from memory that has been used, and publishes its pointer; another adds through it. */
    @Outcome(
            id = {"-2", "0"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A published pointer was refused, or its segment was not zeroed")
    @JCStressTest
    @State
    public static class AttachThenPublish {
        private final GlobalPtr link = AT_FIRST_HOME.take();
        private @Nullable Segment segment;

        @Actor
        public void owner() {
            segment = FIRST_HOME.attach(8);
            FIRST_HOME.memory().putLong(link, segment.pointer().bits());
        }

        @Actor
        public void visitor(J_Result result) {
            GlobalPtr published = new GlobalPtr(SECOND.getLong(link));
            result.r1 = published.isNull() ? UNPUBLISHED : addUnlessRefused(published);
        }

        @Arbiter
        public void after() {
            Objects.requireNonNull(segment).close();
        }
    }

    /** The owner detaches a segment and raises a flag; another reads the flag and adds to the segment. */
    @Outcome(
            id = {"0, 0", "0, -1", "1, -1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "An access that began after the detach was not refused")
    @Slow
    @JCStressTest
    @State
    public static class DetachThenAccess {
        private final GlobalPtr flag = AT_FIRST_HOME.take();
        private final Segment segment = FIRST_HOME.attach(8);

        @Actor
        public void owner() {
            segment.close();
            FIRST_HOME.memory().putLong(flag, 1);
        }

        @Actor
        public void visitor(JJ_Result result) {
            result.r1 = SECOND.getLong(flag);
            result.r2 = addUnlessRefused(segment.pointer());
        }
    }

    /** The owner detaches a segment and attaches a successor, while another fills the first. */
    @Outcome(id = "(0|-1), 0", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The copy reached memory that had been reused")
    @Slow
    @JCStressTest
    @State
    public static class DetachDuringAccess {
        private final Segment segment = FIRST_HOME.attach(RACED_BYTES);
        private @Nullable Segment successor;

        @Actor
        public void owner() {
            segment.close();
            successor = FIRST_HOME.attach(RACED_BYTES);
        }

        @Actor
        public void visitor(JJ_Result result) {
            try {
                SECOND.put(segment.pointer(), ONES);
            } catch (InvalidPointerException refused) {
                result.r1 = REFUSED;
            }
        }

        @Arbiter
        public void after(JJ_Result result) {
            result.r2 = detachAndTellIfWritten(Objects.requireNonNull(successor));
        }
    }
}
