package io.pgas.benchmarks.workers;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A client of Hazelcast members, which keep no statistics and look for no others. Several keep one synchronous backup. */
final class HazelcastStore implements Store {
    private static final String MAP = "map";

    /** Both sides are stopped between their turns. */
    private static final int SILENCE_SECONDS = 3600;

    private final IMap<Long, byte[]> map;
    private final List<CompletableFuture<byte[]>> gets = new ArrayList<>();
    private final List<CompletableFuture<?>> puts = new ArrayList<>();

    HazelcastStore(Assignment assignment) {
        ClientConfig config = new ClientConfig().setClusterName(clusterName(assignment));
        config.getNetworkConfig()
                .setAddresses(members(assignment))
                .getAutoDetectionConfig()
                .setEnabled(false);
        config.getMetricsConfig().setEnabled(false);
        config.setProperty("hazelcast.logging.type", "none")
                .setProperty("hazelcast.client.heartbeat.timeout", Integer.toString(1000 * SILENCE_SECONDS));
        map = HazelcastClient.newHazelcastClient(config).getMap(MAP);
    }

    static HazelcastInstance startMember(Assignment assignment) {
        List<String> members = members(assignment);
        int port = assignment.setting(assignment.index());
        Config config = new Config().setClusterName(clusterName(assignment));
        config.setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.socket.bind.any", "false")
                .setProperty("hazelcast.logging.type", "none")
                .setProperty("hazelcast.wait.seconds.before.join", "0")
                .setProperty("hazelcast.initial.min.cluster.size", Integer.toString(members.size()))
                .setProperty("hazelcast.max.no.heartbeat.seconds", Integer.toString(SILENCE_SECONDS))
                .setProperty("hazelcast.client.max.no.heartbeat.seconds", Integer.toString(SILENCE_SECONDS));
        NetworkConfig network = config.getNetworkConfig().setPort(port).setPortAutoIncrement(false);
        network.getInterfaces().setEnabled(true).addInterface(Assignment.address(assignment.index()));
        JoinConfig join = network.getJoin();
        join.getMulticastConfig().setEnabled(false);
        join.getAutoDetectionConfig().setEnabled(false);
        join.getTcpIpConfig().setEnabled(true).setMembers(members);
        config.getMetricsConfig().setEnabled(false);
        config.getMapConfig(MAP).setBackupCount(members.size() > 1 ? 1 : 0).setStatisticsEnabled(false);
        return Hazelcast.newHazelcastInstance(config);
    }

    @Override
    public byte @Nullable [] get(long key) {
        return map.get(key);
    }

    @Override
    public void put(long key, byte[] value) {
        map.set(key, value);
    }

    @Override
    public void checkWindow(long[] keys) {
        gets.clear();
        for (long key : keys) {
            gets.add(map.getAsync(key).toCompletableFuture());
        }
        for (int index = 0; index < keys.length; index++) {
            Dataset.check(keys[index], gets.get(index).join());
        }
    }

    @Override
    public void putWindow(long[] keys, byte[][] values) {
        puts.clear();
        for (int index = 0; index < keys.length; index++) {
            puts.add(map.setAsync(keys[index], values[index]).toCompletableFuture());
        }
        puts.forEach(CompletableFuture::join);
    }

    private static List<String> members(Assignment assignment) {
        return IntStream.range(1, assignment.workers())
                .mapToObj(host -> Assignment.address(host) + ":" + assignment.setting(host))
                .toList();
    }

    private static String clusterName(Assignment assignment) {
        return "benchmark-" + assignment.setting(1);
    }
}
