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
import org.jspecify.annotations.Nullable;

/** A client of one Hazelcast member, which keeps no backups or statistics, and looks for no other. */
final class HazelcastStore implements Store {
    private static final String MAP = "map";

    /** Both sides are stopped between their turns. */
    private static final int SILENCE_SECONDS = 3600;

    private final IMap<Long, byte[]> map;
    private final List<CompletableFuture<byte[]>> gets = new ArrayList<>();
    private final List<CompletableFuture<?>> puts = new ArrayList<>();

    HazelcastStore(int port) {
        ClientConfig config = new ClientConfig().setClusterName(clusterName(port));
        config.getNetworkConfig()
                .addAddress(Assignment.address(Assignment.SERVER) + ":" + port)
                .getAutoDetectionConfig()
                .setEnabled(false);
        config.getMetricsConfig().setEnabled(false);
        config.setProperty("hazelcast.logging.type", "none")
                .setProperty("hazelcast.client.heartbeat.timeout", Integer.toString(1000 * SILENCE_SECONDS));
        map = HazelcastClient.newHazelcastClient(config).getMap(MAP);
    }

    static HazelcastInstance startMember(int port) {
        Config config = new Config().setClusterName(clusterName(port));
        config.setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.socket.bind.any", "false")
                .setProperty("hazelcast.logging.type", "none")
                .setProperty("hazelcast.wait.seconds.before.join", "0")
                .setProperty("hazelcast.client.max.no.heartbeat.seconds", Integer.toString(SILENCE_SECONDS));
        NetworkConfig network = config.getNetworkConfig().setPort(port).setPortAutoIncrement(false);
        network.getInterfaces().setEnabled(true).addInterface(Assignment.address(Assignment.SERVER));
        JoinConfig join = network.getJoin();
        join.getMulticastConfig().setEnabled(false);
        join.getAutoDetectionConfig().setEnabled(false);
        join.getTcpIpConfig().setEnabled(true).addMember(Assignment.address(Assignment.SERVER) + ":" + port);
        config.getMetricsConfig().setEnabled(false);
        config.getMapConfig(MAP).setBackupCount(0).setStatisticsEnabled(false);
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

    private static String clusterName(int port) {
        return "benchmark-" + port;
    }
}
