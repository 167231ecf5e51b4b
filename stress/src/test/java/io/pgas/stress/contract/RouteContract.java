package io.pgas.stress.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.RouteKind;
import io.pgas.Segment;
import io.pgas.stress.peer.Party;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs a subclass's tests once for each route. The test is the caller. The segments' owner is the caller itself on the own
 * route, and another process on the other two.
 */
@ParameterizedClass(name = "{0}")
@EnumSource(RouteKind.class)
abstract class RouteContract {
    static Pgas pgas;
    static GlobalMemory memory;
    private static Party party;

    @Parameter
    RouteKind route;

    private final Map<GlobalPtr, Segment> ownSegments = new HashMap<>();

    @BeforeParameterizedClassInvocation
    static void join(RouteKind route) {
        party = route == RouteKind.OWN ? null : Party.over(route);
        pgas = party == null ? Pgas.join(PgasConfig.builder().build()) : party.pgas();
        memory = pgas.memory();
        assertEquals(route, pgas.routeKind(owner()));
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void leave() {
        if (party == null) {
            pgas.close();
        } else {
            party.close();
        }
    }

    static int owner() {
        return pgas.size() - 1;
    }

    static byte[] read(GlobalPtr pointer, int length) {
        byte[] bytes = new byte[length];
        memory.get(pointer, MemorySegment.ofArray(bytes));
        return bytes;
    }

    static void assertOwnerSees(byte[] expected, GlobalPtr pointer) {
        int seen = party == null
                ? Arrays.hashCode(read(pointer, expected.length))
                : Integer.parseInt(party.peer().ask("hash", pointer.bits(), expected.length));
        assertEquals(Arrays.hashCode(expected), seen, "the hash of what the owner reads");
    }

    GlobalPtr attach(long bytes) {
        if (party != null) {
            return party.peer().attach(bytes);
        }
        Segment segment = pgas.attach(bytes);
        ownSegments.put(segment.pointer(), segment);
        return segment.pointer();
    }

    void detach(GlobalPtr segment) {
        if (party == null) {
            ownSegments.remove(segment).close();
        } else {
            party.peer().detach(segment);
        }
    }
}
