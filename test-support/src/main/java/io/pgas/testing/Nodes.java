package io.pgas.testing;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.Pgas;

/** Looks at what has become of retired segments. */
public final class Nodes {
    /** Attaching this many bytes makes a rank with few guards collect first. */
    public static final long PROVOKES_COLLECTION = 256 << 10;

    private Nodes() {}

    /** Attaches a word that points to itself, and so is both a node and the link to it. */
    public static GlobalPtr selfLinked(Pgas owner) {
        GlobalPtr node = owner.attach(Long.BYTES).pointer();
        owner.memory().putLong(node, node.bits());
        return node;
    }

    public static void collect(Pgas owner) {
        owner.attach(PROVOKES_COLLECTION).close();
    }

    public static boolean isAttached(Pgas pgas, GlobalPtr node) {
        try {
            pgas.memory().getLong(node);
            return true;
        } catch (InvalidPointerException stale) {
            return false;
        }
    }

    public static void awaitDetached(Pgas pgas, GlobalPtr node) {
        Await.until(() -> !isAttached(pgas, node), () -> node + " is detached");
    }

    /** Returns once the owner has looked for dead holders, from start to end, since this was called. */
    public static void awaitSearchForTheDead(Pgas owner) {
        for (int round = 0; round < 2; round++) {
            GlobalPtr marker = selfLinked(owner);
            owner.retire(marker);
            awaitDetached(owner, marker);
        }
    }
}
