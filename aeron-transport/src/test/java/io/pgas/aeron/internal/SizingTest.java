package io.pgas.aeron.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SizingTest {
    @ParameterizedTest
    @CsvSource({"1, 8192, 1024", "4, 8192, 1024", "4, 64, 256", "4, 0, 64", "16, 8192, 512", "128, 65536, 64"})
    void termsShrinkWithSpaceAndRanks(int ranks, long freeMebibytes, int termKibibytes) {
        assertEquals(
                termKibibytes << 10,
                Sizing.choose(ranks, 0, freeMebibytes << 20).termLength());
    }

    @ParameterizedTest
    @CsvSource({"2, 0, true, 65472", "2, 0, false, 1408", "2, 1500, true, 1472", "128, 0, true, 8192"})
    void theMtuFollowsTheSettingTheDestinationAndTheTerm(int ranks, int setting, boolean loopback, int mtu) {
        assertEquals(mtu, Sizing.choose(ranks, setting, 8L << 30).mtu(loopback));
    }
}
