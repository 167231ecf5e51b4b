package io.pgas.stress.guard;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.Segment;
import org.junit.jupiter.api.Test;

class RetiredHandleTest {
    @Test
    void closingItLeavesAloneTheSegmentThatHasComeToHaveItsPointer() {
        try (Pgas pgas = Pgas.join(PgasConfig.builder().build())) {
            Segment retired = pgas.attach(Long.BYTES);
            pgas.retire(retired.pointer());
            Segment latest = pgas.attach(Long.BYTES);
            while (!latest.pointer().equals(retired.pointer())) {
                latest.close();
                latest = pgas.attach(Long.BYTES);
            }
            retired.close();
            assertTrue(Nodes.isAttached(pgas, latest.pointer()));
            latest.close();
            assertFalse(Nodes.isAttached(pgas, latest.pointer()));
        }
    }
}
