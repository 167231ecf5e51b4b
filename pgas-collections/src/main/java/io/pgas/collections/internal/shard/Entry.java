package io.pgas.collections.internal.shard;

import java.nio.ByteBuffer;

/** An entry of an {@link OperationTable}. Each shape of entry writes and reads its own messages. */
sealed interface Entry<A> permits Operation, LongOperation, KeyOperation, Condition {
    /** Runs in the owner: reads the arguments that follow a request's header, and returns the reply. */
    ByteBuffer serve(A algorithm, ByteBuffer arguments);
}
