package io.pgas.stress.soak.replicated;

import io.pgas.Pgas;
import io.pgas.testing.model.Call;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;

/** The structures that a client has opened. */
final class Handles {
    private final Pgas pgas;
    private final Map<Integer, ToLongFunction<Call>> opened = new ConcurrentHashMap<>();

    Handles(Pgas pgas) {
        this.pgas = pgas;
    }

    /** Opens the object's structure if need be, which fails as any call may. */
    ToLongFunction<Call> of(int object) {
        Subject subject = Subject.of(object);
        int structure = subject == Subject.ENTRY ? 0 : object;
        // Not computeIfAbsent, which would have other threads wait out this one's timeout.
        if (!opened.containsKey(structure)) {
            opened.putIfAbsent(structure, subject.open(pgas, object));
        }
        return opened.get(structure);
    }
}
