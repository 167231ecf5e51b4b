package io.pgas.stress.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.stress.peer.Peer;
import io.pgas.stress.peer.PeerProgram;
import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("processes")
class LeftoversTest {
    @Test
    void aJobStartsOverTheFilesOfACrashedOneOfTheSameNameAndAnotherSize() {
        try (Ranks ranks = new Ranks(3, Layout.AERON)) {
            crash(ranks.program(PeerProgram.class));
            assertFalse(ranks.heaps().contents().isEmpty());
            runJob(ranks, ranks.cluster());
            assertEquals(List.of(), ranks.heaps().contents());
        }
    }

    @Test
    void startingRemovesDeadJobsAndSparesLiveOnesServicesAndStrangersFiles() throws IOException {
        try (Ranks ranks = new Ranks(1, Layout.SHM)) {
            Peer stopped = new Peer(ranks.program(PeerProgram.class).start(0));
            GlobalPtr word = stopped.attach(8);
            stopped.process().pause();
            Path live = ranks.heaps().contents().getFirst();
            Path stranger = Files.createDirectory(Path.of(live + "-notes"));
            Files.writeString(stranger.resolve("notes"), "not a cluster");
            Files.createSymbolicLink(Path.of(live + "-link"), stranger);
            crash(ranks.program(PeerProgram.class).env("PGAS_CLUSTER", "shop").env("PGAS_MODE", "service"));
            Set<Path> spared = Set.copyOf(ranks.heaps().contents());
            crash(ranks.program(PeerProgram.class).env("PGAS_CLUSTER", "crashed"));
            assertTrue(ranks.heaps().contents().size() > spared.size());
            assertTrue(ranks.heaps().contents().stream()
                    .anyMatch(path -> path.toString().contains(".shop/")));

            runJob(ranks, "newcomer");
            assertEquals(spared, Set.copyOf(ranks.heaps().contents()));
            stopped.process().resume();
            assertEquals("0", stopped.ask("add", word.bits(), 1));
        }
    }

    @Test
    void anotherUsersDeadJobOfTheSameNameIsNeitherInTheWayNorRemoved() {
        Needs.root();
        try (Ranks ranks = new Ranks(2, Layout.SHM)) {
            crash(ranks.program(PeerProgram.class).asAnotherUser());
            Set<Path> theirs = Set.copyOf(ranks.heaps().contents());
            assertFalse(theirs.isEmpty());
            runJob(ranks, ranks.cluster());
            assertEquals(theirs, Set.copyOf(ranks.heaps().contents()));
        }
    }

    private static void crash(Program program) {
        Peer peer = new Peer(program.start(0));
        peer.attach(8);
        peer.process().kill();
    }

    private static void runJob(Ranks beside, String name) {
        try (LocalCluster job = LocalCluster.start(
                2, config -> config.cluster(name).directory(beside.heaps().path()))) {
            job.run(Pgas::barrier);
        }
    }
}
