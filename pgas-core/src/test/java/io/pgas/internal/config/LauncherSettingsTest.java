package io.pgas.internal.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LauncherSettingsTest {
    private static final String SRUN =
            "SLURM_JOB_ID=77 SLURM_STEP_ID=3 SLURM_PROCID=1 SLURM_NTASKS=16 SLURM_STEP_NUM_TASKS=2";
    private static final String OPEN_MPI = "OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8 PMIX_NAMESPACE=prterun-a-9@1";
    private static final String POD = "KUBERNETES_SERVICE_HOST=kubernetes HOSTNAME=";

    @Test
    void aSlurmStepIsAJobOfItsOwnTasks() {
        assertEquals("1 of 2 in slurm-77.3", identity(SRUN));
        assertEquals("1 of 2 in slurm-77.3", identity(SRUN + " PMI_RANK=1 PMI_SIZE=2"));
    }

    @Test
    void aBatchScriptOrAnAllocationsShellIsNotARank() {
        String allocation = "SLURM_JOB_ID=77 SLURM_PROCID=0 SLURM_NTASKS=16";
        assertEquals(Map.of(), settings(allocation));
        assertEquals(Map.of(), settings(allocation + " SLURM_STEP_ID=4294967290"));
    }

    @Test
    void mpirunInsideSlurmWins() {
        assertTrue(identity(SRUN + " " + OPEN_MPI).matches("5 of 8 in openmpi-\\p{XDigit}+"));
        assertTrue(identity(SRUN + " PMI_RANK=5 PMI_SIZE=8", "--control-port", "a:1")
                .matches("5 of 8 in mpich-\\p{XDigit}+"));
    }

    @Test
    void jobsDifferInNameThoughOpenMpiGivesThemOneNumber() {
        String key = " OMPI_MCA_orte_precondition_transports=";
        assertNotEquals(identity(OPEN_MPI + key + "1"), identity(OPEN_MPI + key + "2"));
    }

    @Test
    void anMpichJobIsNamedForItsMpirunAndNotForTheHostsProxy() {
        String rank = "PMI_RANK=0 PMI_SIZE=2";
        String name = identity(rank, "--control-port", "a:1", "--proxy-id", "0");
        assertEquals(name, identity(rank, "--control-port", "a:1", "--proxy-id", "1"));
        assertNotEquals(name, identity(rank, "--control-port", "a:2", "--proxy-id", "0"));
    }

    @Test
    void aJobThatCannotBeToldFromOthersNeedsAName() {
        PgasException refusal = assertThrows(PgasException.class, () -> settings("PMI_RANK=0 PMI_SIZE=2"));
        assertTrue(refusal.getMessage().contains("set PGAS_CLUSTER"), refusal.getMessage());
        assertEquals("0 of 2 in mine", identity("PMI_RANK=0 PMI_SIZE=2 PGAS_CLUSTER=mine"));
    }

    @Test
    void settingsWinOneByOne() {
        assertEquals("0 of 2 in slurm-77.3", identity(SRUN + " PGAS_RANK=0"));
        assertEquals("3 of 4 in mine", identity(OPEN_MPI + " PGAS_RANK=3 PGAS_SIZE=4 PGAS_CLUSTER=mine"));
    }

    @Test
    void aServiceKeepsItsNameFromOneLaunchToTheNext() {
        assertEquals("1 of 2 in null", identity(SRUN + " PGAS_MODE=service"));
    }

    @Test
    void aStatefulSetsPodTakesItsOrdinalAndTheSetsName() {
        assertEquals("12 of 20 in my-cache-2", identity(POD + "my-cache-2-12 PGAS_SIZE=20"));
        assertEquals("1 of 3 in cache", identity(POD + "cache-1.cache.shop.svc PGAS_SIZE=3"));
    }

    @Test
    void aNumberedHostNameAloneMakesNoRank() {
        assertEquals(Map.of(), settings(POD + "cache-1"));
        assertEquals("null of 3 in null", identity("HOSTNAME=node-1 PGAS_SIZE=3"));
        assertEquals("null of 3 in null", identity(POD + "web-7d4b9c-24567 PGAS_SIZE=3"));
        assertEquals("client of 3 in null", identity(POD + "web-1 PGAS_SIZE=3 PGAS_RANK=client"));
    }

    @Test
    void aClientTakesNothingFromAnyLauncher() {
        for (String launcher :
                List.of(SRUN, OPEN_MPI, "PMI_RANK=0 PMI_SIZE=2", "PMI_ID=0 PMI_PORT=x", "PALS_RANKID=1")) {
            assertEquals(Map.of(Setting.RANK, "client"), settings(launcher + " PGAS_RANK=client"));
        }
    }

    @Test
    void theInnermostLauncherGivesTheRank() {
        String outer = SRUN + " PMI_RANK=1 PMI_SIZE=2 PGAS_SIZE=8 ";
        assertTrue(identity(outer + "PRTE_LAUNCHED=1 PMIX_RANK=5 PMIX_NAMESPACE=prterun-a-9@1")
                .matches("5 of 8 in openmpi-\\p{XDigit}+"));
        assertTrue(identity(outer + "PMI_ID=5 PMI_PORT=a:2", "--control-port", "a:1")
                .matches("5 of 8 in mpich-\\p{XDigit}+"));
        assertEquals("1 of 2 in slurm-77.3", identity(SRUN + " PMIX_RANK=1 PMIX_NAMESPACE=slurm.pmix.77.3"));
    }

    @Test
    void anUnknownLauncherMakesNoClusterOfOneUnlessThatIsAskedFor() {
        for (String launcher : List.of("PALS_RANKID=1", "PMI_RANK=0", "RANK=1 WORLD_SIZE=4")) {
            String message =
                    assertThrows(PgasException.class, () -> settings(launcher)).getMessage();
            assertTrue(message.contains("PGAS_RANK=$" + launcher.substring(0, launcher.indexOf('='))), message);
            assertEquals(Map.of(Setting.SIZE, "1"), settings(launcher + " PGAS_SIZE=1"));
        }
        assertEquals(Map.of(), settings("RANK=1 SLURM_ARRAY_TASK_ID=4"));
    }

    private static String identity(String variables, String... parentArguments) {
        Map<Setting, String> values = settings(variables, parentArguments);
        return values.get(Setting.RANK) + " of " + values.get(Setting.SIZE) + " in " + values.get(Setting.CLUSTER);
    }

    private static Map<Setting, String> settings(String variables, String... parentArguments) {
        Map<String, String> environment = new HashMap<>();
        Stream.of(variables.split(" "))
                .map(pair -> pair.split("=", 2))
                .forEach(pair -> environment.put(pair[0], pair[1]));
        Map<Setting, String> values = new EnumMap<>(Setting.class);
        for (Setting setting : Setting.values()) {
            values.computeIfAbsent(setting, _ -> environment.get(setting.variable()));
        }
        LauncherSettings.complete(
                values, Map.of(), environment, () -> Stream.of(List.of("-c", "true"), List.of(parentArguments)));
        return values;
    }
}
