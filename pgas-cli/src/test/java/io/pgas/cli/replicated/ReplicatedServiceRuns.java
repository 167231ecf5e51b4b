package io.pgas.cli.replicated;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalMap;
import io.pgas.internal.ordered.Survey;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What can happen to a replicated service, at more length than every build can afford. The layer {@code holders} runs these. */
class ReplicatedServiceRuns {
    @Test
    void rollingRestartsGiveNoErrorAndStoppingEverythingLosesNothing() {
        try (Holders holders = new Holders()) {
            Load load = new Load(holders.client());
            for (int rank = 0; rank < Holders.FOUNDERS; rank++) {
                holders.awaitReady();
                holders.stop(rank);
                load.awaitProgress();
                holders.start(rank);
            }
            holders.awaitReady();
            load.stop();

            holders.stop(0, 1, 2);
            IntStream.range(0, Holders.FOUNDERS).forEach(holders::start);
            load.verify(holders.client());
            IntStream.range(0, Holders.FOUNDERS).forEach(holders::kill);
            IntStream.range(0, Holders.FOUNDERS).forEach(holders::start);
            load.verify(holders.client());
            holders.awaitReady();
            assertEquals("", holders.output("status", "--ready"));
        }
    }

    @Test
    void growingToFiveAndDrainingBackGiveNoError() {
        try (Holders holders = new Holders()) {
            Load load = new Load(holders.client());
            holders.start(3);
            holders.start(4);
            Survey grown = holders.awaitReady();
            assertEquals(
                    Set.of(0, 1, 2, 3, 4),
                    grown.shards().stream()
                            .map(shard -> shard.members().getFirst().rank())
                            .collect(Collectors.toSet()));
            assertContains(holders.run("drain", "1").awaitFailure(), "can be replaced but not drained");

            holders.output("drain", "4");
            holders.stop(4);
            holders.start(4);
            holders.holder(4).awaitError("rank 4 has been drained");
            holders.stop(4);
            // One that is gone for good is drained all the same.
            holders.kill(3);
            holders.output("drain", "3");
            assertEquals(3, holders.awaitReady().reports().get(0).voters().size());
            load.stop();
            load.verify(holders.client());
        }
    }

    @Test
    void killingEitherSideOfAMoveLosesNothing() {
        try (Holders holders = new Holders()) {
            Load load = new Load(holders.client());
            // The moves of 32 shards overlap, so each kill finds some at every step.
            for (int victim : List.of(3, 0, 3, 1)) {
                holders.awaitReady();
                holders.start(3);
                awaitMoveTo(holders, 3);
                holders.kill(victim);
                load.awaitProgress();
                holders.start(victim);
                holders.awaitReady();

                Child drain = holders.run("drain", "3");
                drain.awaitLine("rank 3 holds");
                holders.kill(victim);
                load.awaitProgress();
                holders.start(victim);
                drain.close();
                holders.output("drain", "--timeout", "30s", "3");
                holders.kill(3);
                holders.wipe(3);
            }
            holders.awaitReady();
            load.stop();
            load.verify(holders.client());
        }
    }

    @Test
    void shardsKeepAnOwnerAndAllTheirDataWhenTheirNewHolderDiesInMidMoveForGood() {
        try (Holders holders = new Holders()) {
            Load load = new Load(holders.client());
            holders.awaitReady();
            holders.start(3);
            awaitMoveTo(holders, 3);
            holders.kill(3);
            holders.wipe(3);
            // Nobody has told the service yet that rank 3 will not return.
            load.awaitProgress();
            load.stop();
            load.verify(holders.client());

            holders.output("drain", "--timeout", "60s", "3");
            holders.awaitReady();
            load.verify(holders.clientBeside(0));
        }
    }

    @Test
    void aPrimaryThatComesBackEmptyBeforeAnybodyHasMissedItIsNoSource() {
        try (Holders holders = new Holders()) {
            Load load = new Load(holders.client());
            load.stop();
            Survey before = holders.awaitReady();
            assertTrue(before.shards().stream()
                    .anyMatch(shard -> shard.members().getFirst().rank() == 0));

            // A start takes longer than the others wait for a primary, so they sleep through it.
            List<Child> backups = List.of(holders.holder(1), holders.holder(2));
            backups.forEach(Child::pause);
            holders.kill(0);
            holders.wipe(0);
            holders.start(0);
            holders.holder(0).awaitLine("joined as");
            backups.forEach(Child::resume);

            load.verify(holders.client());
            holders.awaitReady();
            for (int rank = 0; rank < Holders.FOUNDERS; rank++) {
                load.verifyKeys(holders.clientBeside(rank));
            }
        }
    }

    @Test
    void updatesThatAreInFlightWhenAHolderLeavesOrDiesRunOnce() {
        try (Holders holders = new Holders()) {
            Increments increments = new Increments(holders.client());
            for (int leaver : List.of(0, 1, 2)) {
                holders.awaitReady();
                increments.across(() -> holders.stop(leaver));
                holders.start(leaver);
                holders.awaitReady();
                increments.across(() -> holders.kill(leaver));
                holders.start(leaver);
            }
        }
    }

    @Test
    void anOlderOrUntrustedCopyOfAHoldersFilesComesBackAsAnotherVoterAndRefills() {
        try (Holders holders = new Holders()) {
            Load load = new Load(holders.client());
            for (boolean sealed : List.of(true, false)) {
                long voter = holders.awaitReady().reports().get(1).voter();
                if (sealed) {
                    holders.stop(1);
                } else {
                    holders.kill(1);
                }
                Path older = holders.scratch().resolve("older");
                Child.run(List.of(
                        "cp", "-a", "--sparse=always", holders.directory(1).toString(), older.toString()));
                holders.start(1);
                assertEquals(voter, holders.awaitReady().reports().get(1).voter());
                load.awaitProgress();

                holders.kill(1);
                holders.wipe(1);
                Child.run(List.of("mv", older.toString(), holders.directory(1).toString()));
                holders.start(1);
                assertNotEquals(voter, holders.awaitReady().reports().get(1).voter());
                load.awaitProgress();
            }
            holders.kill(0);
            load.stop();
            load.verify(holders.clientBeside(1));
        }
    }

    @Test
    void aHolderThatComesToAnothersDirectoryGetsNeitherCopiesNorAVote() {
        try (Holders holders = new Holders()) {
            Load load = new Load(holders.client());
            holders.kill(2);
            holders.start(2, holders.directory(0));
            holders.holder(2).awaitError("has come to the directory of rank 0");
            Survey survey = holders.await(all -> all.reports().size() == 3, "all answer");
            assertTrue(survey.reports().get(2).shards().stream().allMatch(shard -> shard.identity() == 0));
            assertTrue(survey.reports().get(0).voters().stream()
                    .noneMatch(
                            voter -> voter.identity() == survey.reports().get(2).voter()));
            assertContains(
                    holders.run(
                                    "serve",
                                    "--rank",
                                    "3",
                                    "--dir",
                                    holders.directory(0).toString())
                            .awaitFailure(),
                    "of its own");
            load.stop();
        }
    }

    @Test
    void losingTwoOfThreeThrowsUntilTheLossIsAcceptedAndThenTheSurvivorHasEverything() {
        try (Holders holders = new Holders()) {
            Pgas before = holders.client(Duration.ofSeconds(10));
            holders.awaitReady();
            Load load = new Load(before);
            load.stop();
            GlobalCounter counter = GlobalCounter.open(before, "rounds");
            holders.kill(0);
            holders.kill(2);
            for (int rank : List.of(0, 2)) {
                holders.wipe(rank);
                holders.start(rank);
            }
            Survey lost =
                    holders.await(survey -> !survey.shards().isEmpty() && survey.loss(0) != null, "the loss is known");
            String cause = assertThrows(
                            PgasException.class,
                            () -> Load.map(holders.client()).size())
                    .getMessage();
            assertContains(cause, "has lost the files of half its voters");
            assertContains(holders.output("status"), lost.loss(0));

            holders.stop(0, 1, 2);
            holders.environment.put("PGAS_ACCEPT_LOSS", cause.replaceFirst(".*PGAS_ACCEPT_LOSS=", ""));
            holders.forgetService();
            IntStream.range(0, Holders.FOUNDERS).forEach(holders::start);
            holders.awaitReady();
            load.verify(holders.client());
            assertContains(
                    assertThrows(PgasException.class, counter::get).getMessage(), "restart a client that has outlived");

            // The value has been used up, and may stay.
            holders.stop(1);
            holders.start(1);
            holders.awaitReady();
            load.verify(holders.client());
        }
    }

    @Test
    void aBackupStartsAgainAfterAFailover() throws IOException {
        try (Holders holders = new Holders()) {
            holders.awaitReady();
            var map = GlobalMap.open(holders.client(), "map", Codec.LONG, Codec.BYTES);
            int entries = 2000;
            LongStream.range(0, entries).forEach(key -> map.set(key, new byte[32 << 10]));
            Path directory = Files.createDirectory(holders.scratch().resolve("backups"));
            Path file = directory.resolve("backup");

            Child backup = holders.run("backup", "--timeout", "60s", file.toString());
            Await.until(
                    () -> Stream.of(directory.toFile().listFiles()).anyMatch(partial -> partial.length() > 1 << 20),
                    () -> "the backup is reading its snapshot\n" + backup.transcript());
            backup.pause();
            holders.kill(0);
            map.set(-1L, new byte[1]);
            backup.resume();

            backup.awaitSuccess();
            assertContains(backup.errors(), "the backup starts again");
            assertEquals(List.of("backup"), List.of(directory.toFile().list()));
            map.destroy();
            assertContains(holders.output("restore", "--timeout", "60s", file.toString()), "2,001 items");
        }
    }

    @Test
    void afterEveryHolderHasLostPowerShardsThrowUntilTheLossIsAccepted() {
        try (Holders holders = new Holders()) {
            holders.awaitReady();
            Load load = new Load(holders.client());
            load.stop();
            Path backup = holders.scratch().resolve("backup");
            holders.output("backup", backup.toString());
            assertContains(holders.output("sweep"), "32 of 32 shards swept completely");

            IntStream.range(0, Holders.FOUNDERS).forEach(holders::kill);
            holders.environment.put("JAVA_TOOL_OPTIONS", "-Dio.pgas.internal.bootId=" + UUID.randomUUID());
            IntStream.range(0, Holders.FOUNDERS).forEach(holders::start);
            String cause = assertThrows(
                            PgasException.class,
                            () -> Load.map(holders.client()).size())
                    .getMessage();
            assertContains(cause, "has lost every copy that was in sync");

            holders.stop(0, 1, 2);
            holders.environment.put("PGAS_ACCEPT_LOSS", cause.replaceFirst(".*PGAS_ACCEPT_LOSS=", ""));
            holders.forgetService();
            IntStream.range(0, Holders.FOUNDERS).forEach(holders::start);
            holders.awaitReady();
            holders.output("restore", backup.toString());
            load.verify(holders.client());

            holders.stop(0, 1, 2);
            assertContains(holders.output("clean", "--dir", holders.directory(0).toString(), "shop"), "removed");
            assertTrue(Files.notExists(holders.files(0)));
        }
    }

    private static void awaitMoveTo(Holders holders, int rank) {
        holders.await(
                survey -> survey.reports().containsKey(rank)
                        && survey.reports().get(rank).shards().stream().anyMatch(shard -> shard.applied() > 0),
                "a move has begun");
    }

    private static void assertContains(String text, String part) {
        assertTrue(text.replaceAll(" +", " ").contains(part), text);
    }
}
