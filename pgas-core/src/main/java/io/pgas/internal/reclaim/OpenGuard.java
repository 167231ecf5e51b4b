package io.pgas.internal.reclaim;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.PointerGuard;
import io.pgas.internal.heap.PointerLayout;
import org.jspecify.annotations.Nullable;

/** The protecting half of {@link Reclamation}. A new hazard is confirmed before the old one, which may cover the word, goes. */
public final class OpenGuard implements PointerGuard {
    private final Reclamation reclamation;
    private final GlobalMemory memory;
    private @Nullable Hazards heldAt;
    private long heldToken;
    private boolean closed;

    OpenGuard(Reclamation reclamation, GlobalMemory memory) {
        this.reclamation = reclamation;
        this.memory = memory;
    }

    @Override
    public GlobalPtr protect(GlobalPtr word) {
        if (closed) {
            throw new IllegalStateException("this guard has been closed; take another from Pgas.guard()");
        }
        long value;
        if (reclamation.hazardsFor(word.bits()) instanceof ShippedHazards shipped) {
            long ticket = shipped.drawTicket();
            value = shipped.readAndPublish(word.bits(), ticket);
            if (HazardHandler.isLocal(value, word.bits())) {
                replace(shipped, ticket);
                return new GlobalPtr(value);
            }
        } else {
            value = memory.getLong(word);
        }
        return new GlobalPtr(protectFrom(value, word));
    }

    @Override
    public void close() {
        closed = true;
        replace(null, 0);
    }

    private long protectFrom(long firstRead, GlobalPtr word) {
        long value = firstRead;
        while (PointerLayout.namesSegment(value)) {
            long segment = PointerLayout.start(value);
            Hazards hazards = reclamation.hazardsFor(segment);
            long token = hazards.publish(segment);
            try {
                value = memory.getLong(word);
            } catch (RuntimeException failure) {
                hazards.withdraw(token);
                throw failure;
            }
            if (PointerLayout.start(value) == segment) {
                replace(hazards, token);
                return value;
            }
            hazards.withdraw(token);
        }
        replace(null, 0);
        return value;
    }

    private void replace(@Nullable Hazards hazards, long token) {
        if (heldAt != null) {
            heldAt.withdraw(heldToken);
        }
        heldAt = hazards;
        heldToken = token;
    }
}
