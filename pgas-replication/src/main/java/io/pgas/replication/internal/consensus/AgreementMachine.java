package io.pgas.replication.internal.consensus;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.MD5FileUtil;
import org.jspecify.annotations.Nullable;

/** Ratis's state machine: it applies {@link Commands} to the founding agreement. */
final class AgreementMachine extends BaseStateMachine {
    private final SimpleStateMachineStorage storage = new SimpleStateMachineStorage();
    private final Consumer<Agreement> listener;
    private volatile Agreement agreement;

    AgreementMachine(Agreement founding, Consumer<Agreement> listener) {
        this.agreement = founding;
        this.listener = listener;
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage raftStorage) throws IOException {
        super.initialize(server, group, raftStorage);
        storage.init(raftStorage);
        getLifeCycle().startAndTransition(() -> load(storage.getLatestSnapshot()));
    }

    @Override
    public void pause() {
        getLifeCycle().transition(LifeCycle.State.PAUSING);
        getLifeCycle().transition(LifeCycle.State.PAUSED);
    }

    @Override
    public void reinitialize() throws IOException {
        getLifeCycle().startAndTransition(() -> load(storage.loadLatestSnapshot()));
    }

    @Override
    public StateMachineStorage getStateMachineStorage() {
        return storage;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        agreement = Commands.apply(
                agreement,
                Wire.wrap(entry.getStateMachineLogEntry().getLogData().toByteArray()));
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        listener.accept(agreement);
        return CompletableFuture.completedFuture(Message.valueOf(ByteString.copyFrom(encode())));
    }

    @Override
    public long takeSnapshot() throws IOException {
        TermIndex last = getLastAppliedTermIndex();
        Path path = storage.getSnapshotFile(last.getTerm(), last.getIndex()).toPath();
        VoterFiles.writeDurably(path, encode());
        storage.updateLatestSnapshot(new SingleFileSnapshotInfo(
                new FileInfo(path, MD5FileUtil.computeAndSaveMd5ForFile(path.toFile())), last));
        return last.getIndex();
    }

    private ByteBuffer encode() {
        return agreement.write(new MessageBuilder()).build();
    }

    private void load(@Nullable SingleFileSnapshotInfo snapshot) throws IOException {
        if (snapshot != null) {
            agreement = Agreement.read(
                    Wire.wrap(Files.readAllBytes(snapshot.getFile().getPath())));
            setLastAppliedTermIndex(snapshot.getTermIndex());
            listener.accept(agreement);
        }
    }
}
