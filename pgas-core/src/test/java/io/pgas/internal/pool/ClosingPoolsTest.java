package io.pgas.internal.pool;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Gate;
import io.pgas.internal.memory.Memory;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClosingPoolsTest {
    @Test
    void closingAtEveryStepOfADestructionLeavesNoGuardClaimed() {
        List<IllegalStateException> refusals = new ArrayList<>();
        EveryStep.check(Fate.FROZEN, () -> {
            Participant process = new ArrayWorld(1, 24).join(0);
            Heap heap = process.heap(0);
            List<Gate> gates = new ArrayList<>();
            Pool pool = new Pools(notingGates(heap.memory(), gates), heap.poolZone(), PoolGeometry.TINY).create(1);
            return new Scene(
                    process,
                    () -> {
                        try {
                            pool.destroy();
                        } catch (IllegalStateException closed) {
                            refusals.add(closed);
                        }
                    },
                    gates.getFirst()::shut,
                    () -> assertTrue(gates.getFirst().shut(), "closing would wait for a guard that nobody holds"));
        });
        assertTrue(refusals.getFirst().getMessage().contains("closed the heap"), refusals::toString);
    }

    private static Memory notingGates(Memory memory, List<Gate> gates) {
        return (Memory) Proxy.newProxyInstance(
                Memory.class.getClassLoader(), new Class<?>[] {Memory.class}, (_, method, arguments) -> {
                    if (method.getName().equals("guardedBy")) {
                        gates.add((Gate) arguments[0]);
                    }
                    return method.invoke(memory, arguments);
                });
    }
}
