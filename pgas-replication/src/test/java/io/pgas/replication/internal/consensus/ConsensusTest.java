package io.pgas.replication.internal.consensus;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.ordered.HolderReport.Identity;
import io.pgas.internal.ordered.Replication;
import io.pgas.internal.route.Completion;
import io.pgas.replication.internal.protocol.ShardConfig;
import io.pgas.testing.Await;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real voters, with one thread for their network and no copies. */
@Tag("slow")
class ConsensusTest {
    private final Scratch scratch = Scratch.inSharedMemory();
    private final ExecutorService network = Executors.newSingleThreadExecutor();
    private final Map<Integer, Node> nodes = new ConcurrentHashMap<>();
    private final AtomicLong messages = new AtomicLong();
    private volatile double lossRate;

    @AfterEach
    void close() {
        List.copyOf(nodes.keySet()).forEach(rank -> nodes.remove(rank).consensus.close());
        network.close();
        scratch.close();
    }

    @Test
    void aVoterCatchesUpFromASnapshotAndAHostsSecondHolderLearnsWithoutAVote() throws IOException {
        for (int rank = 0; rank < 4; rank++) {
            new Node(rank, "host-" + Math.min(rank, 2));
        }
        Node first = nodes.get(0);
        while (!hasSnapshot("host-0") || !hasSnapshot("host-2")) {
            advance(first);
        }
        nodes.remove(1).consensus.close();
        Node empty = new Node(1, "another-host");
        Identity voter = new Identity(1, empty.consensus.voter().identity());
        Await.until(() -> first.consensus.voters().contains(voter), () -> "the empty holder votes");
        assertTrue(hasSnapshot("another-host"));
        assertEquals(3, first.consensus.voters().size());

        Node second = nodes.get(3);
        advance(second);
        assertFalse(second.consensus.hasLeader());
        // The majority now needs the voter that began from the snapshot.
        nodes.remove(2).consensus.close();
        advance(empty);
        Await.until(() -> empty.latest.equals(first.latest) && second.latest.equals(first.latest), () -> "all agree");
    }

    @Test
    void aNewVoterWhoseAnswerToTheWholeLogWasLostVotesThoughNothingMoreIsProposed() throws IOException {
        for (int rank = 0; rank < 4; rank++) {
            new Node(rank, "host-" + rank);
        }
        Node first = nodes.get(0);
        advance(first);
        nodes.remove(1).consensus.close();
        Node empty = new Node(1, "another-host");
        empty.losesAnswerToEntries = true;

        Identity voter = new Identity(1, empty.consensus.voter().identity());
        Await.until(() -> first.consensus.voters().contains(voter), () -> "the empty holder votes");
        assertFalse(empty.losesAnswerToEntries);
    }

    @Test
    void theApplicationKeepsItsHandlerOfUncaughtExceptions() throws IOException {
        for (int rank = 0; rank < 4; rank++) {
            new Node(rank, "host-" + rank);
        }
        advance(nodes.get(0));

        // The test's JVM sets none, and Ratis may have been loaded by an earlier test.
        assertNull(Thread.getDefaultUncaughtExceptionHandler());
    }

    @Test
    void everyHolderVotesAgainThroughLostMessagesRestartsAndLostFiles() throws IOException {
        String[] hosts = {"host-0", "host-1", "host-2", "host-3"};
        for (int rank = 0; rank < hosts.length; rank++) {
            new Node(rank, hosts[rank]);
        }
        ThreadLocalRandom random = ThreadLocalRandom.current();
        for (int round = 0; round < Integer.getInteger("pgas.voters.rounds", 1); round++) {
            awaitAllVoting();
            lossRate = random.nextDouble(0.4);
            int emptied = random.nextInt(hosts.length);
            hosts[emptied] = "new-host-" + round;
            restart(emptied, hosts[emptied]);
            for (int more = random.nextInt(3); more > 0; more--) {
                long end = messages.get() + random.nextInt(40);
                Await.until(() -> messages.get() >= end, () -> "the voters talk");
                int rank = random.nextInt(hosts.length);
                restart(rank, hosts[rank]);
            }
            // Further loss would cause elections, whose entries would hide a voter that is stuck.
            Await.until(() -> !nodes.get(emptied).consensus.voters().isEmpty(), () -> "the empty holder has a log");
            lossRate = 0;
        }
        awaitAllVoting();
    }

    private void restart(int rank, String host) throws IOException {
        nodes.remove(rank).consensus.close();
        new Node(rank, host);
    }

    private void awaitAllVoting() {
        Set<Identity> all = nodes.values().stream()
                .map(node -> node.consensus.voter())
                .map(voter -> new Identity(voter.rank(), voter.identity()))
                .collect(Collectors.toSet());
        Await.until(
                () -> nodes.values().stream()
                        .allMatch(
                                node -> node.consensus.hasLeader() && all.equals(Set.copyOf(node.consensus.voters()))),
                () -> "all of " + all + " vote: "
                        + nodes.values().stream()
                                .map(node -> node.consensus.hasLeader() + " " + node.consensus.voters())
                                .toList());
    }

    private boolean isLost() {
        messages.incrementAndGet();
        return ThreadLocalRandom.current().nextDouble() < lossRate;
    }

    @SuppressWarnings("EnumOrdinal")
    private static boolean hasEntries(ByteBuffer request) {
        try {
            return request.get(1) == VoterLink.Kind.APPEND_ENTRIES.ordinal()
                    && AppendEntriesRequestProto.parseFrom(request.duplicate().position(2))
                                    .getEntriesCount()
                            > 0;
        } catch (IOException malformed) {
            throw new UncheckedIOException(malformed);
        }
    }

    private static void advance(Node node) {
        Await.until(() -> node.latest != null, () -> "the service is founded");
        ShardConfig config = node.latest.config(0);
        long[] proposed = {System.nanoTime() - Duration.ofSeconds(1).toNanos()};
        Await.until(
                () -> {
                    if (System.nanoTime() - proposed[0] > Duration.ofMillis(250).toNanos()) {
                        proposed[0] = System.nanoTime();
                        node.consensus.propose(0, new ShardConfig(config.epoch() + 1, config.members()));
                    }
                    return node.latest.config(0).epoch() > config.epoch();
                },
                () -> "the voters decide on epoch " + (config.epoch() + 1));
    }

    private boolean hasSnapshot(String host) throws IOException {
        List<Path> directories;
        try (Stream<Path> voters = Files.list(scratch.path().resolve(host))) {
            directories =
                    voters.filter(path -> path.toString().endsWith(".voter")).toList();
        }
        Agreement known = nodes.get(0).latest;
        for (Path voter : known == null ? List.<Path>of() : directories) {
            String[] names = voter.resolve(
                            "log-" + Long.toHexString(known.id()),
                            known.service().toString(),
                            "sm")
                    .toFile()
                    .list();
            if (names != null && Stream.of(names).anyMatch(name -> name.matches("snapshot\\.\\d+_\\d+"))) {
                return true;
            }
        }
        return false;
    }

    private final class Node implements Consensus.Listener {
        final Consensus consensus;
        volatile Agreement latest;
        volatile boolean losesAnswerToEntries;

        Node(int rank, String host) throws IOException {
            Path directory = Files.createDirectories(scratch.path().resolve(host));
            consensus = new Consensus(
                    new Replication.Context(
                            directory, rank, 4, 0, Await.PATIENCE, this::send, network, null, 0, _ -> {}),
                    this);
            nodes.put(rank, this);
            consensus.start();
        }

        @Override
        public List<CopyState> copies() {
            return Collections.nCopies(Replication.SHARDS, CopyState.NONE);
        }

        @Override
        public void found(Agreement first) {}

        @Override
        public void onAgreed(Agreement agreement) {
            latest = agreement;
        }

        private void send(int rank, ByteBuffer request, Completion completion) {
            Node target = nodes.get(rank);
            if (isLost() || target == null) {
                completion.failed(new IllegalStateException("rank " + rank + " is down"));
                return;
            }
            boolean hasEntries = hasEntries(request);
            target.consensus.serve(request.position(1), reply -> {
                if (isLost() || (hasEntries && target.losesAnswerToEntries && reply.get(0) != 0)) {
                    target.losesAnswerToEntries = false;
                    completion.failed(new IllegalStateException("the answer was lost"));
                    return;
                }
                try {
                    completion.succeeded(reply);
                } catch (IllegalStateException refusal) {
                    completion.failed(refusal);
                }
            });
        }
    }
}
