package io.pgas.replication.internal.consensus;

import io.pgas.replication.internal.consensus.VoterLink.Kind;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Objects;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/** Carries Ratis's messages over a {@link VoterLink}, so that it needs no port or secret of its own. */
record RatisRpc(VoterLink link) implements RaftServerRpc, ServerFactory {
    private static final String PARAMETER = "pgas.rpc";

    /** Ratis makes this by its name. */
    public static final class Type implements RpcType {
        public Type() {}

        @Override
        public String name() {
            return Type.class.getName();
        }

        @Override
        public RpcFactory newFactory(Parameters parameters) {
            return Objects.requireNonNull(parameters.get(PARAMETER, RatisRpc.class));
        }
    }

    Parameters asParameters() {
        Parameters parameters = new Parameters();
        parameters.put(PARAMETER, this, RatisRpc.class);
        return parameters;
    }

    /** Answers another voter's request. One that is meant for an earlier voter of this rank is refused. */
    static ByteBuffer serve(RaftServer server, Kind kind, ByteBuffer body) throws IOException {
        MessageLite reply = switch (kind) {
            case REQUEST_VOTE -> {
                RequestVoteRequestProto request = RequestVoteRequestProto.parseFrom(body);
                yield addressed(server, request.getServerRequest()).requestVote(request);
            }
            case APPEND_ENTRIES -> {
                AppendEntriesRequestProto request = AppendEntriesRequestProto.parseFrom(body);
                yield addressed(server, request.getServerRequest()).appendEntries(request);
            }
            case INSTALL_SNAPSHOT -> {
                InstallSnapshotRequestProto request = InstallSnapshotRequestProto.parseFrom(body);
                yield addressed(server, request.getServerRequest()).installSnapshot(request);
            }
            case START_ELECTION -> {
                StartLeaderElectionRequestProto request = StartLeaderElectionRequestProto.parseFrom(body);
                yield addressed(server, request.getServerRequest()).startLeaderElection(request);
            }
            case REPORT, PROPOSE, LATEST -> throw new IllegalArgumentException(kind + " is not for Ratis");
        };
        return ByteBuffer.wrap(reply.toByteArray());
    }

    /**
     * A follower answers a heartbeat with the end of its own log, which may hold entries that the leader has not compared. Ratis
     * 3.2.2 would count those as stored there (RATIS-2605), so the reply is cut to what the request has proved.
     */
    static AppendEntriesReplyProto capped(AppendEntriesRequestProto request, AppendEntriesReplyProto reply) {
        long proved = request.getEntriesCount() > 0
                ? request.getEntries(request.getEntriesCount() - 1).getIndex()
                : request.hasPreviousLog() ? request.getPreviousLog().getIndex() : -1;
        return reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS && reply.getNextIndex() > proved + 1
                ? reply.toBuilder().setNextIndex(proved + 1).build()
                : reply;
    }

    @Override
    public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
        return RequestVoteReplyProto.parseFrom(call(Kind.REQUEST_VOTE, request.getServerRequest(), request));
    }

    @Override
    public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) throws IOException {
        return capped(
                request,
                AppendEntriesReplyProto.parseFrom(call(Kind.APPEND_ENTRIES, request.getServerRequest(), request)));
    }

    @Override
    public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request) throws IOException {
        return InstallSnapshotReplyProto.parseFrom(call(Kind.INSTALL_SNAPSHOT, request.getServerRequest(), request));
    }

    @Override
    public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
            throws IOException {
        return StartLeaderElectionReplyProto.parseFrom(call(Kind.START_ELECTION, request.getServerRequest(), request));
    }

    @Override
    public RaftServerRpc newRaftServerRpc(RaftServer server) {
        return this;
    }

    @Override
    public RpcType getRpcType() {
        return new Type();
    }

    @Override
    public InetSocketAddress getInetSocketAddress() {
        return InetSocketAddress.createUnresolved("pgas", 0);
    }

    @Override
    public void addRaftPeers(Collection<RaftPeer> peers) {}

    @Override
    public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {}

    @Override
    public void start() {}

    @Override
    public void close() {}

    private ByteBuffer call(Kind kind, RaftRpcRequestProto header, MessageLite request) throws IOException {
        return link.call(
                Voter.rankOf(header.getReplyId().toStringUtf8()), kind, ByteBuffer.wrap(request.toByteArray()));
    }

    private static RaftServer addressed(RaftServer server, RaftRpcRequestProto header) throws IOException {
        if (!header.getReplyId().equals(server.getId().toByteString())) {
            throw new IOException(
                    "voter " + header.getReplyId().toStringUtf8() + " has lost its log, and is now " + server.getId());
        }
        return server;
    }
}
