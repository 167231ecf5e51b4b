package io.pgas.internal.ordered;

import io.pgas.PgasException;
import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** This process's subscriptions to conditions in one replicated shard. They lie with the primary, and end when that changes. */
final class Watches {
    private final Set<Watch> open = new LinkedHashSet<>();

    /** Returns the completion for a subscription's request. {@code ending} is told once, with whether others wait. */
    Completion add(Completion ending) {
        Watch watch = new Watch(ending);
        open.add(watch);
        return watch;
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    /** Fails every subscription. Its waiters then try again, and subscribe anew. */
    void failAll(RuntimeException failure) {
        List.copyOf(open).forEach(watch -> watch.failed(failure));
    }

    private final class Watch implements Completion {
        private final Completion ending;

        Watch(Completion ending) {
            this.ending = ending;
        }

        @Override
        public void succeeded(ByteBuffer reply) {
            if (Wire.getByte(reply) != ShardMessages.RESULT) {
                failed(new PgasException("the shard has another primary"));
            } else if (open.remove(this)) {
                ending.succeeded(reply);
            }
        }

        @Override
        public void failed(RuntimeException failure) {
            if (open.remove(this)) {
                ending.failed(failure);
            }
        }
    }
}
