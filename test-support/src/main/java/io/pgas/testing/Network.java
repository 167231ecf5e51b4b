package io.pgas.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Hosts on one machine: a network namespace each, joined by veth at MTU 1500 to a bridge that has a namespace too.
 * Nothing touches the machine's own network, and no route leads out.
 */
public final class Network implements AutoCloseable {
    private final String name =
            "pgas-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    private final int hosts;
    private final Cleanup cleanup;
    private final List<Runnable> delayers = new ArrayList<>();

    private Network(int hosts) {
        this.hosts = hosts;
        cleanup = new Cleanup(this::deleteNamespaces);
    }

    /** Creates hosts numbered from 0. It {@link Needs} root and iproute2. */
    public static Network of(int hosts) {
        Needs.root();
        Needs.programs("ip");
        Network network = new Network(hosts);
        try {
            network.wire();
            return network;
        } catch (AssertionError failure) {
            network.close();
            throw failure;
        }
    }

    /** Returns the IPv4 address of {@code host}. */
    public String address(int host) {
        return "10.77.0." + (host + 1);
    }

    /** Returns the IPv6 address of {@code host}, without brackets. */
    public String address6(int host) {
        return "fd77::" + (host + 1);
    }

    /** Returns the command prefix that runs a program on {@code host}, whose interface is eth0. */
    public List<String> on(int host) {
        return List.of("ip", "netns", "exec", namespace(host));
    }

    /** Runs a command on {@code host} that must succeed, and returns its standard output. */
    public List<String> run(int host, String... command) {
        return Child.run(Stream.concat(on(host).stream(), Stream.of(command)).toList());
    }

    /** Silently drops all traffic between two hosts, until {@link #heal}. */
    public void partition(int first, int second) {
        separate(List.of(first), List.of(second));
    }

    /** Silently drops all traffic between two groups of hosts, until {@link #heal}. */
    public void separate(List<Integer> first, List<Integer> second) {
        dropOneWay(first, second);
        dropOneWay(second, first);
    }

    /** Silently drops what {@code senders} send to {@code receivers}, until {@link #heal}. */
    public void dropOneWay(List<Integer> senders, List<Integer> receivers) {
        for (int receiver : receivers) {
            drop(receiver, "ip saddr " + setOf(senders, this::address), "ip6 saddr " + setOf(senders, this::address6));
        }
    }

    /** Returns the hosts that are not in {@code group}. */
    public List<Integer> allBut(List<Integer> group) {
        return IntStream.range(0, hosts)
                .filter(host -> !group.contains(host))
                .boxed()
                .toList();
    }

    /** Silently drops all traffic between {@code host} and the others, until {@link #heal}. */
    public void isolate(int host) {
        separate(List.of(host), allBut(List.of(host)));
    }

    /** Drops at random {@code percent} (1 to 100) of the UDP packets that reach {@code host}, on loopback too. */
    public void losePackets(int host, int percent) {
        drop(host, "meta l4proto udp numgen random mod 100 <= " + (percent - 1));
    }

    /** Has the kernel cut every packet to the MTU before it leaves a host, as for a device without offloads. */
    public void disableOffloads() {
        Needs.programs("ethtool");
        for (int host = 0; host < hosts; host++) {
            run(host, "ethtool", "-K", "eth0", "tx", "off", "tso", "off", "gso", "off", "tx-udp-segmentation", "off");
        }
    }

    /** Puts a bottleneck in front of {@code host}, with a rate and a queue in the units of tc. */
    public void limitRate(int host, String rate, String queue) {
        batch(
                List.of("tc", "-n", name),
                List.of("qdisc add dev port%d root tbf rate %s burst 16kb limit %s".formatted(host, rate, queue)));
    }

    /** Delays the packets to and from one host. Not every kernel has netem, so they pass through VDE's wirefilter. */
    public void delay(int host, int millis) {
        Needs.programs("vde_switch", "wirefilter");
        batch(
                List.of("ip", "-n", name),
                List.of(
                        "tuntap add near mode tap",
                        "tuntap add far mode tap",
                        "link add bridge1 up type bridge mcast_snooping 0",
                        "link set near master bridge1 up txqueuelen 10000",
                        "link set far master bridge0 up txqueuelen 10000"));
        Scratch sockets = Scratch.inSharedMemory();
        delayers.add(sockets::close);
        String hub = sockets.path().resolve("hub").toString();
        startDelayer("vde_switch", "--hub", "--tap", "near", "--sock", hub);
        Child.run(List.of("sh", "-c", "until [ -S \"$0/ctl\" ]; do sleep 0.02; done", hub));
        startDelayer("wirefilter", "-v", hub + ":tap://far", "-d", Integer.toString(millis))
                .awaitError("starting");
        batch(List.of("ip", "-n", name), List.of("link set port%d master bridge1".formatted(host)));
    }

    /** Ends every partition and all packet loss. */
    public void heal() {
        Needs.programs("nft");
        IntStream.range(0, hosts).forEach(host -> run(host, "nft", "flush", "ruleset"));
    }

    @Override
    public void close() {
        delayers.reversed().forEach(Runnable::run);
        cleanup.run();
    }

    private Child startDelayer(String... command) {
        List<String> inside = Stream.concat(Stream.of("ip", "netns", "exec", name), Stream.of(command))
                .toList();
        Child child = Child.start(command[0], Child.builder(inside));
        delayers.add(child::close);
        return child;
    }

    private void wire() {
        batch(
                List.of("ip"),
                namespaces().stream().map(namespace -> "netns add " + namespace).toList());
        List<String> bridge = new ArrayList<>(List.of("link add bridge0 up type bridge mcast_snooping 0"));
        for (int host = 0; host < hosts; host++) {
            bridge.add("link add port%d mtu 1500 type veth peer name eth0 mtu 1500 netns %s"
                    .formatted(host, namespace(host)));
            bridge.add("link set port%d master bridge0 up".formatted(host));
        }
        batch(List.of("ip", "-n", name), bridge);
        for (int host = 0; host < hosts; host++) {
            batch(
                    List.of("ip", "-n", namespace(host)),
                    List.of(
                            "link set lo up",
                            "address add " + address(host) + "/24 dev eth0",
                            "address add " + address6(host) + "/64 dev eth0 nodad",
                            "link set eth0 up"));
        }
    }

    private static String setOf(List<Integer> group, IntFunction<String> address) {
        return group.stream().map(address::apply).collect(Collectors.joining(", ", "{ ", " }"));
    }

    // On arrival, since a packet dropped on the way out gives its sender an error that a real network would not.
    private void drop(int host, String... matches) {
        Needs.programs("nft");
        run(
                host,
                "nft",
                "add table inet faults; add chain inet faults arrivals { type filter hook input priority 0; };"
                        + Stream.of(matches)
                                .map(match -> " add rule inet faults arrivals " + match + " drop;")
                                .collect(Collectors.joining()));
    }

    private String namespace(int host) {
        return name + "-" + host;
    }

    private List<String> namespaces() {
        return Stream.concat(Stream.of(name), IntStream.range(0, hosts).mapToObj(this::namespace))
                .toList();
    }

    private static void batch(List<String> ip, List<String> commands) {
        List<String> command =
                Stream.concat(ip.stream(), Stream.of("-batch", "-")).toList();
        try (Child child = Child.start(String.join(" ", ip), Child.builder(command))) {
            child.send(String.join("\n", commands));
            child.closeInput();
            child.awaitSuccess();
        }
    }

    // Not through Child, which cannot start once the JVM is exiting.
    private void deleteNamespaces() {
        String script = namespaces().stream()
                .map(namespace -> "ip netns delete " + namespace)
                .collect(Collectors.joining("; "));
        try {
            new ProcessBuilder("sh", "-c", script).start().onExit().join();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
