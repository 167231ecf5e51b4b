package io.pgas.stress.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.stress.command.Installation;
import io.pgas.stress.harness.Child;
import io.pgas.stress.harness.Needs;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
