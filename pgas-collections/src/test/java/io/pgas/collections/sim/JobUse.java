package io.pgas.collections.sim;

import static io.pgas.collections.sim.Timeline.MILLISECOND;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.work.Grant;
import io.pgas.collections.internal.work.LeaseClock;
import io.pgas.collections.internal.work.LeasedJobs;
import io.pgas.collections.internal.work.WorkHandle;
import io.pgas.collections.internal.work.WorkKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Cluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Submits, claims, extends, releases, drops and acknowledges jobs of one work queue, while hosts reboot with their heaps. */
final class JobUse implements Workload {
    private static final long LONG_AFTER_EVERY_LEASE = 1L << 36;

    /** What one worker was told. */
    private static final class Delivery {
        final Grant grant;
        final Node worker;
        final Node holder;
        final long receivedAt;
        long hiddenUntil;
        boolean mayHaveAcknowledged;
        boolean acknowledged;
        boolean refused;

        Delivery(Grant grant, Node worker, Node holder, long receivedAt) {
            this.grant = grant;
            this.worker = worker;
            this.holder = holder;
            this.receivedAt = receivedAt;
        }
    }

    private static final class Job {
        final TreeMap<Long, Delivery> byAttempt = new TreeMap<>();
        boolean stored;
        boolean notApplied;
    }

    private final World world;
    private final Named<WorkHandle> queue;
    private final List<Job> jobs = new ArrayList<>();
    private final Map<Node, List<Delivery>> held = new HashMap<>();
    private final long[] bootTimes;

    JobUse(World world, Cluster observer) {
        this.world = world;
        this.queue = new Named<>(
                world,
                observer,
                WorkKind.INSTANCE,
                List.of(Codec.LONG),
                Placement.everywhere(observer.size()),
                0,
                (cluster, structure) -> new WorkHandle(cluster, structure, world.dice.nextInt(cluster.size())));
        this.bootTimes = new long[observer.size()];
        for (int rank = 0; rank < observer.size(); rank++) {
            bootTimes[rank] = -world.dice.nextLong(1000 * Timeline.SECOND);
            setClock(observer.route(rank).heap(), () -> LONG_AFTER_EVERY_LEASE);
        }
    }

    @Override
    public void onStart(Node node) {
        held.put(node, new ArrayList<>());
        if (node.rank() >= 0) {
            setClock(node.heap(), () -> (world.timeline.now() - bootTimes[node.rank()]) / MILLISECOND);
        }
    }

    @Override
    public void onStop(Node node) {
        if (node.rank() >= 0 && world.dice.nextBoolean()) {
            bootTimes[node.rank()] = world.timeline.now();
        }
    }

    @Override
    public void operate(Node node) {
        WorkHandle handle = queue.in(node);
        int choice = world.dice.nextInt(10);
        if (choice < 3) {
            submit(handle);
        } else if (choice < 7 || held.get(node).isEmpty()) {
            claim(node, handle);
        } else {
            change(handle, held.get(node));
        }
    }

    @Override
    public void audit(Cluster observer) {
        WorkHandle handle = queue.in(observer);
        Map<Job, Long> left = new HashMap<>();
        for (Grant grant = handle.claim(1); grant != null; grant = handle.claim(1)) {
            Violation.unless(left.put(jobOf(grant), grant.attempt()) == null, "jobs: one is stored twice");
        }
        Violation.unless(handle.size() == left.size(), "jobs: %d are left, not %d", left.size(), handle.size());
        for (Job job : jobs) {
            Long nextAttempt = left.get(job);
            Violation.unless(
                    !job.notApplied || (nextAttempt == null && job.byAttempt.isEmpty()), "jobs: a refused one exists");
            Delivery last =
                    job.byAttempt.isEmpty() ? null : job.byAttempt.lastEntry().getValue();
            if (nextAttempt == null) {
                Violation.unless(last == null ? !job.stored : last.mayHaveAcknowledged, "jobs: one is lost");
            } else if (last != null) {
                Violation.unless(
                        !last.acknowledged && nextAttempt > last.grant.attempt() + (last.refused ? 1 : 0),
                        "jobs: one is left after its acknowledgement, or a claim that stood was refused");
            }
            auditDeliveries(job);
        }
    }

    private void auditDeliveries(Job job) {
        Delivery before = null;
        for (Delivery delivery : job.byAttempt.values()) {
            if (before != null) {
                Violation.unless(!before.acknowledged, "jobs: one came back after its acknowledgement");
                Violation.unless(delivery.receivedAt >= before.hiddenUntil, "jobs: one came back within its lease");
                world.reachedIf(before.holder != delivery.holder, Rare.JOB_REDELIVERED_AFTER_A_RESTART);
                world.reachedIf(
                        before.worker.rank() < 0 && before.worker.machine.node != before.worker,
                        Rare.JOB_OF_A_KILLED_CLIENT_REDELIVERED);
            }
            world.reachedIf(delivery.refused, Rare.STALE_CLAIM_REFUSED);
            before = delivery;
        }
    }

    private void submit(WorkHandle handle) {
        Job job = new Job();
        jobs.add(job);
        try {
            handle.submit(Tokens.encode(jobs.size() - 1));
            job.stored = true;
        } catch (RankUnavailableException lost) {
            job.notApplied = lost.outcome() == Outcome.NOT_APPLIED;
        }
    }

    private void claim(Node node, WorkHandle handle) {
        long lease = drawLease();
        long start = world.timeline.now();
        Grant grant = handle.claim(lease);
        if (grant != null) {
            Delivery delivery = new Delivery(grant, node, world.machines.get(grant.rank()).node, world.timeline.now());
            delivery.hiddenUntil = start + lease * MILLISECOND;
            Violation.unless(
                    jobOf(grant).byAttempt.put(grant.attempt(), delivery) == null,
                    "jobs: an attempt was granted twice");
            held.get(node).add(delivery);
        }
    }

    private void change(WorkHandle handle, List<Delivery> deliveries) {
        Delivery delivery = deliveries.remove(world.dice.nextInt(deliveries.size()));
        long lease = world.dice.pick(
                List.of(LeasedJobs.ACKNOWLEDGE, LeasedJobs.ACKNOWLEDGE, LeasedJobs.RELEASE, drawLease()));
        long start = world.timeline.now();
        if (lease == LeasedJobs.ACKNOWLEDGE) {
            delivery.mayHaveAcknowledged = true;
        } else {
            delivery.hiddenUntil = Math.min(delivery.hiddenUntil, start + lease * MILLISECOND);
        }
        boolean stood = handle.change(delivery.grant, lease);
        delivery.refused = !stood;
        delivery.mayHaveAcknowledged &= stood;
        delivery.acknowledged = delivery.mayHaveAcknowledged;
        if (stood && lease > 0) {
            delivery.hiddenUntil = start + lease * MILLISECOND;
            deliveries.add(delivery);
        }
    }

    private long drawLease() {
        return world.dice.scaled(1, world.plan.storm() / MILLISECOND);
    }

    private Job jobOf(Grant grant) {
        long number = Codec.LONG.decode(grant.job());
        Violation.unless(number >= 0 && number < jobs.size(), "jobs: %d was never submitted", number);
        return jobs.get((int) number);
    }

    private static void setClock(Heap heap, LeaseClock clock) {
        var _ = heap.attachment(LeaseClock.class, _ -> clock);
    }
}
