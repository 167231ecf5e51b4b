package io.pgas.collections.internal.shard;

import io.pgas.collections.internal.shard.ShardHandler.Target;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.LocalCopy;
import org.jspecify.annotations.Nullable;

/** Reads a replicated shard's keys from its copy on this host, where that is known to be current. Any number of threads may share it. */
final class CopyReader<A> {
    /** A read fails whenever an entry is applied meanwhile, and that takes far less time than a trip to the primary. */
    private static final int ATTEMPTS = 3;

    private record Opened<A>(LocalCopy copy, A algorithm) {}

    private final OperationTable<A> table;
    private final Target target;

    /** Not synchronized: a race only makes this immutable value twice. */
    private @Nullable Opened<A> opened;

    CopyReader(OperationTable<A> table, Target target) {
        this.table = table;
        this.target = target;
    }

    /** Returns the operation's result, or {@link KeyOperation#UNSURE} if the primary must be asked. */
    @SuppressWarnings("ReferenceEquality") // A sentinel, and that very copy.
    byte @Nullable [] read(KeyOperation<A> operation, long hash, byte[] key) {
        KeyOperation.Body<A> peek = operation.peek();
        LocalCopy copy = peek == null ? null : target.route().localCopy();
        if (peek == null || copy == null) {
            return KeyOperation.UNSURE;
        }
        long stripe = Handler.stripeOf(hash);
        try {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                long version = copy.beginRead(stripe);
                if (version != LocalCopy.UNREADABLE) {
                    Opened<A> known = opened;
                    boolean isNew = known == null || known.copy != copy;
                    Opened<A> way = known == null || isNew
                            ? new Opened<>(copy, table.open(copy.heap(), target.token(), target.parameter()))
                            : known;
                    byte[] result = peek.apply(way.algorithm, hash, key, Shard.NO_BYTES, Shard.NO_BYTES);
                    if (copy.wasCurrent(version, stripe)) {
                        if (isNew) {
                            opened = way;
                        }
                        return result;
                    }
                }
            }
        } catch (RuntimeException | InternalError unreadable) {
            // The copy was changing, or has been unmapped. If there is a real cause, the primary names it.
        }
        return KeyOperation.UNSURE;
    }
}
