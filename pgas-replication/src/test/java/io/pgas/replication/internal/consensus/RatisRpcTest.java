package io.pgas.replication.internal.consensus;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.TermIndexProto;
import org.junit.jupiter.api.Test;

class RatisRpcTest {
    private static final AppendEntriesRequestProto HEARTBEAT = AppendEntriesRequestProto.newBuilder()
            .setPreviousLog(TermIndexProto.newBuilder().setTerm(2).setIndex(4))
            .build();

    @Test
    void aSuccessCountsForNoMoreThanItsRequestHasCompared() {
        assertEquals(5, nextIndex(HEARTBEAT, AppendResult.SUCCESS, 9));
        assertEquals(0, nextIndex(AppendEntriesRequestProto.getDefaultInstance(), AppendResult.SUCCESS, 9));
        AppendEntriesRequestProto append = HEARTBEAT.toBuilder()
                .addEntries(LogEntryProto.newBuilder().setIndex(5))
                .addEntries(LogEntryProto.newBuilder().setIndex(6))
                .build();
        assertEquals(7, nextIndex(append, AppendResult.SUCCESS, 9));
    }

    @Test
    void otherRepliesPassUnchanged() {
        assertEquals(3, nextIndex(HEARTBEAT, AppendResult.SUCCESS, 3));
        assertEquals(9, nextIndex(HEARTBEAT, AppendResult.INCONSISTENCY, 9));
    }

    private static long nextIndex(AppendEntriesRequestProto request, AppendResult result, long replied) {
        return RatisRpc.capped(
                        request,
                        AppendEntriesReplyProto.newBuilder()
                                .setResult(result)
                                .setNextIndex(replied)
                                .build())
                .getNextIndex();
    }
}
