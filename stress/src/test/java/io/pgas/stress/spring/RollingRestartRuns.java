package io.pgas.stress.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.stress.spring.Findings.Promise;
import io.pgas.testing.Child;
import io.pgas.testing.Ports;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs the fat jars that stress/layers/spring has built. The controls show that each check can fail. */
class RollingRestartRuns {
    @AutoClose
    private final Deployment deployment = new Deployment();

    /** One step of the restart, since each start of Spring costs ten seconds of a core. The next test replaces every instance. */
    @Test
    void aRollingRestartAndAKilledHolderGoUnnoticed() throws IOException {
        try (ZipFile jar = new ZipFile(Instance.jar(1).toFile())) {
            assertFalse(jar.stream().anyMatch(entry -> entry.getName().contains("ratis")), "a client has Ratis");
        }
        deployment.start(3);
        deployment.awaitJobOnEveryInstance();
        deployment.awaitReadiness(true);

        deployment.killHolder(0);
        deployment.replaceOldestWith(1);
        deployment.awaitJobOnEveryInstance();

        deployment.awaitReadiness(false);
        assertTrue(deployment.health().contains("UP"), deployment::health);
        assertEquals("1", deployment.get("/sessions"));
        assertTrue(deployment.get("/actuator/metrics/cache.gets").contains("prices"));
        assertEquals(Map.of(), deployment.finish());
    }

    /** The lock and the topic each have one primary, so only this is sure to kill theirs. */
    @Test
    void everyHolderIsKilledAndThenRestartedInTurn() {
        deployment.start(3);
        for (int rank = 0; rank < 3; rank++) {
            deployment.awaitReadiness(true);
            deployment.killHolder(rank);
            deployment.startHolder(rank);
            deployment.replaceOldestWith(2 - rank % 2);
            deployment.awaitJobOnEveryInstance();
        }
        for (int rank = 0; rank < 3; rank++) {
            deployment.awaitReadiness(true);
            deployment.stopHolder(rank);
            deployment.startHolder(rank);
        }
        assertEquals(Map.of(), deployment.finish());
    }

    @Test
    void withOneCopyRequestsFail() {
        deployment.start(1);
        for (int rank = 0; rank < 3; rank++) {
            deployment.killHolder(rank);
        }
        assertTrue(deployment.health().contains("DOWN"), deployment::health);
        assertBroken(Promise.NO_REQUEST_FAILS);
    }

    @Test
    void withoutTheRepositorySessionsAreLost() {
        deployment.start(3, "--pgas.session.enabled=false");
        assertBroken(Promise.NO_SESSION_IS_LOST);
    }

    @Test
    void withACacheEachPricesDiffer() {
        deployment.start(3, "--pgas.cache.prefix=${random.uuid}");
        assertBroken(Promise.THE_CACHE_IS_SHARED);
    }

    @Test
    void withALockEachTheJobsOverlap() {
        deployment.start(3, "--shop.fault=own-lock");
        deployment.awaitJobOnEveryInstance();
        assertBroken(Promise.THE_JOB_RUNS_ALONE);
    }

    @Test
    void oneMissedEventIsNoticed() {
        deployment.start(3, "--shop.fault=deaf");
        assertBroken(Promise.EVERY_EVENT_IS_HEARD);
    }

    /** The launcher's class on the class path has none of the manifest's options. */
    @Test
    void aMissingJvmOptionIsNamed() {
        List<String> command = List.of(
                Instance.java(),
                "-cp",
                Instance.jar(1).toString(),
                "org.springframework.boot.loader.launch.JarLauncher",
                "--pgas.seeds=127.0.0.1:" + Ports.free());
        try (Child application = Child.start("the application", Child.builder(command))) {
            application.awaitLine("Aeron needs a JVM option that is missing: add --add-opens");
            application.awaitLine("Give java that option, or give the application's jar the manifest entry");
            assertNotEquals(0, application.awaitExit());
        }
    }

    private void assertBroken(Promise promise) {
        Map<Promise, String> breaches = deployment.finish();
        assertTrue(breaches.containsKey(promise), breaches::toString);
        IO.println("spring: caught " + breaches.get(promise).lines().findFirst().orElseThrow());
    }
}
