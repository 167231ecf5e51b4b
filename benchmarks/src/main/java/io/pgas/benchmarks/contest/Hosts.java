package io.pgas.benchmarks.contest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The hosts of a network row: two, or those of a replicated store and its client. Each is a network namespace with no route to the outside, and its interface is eth0. A
 * namespace has no name and is held by a process that reads our pipe, so it goes however the run ends.
 */
public final class Hosts {
    /** Both hosts are this machine. */
    public static final Hosts LOOPBACK = loopback(2);

    /** UCX finds its devices in /sys, and Open MPI tells hosts apart by their names. */
    private static final String HOLD =
            "mount -t sysfs sysfs /sys && hostname $0 && ip link set lo up && echo held && exec cat";

    private final int count;

    /** The processes that hold the hosts' namespaces, and that of the switch or router between them. */
    private final List<Long> holders;

    private Hosts(int count, List<Long> holders) {
        this.count = count;
        this.holders = holders;
    }

    static Hosts loopback(int count) {
        return new Hosts(count, List.of());
    }

    /** Makes two hosts, whose processes belong to {@code owner}. */
    static Hosts connect(ProcessGroup owner, NetworkPath path) throws IOException, InterruptedException {
        Hosts hosts = unconnected(owner, 2);
        hosts.wire(owner, path);
        return hosts;
    }

    /** Makes hosts on one switch, whose processes belong to {@code owner}. */
    static Hosts switched(ProcessGroup owner, int count) throws IOException, InterruptedException {
        Hosts hosts = unconnected(owner, count);
        hosts.run(owner, count, """
                ip link add bridge0 up type bridge
                for host; do ip link add port$host up master bridge0 type veth peer name eth0 netns $host; done""");
        for (int host = 0; host < count; host++) {
            hosts.run(owner, host, hosts.linkUp(host));
        }
        return hosts;
    }

    private static Hosts unconnected(ProcessGroup owner, int count) throws IOException, InterruptedException {
        List<Long> holders = new ArrayList<>();
        for (int host = 0; host <= count; host++) {
            Child holder = owner.addServer(
                    List.of("unshare", "--net", "--mount", "--uts", "sh", "-c", HOLD, namespaceAddress(host)));
            holder.await("held", ProcessGroup.PATIENCE);
            holders.add(holder.pid());
        }
        return new Hosts(count, holders);
    }

    /** Returns the host of one of several processes, which are spread over the hosts in order. */
    public int of(int index, int processes) {
        return count * index / processes;
    }

    public List<String> addresses() {
        return IntStream.range(0, count).mapToObj(this::address).toList();
    }

    public boolean isLoopback() {
        return holders.isEmpty();
    }

    public String address(int host) {
        return isLoopback() ? "127.0.0.1" : namespaceAddress(host);
    }

    /** Returns a command that runs {@code command} on a host, in the group's directory. */
    public List<String> on(int host, ProcessGroup group, List<String> command) {
        if (isLoopback()) {
            return command;
        }
        Stream<String> enter = Stream.of(
                "nsenter",
                "--target",
                holders.get(host).toString(),
                "--net",
                "--mount",
                "--uts",
                "env",
                "--chdir",
                group.directory().toString());
        return Stream.concat(enter, command.stream()).toList();
    }

    /** Returns how many bytes a host's interface has sent, with their headers. */
    long sentBytes(int host) throws IOException {
        Path counters =
                Path.of("/proc", isLoopback() ? "self" : holders.get(host).toString(), "net", "dev");
        String prefix = isLoopback() ? "lo:" : "eth0:";
        return Files.readAllLines(counters).stream()
                .map(String::strip)
                .filter(line -> line.startsWith(prefix))
                .mapToLong(line ->
                        Long.parseLong(line.substring(prefix.length()).strip().split(" +", -1)[8]))
                .sum();
    }

    private static String namespaceAddress(int host) {
        return "10.77." + host + ".1";
    }

    private String linkUp(int host) {
        return "ip link set eth0 mtu 1500 up; ip address add " + address(host) + "/16 dev eth0\n";
    }

    private void wire(ProcessGroup owner, NetworkPath path) throws IOException, InterruptedException {
        String ports = "for h in 0 1; do ip link add port$h up type veth peer name eth0 netns $1; shift; done\n";
        String direct = "ip link add eth0 netns $1 type veth peer name eth0 netns $2";
        run(
                owner,
                2,
                switch (path) {
                    case DIRECT, NO_OFFLOAD, LOSSY -> direct;
                    case BOTTLENECK -> ports + """
                ip link add bridge0 up type bridge
                for h in 0 1; do
                    ip link set port$h master bridge0
                    tc qdisc add dev port$h root tbf rate 1gbit burst 32kb limit 128kb
                done""";
                    case DELAYED -> ports + """
                for h in 0 1; do
                    ip tuntap add tap$h mode tap
                    ip link add bridge$h up type bridge
                    ip link set port$h master bridge$h
                    ip link set tap$h master bridge$h up txqueuelen 10000
                done""";
                    case MTU_1280 -> ports + """
                echo 1 >/proc/sys/net/ipv4/ip_forward
                for h in 0 1; do
                    ip address add 10.77.$h.2/32 dev port$h
                    ip route add 10.77.$h.0/24 dev port$h mtu lock 1280
                done""";
                });
        if (path == NetworkPath.DELAYED) {
            delay(owner);
        }
        for (int host = 0; host < 2; host++) {
            String noOffload = "ethtool -K eth0 tso off gso off tx-udp-segmentation off\n";
            run(
                    owner,
                    host,
                    linkUp(host)
                            + switch (path) {
                                case DIRECT, BOTTLENECK, DELAYED -> "";
                                case NO_OFFLOAD -> noOffload;
                                case LOSSY -> noOffload + """
                    nft 'add table inet faults; add chain inet faults arrivals { type filter hook input priority 0; }'
                    nft 'add rule inet faults arrivals iifname eth0 numgen random mod 100 0 drop'""";
                                case MTU_1280 -> "ip route add " + address(1 - host) + " via 10.77." + host + ".2";
                            });
        }
    }

    /** Not every kernel has netem, so the packets pass through VDE's wirefilter. */
    private void delay(ProcessGroup owner) throws IOException, InterruptedException {
        Path hub = owner.directory().resolve("hub");
        owner.addServer(on(2, owner, List.of("vde_switch", "--hub", "--tap", "tap0", "--sock", hub.toString())));
        run(owner, 2, "timeout 10 sh -c 'until [ -S hub/ctl ]; do sleep 0.05; done'");
        owner.addServer(on(2, owner, List.of("wirefilter", "-v", hub + ":tap://tap1", "-d", "1")));
    }

    /** Runs a script whose arguments are the processes that hold the hosts. */
    private void run(ProcessGroup owner, int host, String script) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("sh", "-ec", script, "sh"));
        holders.subList(0, count).forEach(holder -> command.add(holder.toString()));
        owner.run(on(host, owner, command), Map.of(), ProcessGroup.PATIENCE);
    }
}
