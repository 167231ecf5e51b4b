package io.pgas.cli.internal.linktest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TournamentTest {
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 7, 8, 65, 128})
    void everyTwoRanksMeetExactlyOnceAndAgreeOnTheRound(int size) {
        Tournament tournament = new Tournament(size);
        for (int rank = 0; rank < size; rank++) {
            Set<Integer> met = new HashSet<>();
            for (int round = 0; round < tournament.rounds(); round++) {
                int partner = tournament.partner(rank, round);
                assertTrue(partner >= 0 && partner < size && met.add(partner));
                assertEquals(rank, tournament.partner(partner, round));
            }
            met.add(rank);
            assertEquals(size, met.size());
        }
    }
}
