package io.pgas.stress.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import io.pgas.testing.Needs;
import io.pgas.testing.Scratch;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("processes")
class MpirunTest {
    /** Stays joined until rank 0 reads a line. */
    static final class Lingerer {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                pgas.barrier();
                if (pgas.rank() == 0) {
                    IO.println("joined by " + pgas.size());
                    IO.readln();
                }
                pgas.barrier();
            }
        }
    }

    /** Makes itself a client only after it has read the environment. */
    static final class Visitor {
        static void main() {
            try (Pgas pgas =
                    Pgas.join(PgasConfig.builder().environment().client().build())) {
                IO.println("rank " + pgas.rank() + " of " + pgas.size());
            }
        }
    }

    @Test
    void clientsDoNotTakeTheirNumberForTheServicesSize() {
        Needs.programs("mpirun.mpich");
        try (Scratch heaps = Scratch.inSharedMemory();
                Pgas _ = Pgas.join(PgasConfig.builder()
                        .mode(PgasConfig.Mode.SERVICE)
                        .directory(heaps.path())
                        .build())) {
            ProcessBuilder clients = Installation.commandUnder(
                    List.of("mpirun.mpich -launcher fork -hosts 127.0.0.1 -iface lo -n 2".split(" ")),
                    "exec",
                    "-cp",
                    Installation.TEST_CLASSES,
                    Visitor.class.getName());
            clients.environment().put("PGAS_DIR", heaps.path().toString());

            assertEquals(List.of("rank -1 of 1", "rank -1 of 1"), Installation.outputOf(clients));
        }
    }

    /** Without its own variables, Open MPI leaves a rank what prterun does: a rank, a namespace and a PMIx server. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "mpirun.openmpi --allow-run-as-root --host localhost:3 --oversubscribe"
                        + " --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo -n 3"
                        + " env -u OMPI_COMM_WORLD_RANK -u OMPI_COMM_WORLD_SIZE",
                "mpirun.mpich -launcher fork -hosts 127.0.0.1 -iface lo -pmi-port -n 3"
            })
    void aLauncherThatPutsTheSizeInNoVariableIsAskedForIt(String commandLine) {
        List<String> mpirun = List.of(commandLine.split(" "));
        Needs.programs(mpirun.getFirst());

        List<String> output = Installation.outputOf(
                Installation.commandUnder(mpirun, "exec", "-cp", Installation.TEST_CLASSES, Twice.class.getName()));

        assertEquals(
                List.of("0 of 3", "1 of 3", "2 of 3"), output.stream().sorted().toList());
    }

    /** Rank 1 throws, and rank 0 waits for an element of a queue in its own heap. */
    static final class Producer {
        static void main() throws InterruptedException {
            try (Pgas pgas = Pgas.join()) {
                var queue =
                        GlobalQueue.builder(pgas, "numbers", Codec.LONG).home(0).open();
                if (pgas.rank() == 1) {
                    throw new ArithmeticException("the root cause");
                }
                queue.take();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mpirun.openmpi --allow-run-as-root --host localhost:2 --oversubscribe"
                        + " --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo -n 2",
                "mpirun.mpich -launcher fork -hosts 127.0.0.1 -iface lo -n 2"
            })
    void anExceptionInOneRankEndsTheJobAndNamesThatRank(String commandLine) {
        List<String> mpirun = List.of(commandLine.split(" "));
        Needs.programs(mpirun.getFirst());
        ProcessBuilder builder =
                Installation.commandUnder(mpirun, "exec", "-cp", Installation.TEST_CLASSES, Producer.class.getName());

        try (Child job = Child.start("the job", builder)) {
            String errors = job.awaitFailure();

            assertTrue(errors.contains("rank 1 has failed, which ends the job: java.lang.ArithmeticException"), errors);
        }
    }

    /** Reads the environment twice, as a program may that prints its settings before it joins. */
    static final class Twice {
        static void main() {
            var _ = PgasConfig.builder().environment().build();
            try (Pgas pgas = Pgas.join()) {
                pgas.barrier();
                IO.println(pgas.rank() + " of " + pgas.size());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mpirun.openmpi --allow-run-as-root --host localhost:3 --oversubscribe"
                        + " --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo -n 3",
                "mpirun.mpich -launcher fork -hosts 127.0.0.1 -iface lo -n 3"
            })
    void aJobNeedsNoSettingAndDoesNotMeetAnotherThatIsRunning(String commandLine) {
        List<String> mpirun = List.of(commandLine.split(" "));
        Needs.programs(mpirun.getFirst());
        ProcessBuilder lingering =
                Installation.commandUnder(mpirun, "exec", "-cp", Installation.TEST_CLASSES, Lingerer.class.getName());
        try (Child first = Child.start("the first job", lingering)) {
            assertEquals("3", first.awaitLine("joined by"));

            List<String> second = Installation.outputOf(Installation.commandUnder(mpirun, "exec", "linked-list"));

            assertTrue(second.contains("nodes per rank: [32, 32, 32]"), second.toString());
            first.send("leave");
            first.awaitSuccess();
        }
    }
}
