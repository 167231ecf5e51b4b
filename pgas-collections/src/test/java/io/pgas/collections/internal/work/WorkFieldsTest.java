package io.pgas.collections.internal.work;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.collections.internal.shard.Operation;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Handler;
import io.pgas.internal.wire.Wire;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkFieldsTest {
    private final Participant holder = new ArrayWorld(1, 64).join(0);
    private final Pool pool = holder.pools(0).create(WorkKind.INSTANCE.poolKind());

    @Test
    void attemptsGoOnCountingWhenTheirLowBitsWrap() {
        Memory memory = pool.memory();
        try (Guard guard = pool.enter()) {
            long job = JobNode.create(memory, guard, new byte[0], 0);
            for (long attempt = 1; attempt < 1L << 33; attempt += 100_003) {
                assertEquals(
                        attempt, JobNode.claims(memory, job, JobState.of(JobState.DONE - 1, JobState.HELD, attempt)));
                JobNode.noteClaim(memory, job, attempt);
            }
        }
    }

    @Test
    void theClockLeavesOutWhatATimeNamespaceAdds() {
        assertEquals(0, HostClock.parse("").namespaceNanos());
        assertEquals(
                -4_999_999_993L,
                HostClock.parse("monotonic          -5         7\nboottime           9         0\n")
                        .namespaceNanos());
    }

    @Test
    void aRequestThatIsCutShortOrHasABadLeaseIsRefusedAndClaimsNothing() {
        Handler service = WorkKind.INSTANCE.create(holder.heap(0));
        LeasedJobs jobs = new LeasedJobs(pool, holder.heap(0));
        jobs.submit(new byte[1]);
        for (ByteBuffer request : List.of(
                request(WorkOperations.CLAIM).putLong(0).putLong(1).putInt(0),
                request(WorkOperations.CLAIM).putLong(1).putLong(0).putInt(0),
                request(WorkOperations.SUBMIT).putInt(0).putLong(-1),
                request(WorkOperations.CLAIM).putLong(Long.MAX_VALUE).putLong(1).putInt(0),
                request(WorkOperations.CLAIM).putInt(1),
                request(WorkOperations.SUBMIT).putInt(100),
                request(WorkOperations.CHANGE).put(new byte[56]).putLong(-3))) {
            assertThrows(IllegalArgumentException.class, () -> service.serve(request.flip()));
        }
        assertEquals(1, jobs.size());
        assertEquals(1, jobs.claim(1).attempt());
    }

    private ByteBuffer request(Operation<?, ?, ?> operation) {
        return Wire.allocate(96).putLong(pool.token()).putInt(0).put((byte) operation.code());
    }
}
