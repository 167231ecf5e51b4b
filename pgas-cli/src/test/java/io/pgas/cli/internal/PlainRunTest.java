package io.pgas.cli.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainRunTest {
    @ParameterizedTest
    @ValueSource(
            strings = {"run -n 1 a", "run -n 999 a --help -n 3 @file", "run -n 4 -cp x:y a -cp z", "run -n 2 a -- b"})
    void readsAPlainCommandAsTheFullParserDoes(String line) {
        String[] words = line.split(" ", -1);
        RunCommand full = (RunCommand) PgasCommand.parser(List.of(RunCommand.class))
                .parseArgs(words)
                .subcommand()
                .commandSpec()
                .userObject();

        assertEquals(full.job(), PlainRun.parse(List.of(words)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "run -n 4",
                "run -n 0 a",
                "run -n 2000 a",
                "run -n 4 --help",
                "run -n 4 -cp x",
                "run -n 4 -cp -n a",
                "run -n 4 --hosts 2 a",
                "exec -n 4 a"
            })
    void leavesEverythingElseToTheFullParser(String line) {
        assertNull(PlainRun.parse(List.of(line.split(" ", -1))));
    }
}
