package io.pgas;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Nodes;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

class RetiredHandleTest {
    @Test
    void closingItLeavesAloneTheSegmentThatHasComeToHaveItsPointer() {
        closeOnceItsPointerNamesAnother((pgas, segment) -> pgas.retire(segment.pointer()));
    }

    @Test
    void soDoesClosingAHandleAgain() {
        closeOnceItsPointerNamesAnother((_, segment) -> segment.close());
    }

    private static void closeOnceItsPointerNamesAnother(BiConsumer<Pgas, Segment> ending) {
        try (Pgas pgas = Pgas.join(PgasConfig.builder().build())) {
            Segment bystander = pgas.attach(Long.BYTES);
            Segment ended = pgas.attach(Long.BYTES);
            ending.accept(pgas, ended);
            Segment latest = pgas.attach(Long.BYTES);
            while (!latest.pointer().equals(ended.pointer())) {
                latest.close();
                latest = pgas.attach(Long.BYTES);
            }
            ended.close();
            assertTrue(Nodes.isAttached(pgas, latest.pointer()));
            latest.close();
            assertFalse(Nodes.isAttached(pgas, latest.pointer()));
            bystander.close();
            assertFalse(Nodes.isAttached(pgas, bystander.pointer()), "other slots' wraps kept it from closing");
        }
    }
}
