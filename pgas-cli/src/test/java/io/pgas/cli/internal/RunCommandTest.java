package io.pgas.cli.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.cli.internal.launch.JobSpec;
import io.pgas.cli.internal.syntax.UsageException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunCommandTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "-n 4 --transport aeron -cp a=b:c Main", "-n4 --transport=AERON -cp=a=b:c -- Main",
                "--class-path a=b:c --transport aeron -n=4 Main", "--class-path=a=b:c -n 4 --transport aeron Main"
            })
    void anOptionMayBeWrittenInEachUsualWay(String words) {
        assertEquals(
                new JobSpec(4, Map.of("PGAS_TRANSPORT", "aeron"), "a=b:c", List.of(), "Main", List.of()), parse(words));
    }

    @Test
    void jvmOptionsAndTheProgramsArgumentsPassUnchanged() {
        JobSpec job =
                parse("-J-Da=b=c -J-Dempty= -n 1 -J--add-opens=x/y=z -J-Dq=\"v\" -J-Xmx2g Main -n 2 --help -- @file");

        assertEquals(List.of("-Da=b=c", "-Dempty=", "--add-opens=x/y=z", "-Dq=\"v\"", "-Xmx2g"), job.jvmOptions());
        assertEquals(List.of("-n", "2", "--help", "--", "@file"), job.arguments());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Main                        | give the number of ranks
            -n four Main                | -n takes a whole number, not 'four'
            -n 0 Main                   | -n must be from 1 to 1024
            -n 1 -n 2 Main              | -n is given more than once
            -n 1 --trans shm Main       | unknown option --trans
            -n 1 -x Main                | unknown option -x
            -n 1 -Xmx2g Main            | unknown option -Xmx2g
            -n 1 --transport tcp Main   | must be auto, shm or aeron
            -n 1 -cp                    | Missing argument
            -n 1                        | Missing required parameter
            """)
    void aMistakeIsNamed(String words, String expected) {
        String message = assertThrows(UsageException.class, () -> parse(words)).getMessage();

        assertTrue(message.contains(expected), message);
    }

    private static JobSpec parse(String words) {
        return RunCommand.job(new RunCommand().syntax().parse(List.of(words.split(" ", -1))));
    }
}
