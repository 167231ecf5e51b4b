package io.pgas.internal.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsParserTest {
    @Test
    void noSettingsMakeAClusterOfOneWithoutANetwork() {
        Settings settings = parse("");
        assertEquals(0, settings.rank());
        assertEquals(1, settings.size());
        assertFalse(settings.networked());
    }

    @Test
    void aMisspeltClientIsNotAskedForASize() {
        String message =
                assertThrows(PgasException.class, () -> parse("RANK=clinet")).getMessage();
        assertTrue(message.contains("clinet") && message.contains("or client"), message);
    }

    @Test
    void quantitiesTakeUnitsInAnyCase() {
        Settings settings = parse("TIMEOUT=5M HEAP_LIMIT=2G");
        assertEquals(Duration.ofMinutes(5), settings.timeout());
        assertEquals(2L << 30, settings.heapLimit());
    }

    @Test
    void aRankListensAtItsSeedUnlessToldOtherwise() {
        String cluster = "SIZE=3 SEEDS=127.0.0.1:7000,[::1]:7001 ";
        assertEquals("[::1]:7001", parse(cluster + "RANK=1").bind().toString());
        assertEquals("127.0.0.1:0", parse(cluster + "RANK=2").bind().toString());
        assertEquals(
                "127.0.0.2:7000",
                parse(cluster + "RANK=0 BIND=127.0.0.2").bind().toString());
        assertEquals(
                "127.0.0.2:9", parse(cluster + "RANK=0 BIND=127.0.0.2:9").bind().toString());
    }

    @ParameterizedTest
    @CsvSource({
        "::1, [::1]:7000",
        "fd00::7:80, [fd00::7:80]:7000",
        "fd00::, [fd00::]:7000",
        "fd00::1:0, [fd00::1:0]:7000",
        "fe80::1%eth9, [fe80::1%eth9]:7000",
        "fd00:0:0:0:0:0:0:1:80, [fd00:0:0:0:0:0:0:1]:80",
        "[::1]:0, [::1]:0"
    })
    void anIpv6AddressNeedsNoBrackets(String given, String meant) {
        Settings settings =
                parse("SIZE=2 RANK=0 ALLOW_INSECURE=true SEEDS=fd00::1:7000 ADVERTISE=fd00::2 BIND=" + given);
        assertEquals(meant, settings.bind().toString());
        assertEquals("[fd00::2]:0", String.valueOf(settings.advertise()));
        assertEquals("[[fd00::1]:7000]", settings.seeds().toString());
    }

    @Test
    void listeningBeyondLoopbackNeedsASecretOrConsent() {
        String exposed = "SIZE=2 RANK=0 BIND=192.0.2.1:7000";
        String message = assertThrows(PgasException.class, () -> parse(exposed)).getMessage();
        assertTrue(message.contains("PGAS_SECRET_FILE") && message.contains("PGAS_ALLOW_INSECURE"), message);
        assertTrue(parse(exposed + " SECRET_FILE=secret").networked());
        assertTrue(parse(exposed + " ALLOW_INSECURE=true").networked());
    }

    @Test
    void theVariablesThatKubernetesInjectsAreNotSettings() {
        assertEquals(
                1,
                parse("SERVICE_HOST=192.0.2.1 PORT_7000_UDP_ADDR=192.0.2.1 HEADLESS_PORT=x")
                        .size());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    SIZ=2                                                 | PGAS_SIZ is not a setting
                    SIZE=0 RANK=0                                         | PGAS_SIZE is '0'
                    SIZE=1025 RANK=0                                      | from 1 to 1024
                    SIZE=2 RANK=2                                         | PGAS_RANK is '2'
                    SIZE=2                                                | PGAS_RANK is not
                    SEEDS=127.0.0.1:1                                     | set PGAS_RANK=client
                    SEEDS=127.0.0.1:1 SIZE=1                              | set PGAS_RANK=client
                    SEEDS=127.0.0.1:1,127.0.0.1:2 MODE=service            | set PGAS_RANK=client
                    ACCEPT_LOSS=2/00005c1e09a7b3d1 MODE=service           | PGAS_RANK is not set
                    CLUSTER=../other                                      | PGAS_CLUSTER is '../other'
                    TRANSPORT=tcp                                         | PGAS_TRANSPORT is 'tcp'
                    TIMEOUT=30                                            | such as 30s
                    HEAP_LIMIT=99999999999999999t                         | PGAS_HEAP_LIMIT
                    MTU=1500                                              | a multiple of 32
                    SEEDS=somewhere                                       | host:port
                    BIND=a:1?term-length=1g                               | PGAS_BIND
                    SIZE=2 RANK=0 HOSTS=2 TRANSPORT=shm                   | cannot cross hosts
                    SIZE=2 RANK=0 BIND=0.0.0.0:1 ALLOW_INSECURE=true      | PGAS_ADVERTISE
                    SIZE=2 RANK=1 SEEDS=192.0.2.1:1 ALLOW_INSECURE=true   | set PGAS_BIND
                    """)
    void aBadSettingIsNamedWithItsRemedy(String settings, String expected) {
        String message =
                assertThrows(PgasException.class, () -> parse(settings)).getMessage();
        assertTrue(message.contains(expected), message);
    }

    private static Settings parse(String settings) {
        Map<String, String> environment = new HashMap<>();
        for (String setting : settings.split(" ", -1)) {
            int equals = setting.indexOf('=');
            if (equals > 0) {
                environment.put("PGAS_" + setting.substring(0, equals), setting.substring(equals + 1));
            }
        }
        return SettingsParser.parse(Setting.fromEnvironment(environment));
    }
}
