package io.pgas.replication.internal.consensus;

import io.pgas.internal.ordered.HolderReport.Identity;
import io.pgas.internal.wire.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.ExitUtils;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** One run of an embedded Ratis server. */
final class Ratis implements AutoCloseable {
    private static final long TRANSFER_MILLIS = 1000;
    private static final long EMPTY_ENTRY_NANOS = 1_000_000_000;
    private static final int ENTRIES_PER_SNAPSHOT = 512;

    static {
        // Loading ExitUtils replaces the application's handler with one that would hide its exceptions.
        Thread.UncaughtExceptionHandler applications = Thread.getDefaultUncaughtExceptionHandler();
        // Ratis would otherwise end the JVM for a full disk.
        ExitUtils.disableSystemExit();
        Thread.setDefaultUncaughtExceptionHandler(applications);
    }

    private final RaftGroupId group;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();
    private long nextEmptyEntry = System.nanoTime();

    /** Starts a founder with its fellows as voters, and any other with none, until the leader adds it. */
    Ratis(VoterFiles files, Agreement founding, VoterLink link, Consumer<Agreement> listener) throws IOException {
        boolean isFounder = founding.voters().contains(files.voter);
        this.group = RaftGroupId.valueOf(founding.service());
        this.server = RaftServer.newBuilder()
                .setServerId(files.voter.peerId())
                .setGroup(RaftGroup.valueOf(group, isFounder ? peersOf(founding) : List.of()))
                .setStateMachine(new AgreementMachine(founding, listener))
                .setProperties(properties(files.log(founding)))
                .setParameters(new RatisRpc(link).asParameters())
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
        try {
            server.start();
            this.division = server.getDivision(group);
        } catch (IOException | RuntimeException failure) {
            server.close();
            throw failure;
        }
    }

    RaftServer server() {
        return server;
    }

    boolean isRunning() {
        return division.getInfo().isAlive()
                || !division.getInfo().getLifeCycleState().isClosingOrClosed();
    }

    /** Returns the leader's rank, or -1 if none is known. */
    int leader() {
        RaftPeerId leader = division.getInfo().getLeaderId();
        return leader == null ? -1 : Voter.rankOf(leader.toString());
    }

    /** Returns the voters of the log's latest configuration. While that changes, they are the old ones. */
    List<Identity> voters() {
        RaftConfiguration configuration = division.getRaftConf();
        Collection<RaftPeer> old = configuration.getPreviousPeers();
        return (old.isEmpty() ? configuration.getCurrentPeers() : old)
                .stream().map(peer -> Voter.identityOf(peer.getId().toString())).toList();
    }

    /** Has the leader, which this must be, decide on commands. Gives the agreement after them. */
    CompletableFuture<ByteBuffer> submit(ByteBuffer commands) throws IOException {
        return server.submitClientRequestAsync(RaftClientRequest.newBuilder()
                        .setClientId(client)
                        .setServerId(server.getId())
                        .setGroupId(group)
                        .setCallId(calls.incrementAndGet())
                        .setMessage(Message.valueOf(ByteString.copyFrom(commands)))
                        .setType(RaftClientRequest.writeRequestType())
                        .build())
                .thenApply(Ratis::contentOf);
    }

    /** Starts to make the voters those of an agreement, if this is the leader and they differ. One thread calls it, repeatedly. */
    void alignVoters(Agreement agreement) throws IOException {
        List<RaftPeer> wanted = peersOf(agreement);
        long now = System.nanoTime();
        if (!division.getInfo().isLeaderReady()
                || idsOf(division.getRaftConf().getCurrentPeers()).equals(idsOf(wanted))) {
            nextEmptyEntry = now + EMPTY_ENTRY_NANOS;
            return;
        }
        if (now - nextEmptyEntry >= 0) {
            // Ratis sees that a new voter has caught up only by its answer to an entry that it lacked.
            // If the last such answer was lost, it would wait for the next entry.
            nextEmptyEntry = now + EMPTY_ENTRY_NANOS;
            var _ = submit(Wire.allocate(0));
        }
        // It is refused while an earlier change is under way, and tried again.
        var _ = server.setConfigurationAsync(
                new SetConfigurationRequest(client, server.getId(), group, calls.incrementAndGet(), wanted));
    }

    /** Passes the lead to the follower that is furthest on, if this has it, so that the others need not wait for an election. */
    void resign() throws IOException {
        DivisionInfo info = division.getInfo();
        if (!info.isLeader()) {
            return;
        }
        var freshest = info.getRoleInfoProto().getLeaderInfo().getFollowerInfoList().stream()
                .min(Comparator.comparingLong(follower -> follower.getLastRpcElapsedTimeMs()));
        if (freshest.isPresent() && freshest.get().getLastRpcElapsedTimeMs() < TRANSFER_MILLIS) {
            RaftPeerId successor = RaftPeerId.valueOf(freshest.get().getId().getId());
            server.transferLeadership(new TransferLeadershipRequest(
                    client, server.getId(), group, calls.incrementAndGet(), successor, TRANSFER_MILLIS));
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private static ByteBuffer contentOf(RaftClientReply reply) {
        if (!reply.isSuccess()) {
            throw new IllegalStateException(String.valueOf(reply.getException()));
        }
        return Wire.wrap(reply.getMessage().getContent().toByteArray());
    }

    private static List<RaftPeer> peersOf(Agreement agreement) {
        return agreement.voters().stream().map(Voter::peer).toList();
    }

    private static Set<RaftPeerId> idsOf(Collection<RaftPeer> peers) {
        return peers.stream().map(RaftPeer::getId).collect(Collectors.toSet());
    }

    private static RaftProperties properties(Path log) {
        RaftProperties properties = new RaftProperties();
        RaftConfigKeys.Rpc.setType(properties, new RatisRpc.Type());
        RaftServerConfigKeys.setStorageDir(properties, List.of(log.toFile()));
        // An election is over by the time that a shard's backups give up on their primary.
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(600));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(900));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, millis(150));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, millis(450));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(1000));
        // By default it shuts down for good after a pause of a minute.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, TimeUnit.DAYS));
        // The defaults would take most of a small tmpfs.
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf("256KB"));
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf("256KB"));
        RaftServerConfigKeys.Log.setWriteBufferSize(properties, SizeInBytes.valueOf("128KB"));
        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf("64KB"));
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
        RaftServerConfigKeys.Log.setPurgeGap(properties, ENTRIES_PER_SNAPSHOT);
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(properties, ENTRIES_PER_SNAPSHOT);
        RaftServerConfigKeys.Snapshot.setRetentionFileNum(properties, 2);
        return properties;
    }

    private static TimeDuration millis(long millis) {
        return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
    }
}
