package io.pgas.internal.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasConfig;
import io.pgas.PgasException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsFileTest {
    @TempDir
    Path directory;

    @Test
    void keysMayBeWrittenInSeveralWaysAndTheEnvironmentWins() throws IOException {
        Path file = write(
                "\uFEFF# shop\r\npgas.mode = service \r\nPGAS_SIZE=3\r\nrank: 1\r\npgas.heap-limit=2m\r\nmtu=\r\n");
        Settings settings = SettingsParser.parse(
                Setting.fromEnvironment(Map.of("PGAS_CONFIG_FILE", file.toString(), "PGAS_RANK", "2")));
        assertEquals(
                List.of(true, 3, 2, 2L << 20),
                List.of(settings.service(), settings.size(), settings.rank(), settings.heapLimit()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            pgas.sise=3                    | 'pgas.sise' in
            pgas.mtu=1408;pgas.mtu=8192    | sets pgas.mtu twice
            pgas.dir='/var/lib/pgas'       | give the plain path
            pgas.dir=~/pgas                | give the plain path
            pgas.dir=/var/lib/pgas # local | give the comment a line of its own
            pgas.timeout=soon              | PGAS_TIMEOUT is 'soon'
            pgas.accept-loss=true          | PGAS_ACCEPT_LOSS is 'true'
            pgas.rank=client;pgas.mode=job | only a service has clients
            pgas.dir=\\users               | cannot read settings from
            """)
    void aMistakeIsNamed(String lines, String complaint) throws IOException {
        Path file = write(lines.replace(';', '\n'));
        String message = assertThrows(
                        PgasException.class,
                        () -> PgasConfig.builder().configFile(file).build())
                .getMessage();
        assertTrue(message.contains(complaint), message);
    }

    private Path write(String text) throws IOException {
        return Files.writeString(directory.resolve("pgas.properties"), text);
    }
}
