package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.onceBack;
import static io.pgas.collections.service.InProcessService.onceRefused;
import static io.pgas.collections.service.InProcessService.queueOn;
import static io.pgas.collections.service.UntrustedHeapTest.loss;
import static io.pgas.collections.service.UntrustedHeapTest.refusal;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.work.Grant;
import io.pgas.collections.internal.work.LeasedJobs;
import io.pgas.collections.internal.work.WorkKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.heap.Lineage;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An older copy of a heap is put back. It is properly sealed, so only what others remember can give it away. */
class RestoredHeapTest {
    private static final String OLDER = "has come back with an older copy of its heap";
    private static final Duration LEASE = Duration.ofHours(1);

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    @Tag("slow")
    void itNeedsTheOperatorsWordAndVoidsWhatWasIssuedSince(RouteKind route) throws IOException {
        try (InProcessService service = new InProcessService(1, route)) {
            try (Pgas owner = service.rank(0)) {
                map(owner, "users").put("ann", "before");
                jobs(owner);
                owner.attach(8);
            }
            HeapImage backup = HeapImage.of(service.heapFile(0));
            Pgas owner = service.rank(0);
            Pgas client = service.client();
            GlobalMap<String, String> users = map(client, "users");
            users.put("ann", "after");
            GlobalMap<String, String> orders = map(client, "orders");
            orders.put("first", "book");
            jobs(client).submit("old job");
            WorkQueue.Claim<String> old = jobs(client).poll(LEASE);
            GlobalPtr oldSegment = owner.attach(8).pointer();
            owner.close();

            backup.moveTo(service.heapFile(0));
            String keep = refusal(() -> service.rank(0), OLDER) + "/keep";
            assertEquals(backup, HeapImage.of(service.heapFile(0)));
            onceRefused(() -> users.remove("nobody"), route == RouteKind.MAPPED ? OLDER : "has closed");

            Pgas restored = service.rank(0, config -> config.acceptLoss(keep));
            GlobalMap<String, String> passwords = map(restored, "passwords");
            jobs(restored).submit("new job");
            WorkQueue.Claim<String> fresh = jobs(restored).poll(LEASE);
            restored.attach(8);
            assertEquals("before", onceBack(() -> users.get("ann")));
            assertThrows(IllegalStateException.class, () -> orders.put("second", "lamp"));
            assertTrue(assertThrows(IllegalStateException.class, old::acknowledge)
                    .getMessage()
                    .contains("older copy"));
            assertThrows(InvalidPointerException.class, () -> client.memory().getLong(oldSegment));
            assertEquals(Map.of(), passwords);
            assertTrue(fresh.acknowledge());

            // The word was for that once, and not for that copy.
            restored.close();
            backup.moveTo(service.heapFile(0));
            assertNotEquals(keep, refusal(() -> service.rank(0, config -> config.acceptLoss(keep)), OLDER) + "/keep");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("slow")
    void aNameThatItBringsBackDisplacesNoLaterStructure(boolean oldHandleFirst) throws IOException {
        try (InProcessService service = new InProcessService(2, RouteKind.AERON)) {
            String name = InProcessService.nameRegisteredOn(0, 2);
            Pgas owner = service.rank(0);
            Pgas peer = service.rank(1);
            GlobalMap<String, String> destroyed = map(peer, name);
            owner.close();
            HeapImage backup = HeapImage.of(service.heapFile(0));
            owner = service.rank(0);
            onceBack(destroyed::size);
            GlobalMap<String, String> unused = map(peer, name);
            destroyed.destroy();
            GlobalMap<String, String> later = map(peer, name);
            for (int key = 0; key < 64; key++) {
                later.put("key " + key, "value");
            }
            int onThePeer = later.localEntrySet().size();
            owner.close();

            backup.moveTo(service.heapFile(0));
            String keep = refusal(() -> service.rank(0), OLDER) + "/keep";
            Pgas restored = service.rank(0, config -> config.acceptLoss(keep));
            if (oldHandleFirst) {
                assertThrows(IllegalStateException.class, () -> onceBack(unused::size));
            }

            assertEquals(onThePeer, onceBack(() -> map(restored, name).size()));
            assertEquals(onThePeer, onceBack(later::size));
        }
    }

    @Test
    void theDirectoryNoticesWritesThatOnlyAClientMadeAndTakesTheLatestBack() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            service.rank(0).close();
            HeapImage backup = HeapImage.of(service.heapFile(0));
            try (Pgas client = service.client()) {
                queueOn(client, 0).add(7L);
            }
            HeapImage latest = HeapImage.of(service.heapFile(0));
            backup.copyTo(service.heapFile(0));
            refusal(() -> service.rank(0), OLDER);
            refusal(() -> queueOn(service.client(), 0), OLDER);

            latest.copyTo(service.heapFile(0));
            assertEquals(7L, queueOn(service.rank(0), 0).peek());
        }
    }

    @Test
    void aCopyOntoAHeapThatAClientStillMapsIsNoticed() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas owner = service.rank(0);
            Pgas client = service.client();
            GlobalQueue<Long> queue = queueOn(client, 0);
            queue.add(7L);
            HeapImage backup = HeapImage.of(service.heapFile(0));
            owner.close();
            backup.copyTo(service.heapFile(0));
            refusal(() -> service.rank(0), OLDER);
            onceRefused(queue::peek, OLDER);
            client.close();
            refusal(() -> service.rank(0), "cannot be trusted");
        }
    }

    /** Its own host knows nothing, and the copy catches up with the original's incarnation, or passes it, before it is seen. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void aPeerNoticesARestoredDirectoryHoweverOftenItHasStarted(int unseenStarts) throws IOException {
        try (InProcessService service = new InProcessService(2, RouteKind.AERON)) {
            Pgas peer = service.rank(0);
            Path roster = service.heapFile(1).resolveSibling("roster");
            Pgas owner = service.rank(1);
            queueOn(peer, 1).add(7L);
            owner.close();
            HeapImage backup = HeapImage.of(service.heapFile(1));
            HeapImage oldRoster = HeapImage.of(roster);
            service.rank(1).close();
            try (Pgas latest = service.rank(1)) {
                queueOn(latest, 0).add(8L);
            }
            peer.close();

            backup.moveTo(service.heapFile(1));
            oldRoster.moveTo(roster);
            for (int start = 0; start < unseenStarts; start++) {
                service.rank(1).close();
            }
            Pgas restarted = service.rank(0);
            Pgas restored = service.rank(1);
            String keep = loss(onceRefused(() -> restored.routeKind(1), OLDER).getMessage(), OLDER) + "/keep";
            onceRefused(() -> queueOn(restarted, 1).peek(), OLDER);
            restored.close();
            assertEquals(keep, refusal(() -> service.rank(1), OLDER) + "/keep");

            service.rank(1, config -> config.acceptLoss(keep));
            assertEquals(7L, onceBack(() -> queueOn(restarted, 1).peek()));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aClientThatAloneRemembersPutsItOutOfUse(RouteKind route) throws IOException {
        try (InProcessService service = new InProcessService(1, route)) {
            service.rank(0).close();
            HeapImage backup = HeapImage.of(service.heapFile(0));
            Pgas owner = service.rank(0);
            GlobalQueue<Long> queue = queueOn(service.client(), 0);
            queue.add(7L);
            owner.close();
            backup.moveTo(service.heapFile(0));
            Files.delete(service.heapFile(0).resolveSibling("roster"));

            try (Pgas restored = service.rank(0)) {
                onceRefused(() -> restored.routeKind(0), OLDER);
                onceRefused(queue::peek, OLDER);
            } catch (PgasException refused) {
                // A mapped client may have reminded the new roster before the rank read it.
                loss(refused.getMessage(), OLDER);
            }
            refusal(() -> service.rank(0), OLDER);
        }
    }

    @Test
    void noTokenOrClaimIsIssuedAgainEvenIfNobodyNotices() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            int kind = WorkKind.INSTANCE.poolKind();
            long queue;
            try (Pgas owner = service.rank(0)) {
                queue = Pools.of(heap(owner)).create(kind).token();
            }
            HeapImage backup = HeapImage.of(service.heapFile(0));
            long token;
            Grant old;
            try (Pgas owner = service.rank(0)) {
                token = Pools.of(heap(owner)).create(kind).token();
                old = submitAndClaim(partition(owner, queue));
            }
            backup.moveTo(service.heapFile(0));
            Files.delete(service.heapFile(0).resolveSibling("roster"));

            try (Pgas owner = service.rank(0)) {
                assertNotEquals(token, Pools.of(heap(owner)).create(kind).token());
                Grant fresh = submitAndClaim(partition(owner, queue));
                assertEquals(List.of(old.slot(), old.order()), List.of(fresh.slot(), fresh.order()));
                assertThrows(
                        IllegalStateException.class,
                        () -> partition(owner, queue).change(old, LeasedJobs.ACKNOWLEDGE));
            }
            for (int start = 0; start < Lineage.REMEMBERED; start++) {
                service.rank(0).close();
            }
            assertFalse(partition(service.rank(0), queue).change(old, LeasedJobs.ACKNOWLEDGE));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aClaimOutlastsOrdinaryRestartsAndAMoveOfTheLatestCopy(RouteKind route) throws IOException {
        try (InProcessService service = new InProcessService(1, route)) {
            Pgas owner = service.rank(0);
            WorkQueue<String> jobs = jobs(service.client());
            jobs.submit("job");
            WorkQueue.Claim<String> claim = jobs.poll(LEASE);
            owner.close();
            service.rank(0).close();
            if (route == RouteKind.AERON) {
                HeapImage.of(service.heapFile(0)).moveTo(service.heapFile(0));
            }
            service.rank(0);
            assertEquals(1, onceBack(jobs::size));
            assertTrue(claim.acknowledge());
        }
    }

    private static GlobalMap<String, String> map(Pgas member, String name) {
        return GlobalMap.open(member, name, Codec.STRING, Codec.STRING);
    }

    private static WorkQueue<String> jobs(Pgas member) {
        return WorkQueue.open(member, "jobs", Codec.STRING);
    }

    private static Heap heap(Pgas owner) {
        return ((Cluster) owner).route(0).heap();
    }

    private static LeasedJobs partition(Pgas owner, long token) {
        return new LeasedJobs(Pools.of(heap(owner)).open(token, WorkKind.INSTANCE.poolKind()), heap(owner));
    }

    private static Grant submitAndClaim(LeasedJobs jobs) {
        jobs.submit(new byte[1]);
        return jobs.claim(LEASE.toMillis());
    }
}
