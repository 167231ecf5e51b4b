package io.pgas.internal.runtime;

import io.pgas.PgasMetrics;
import io.pgas.internal.cluster.RankRecord;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/** A member's entry in the platform's MBean server. That server takes longer to start than a rank, so it is done on the side. */
final class JmxEntry implements AutoCloseable {
    private @Nullable ObjectName name;
    private boolean closed;

    JmxEntry(RankRecord member, PgasMetrics metrics) {
        Thread.ofPlatform().name("pgas-jmx").daemon().start(() -> register(member, metrics));
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            if (name != null) {
                ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
            }
        } catch (JMException failure) {
            System.getLogger("io.pgas").log(Level.DEBUG, "somebody else has removed " + name, failure);
        }
    }

    private void register(RankRecord member, PgasMetrics metrics) {
        try {
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            ObjectName wanted = new ObjectName("io.pgas:type=Pgas,cluster=" + member.cluster() + ",rank="
                    + (member.rank() < 0 ? "client" : member.rank()) + ",instance="
                    + Long.toHexString(member.uuid().getMostSignificantBits()));
            synchronized (this) {
                if (!closed) {
                    server.registerMBean(new StandardMBean(metrics, PgasMetrics.class, true), wanted);
                    name = wanted;
                }
            }
        } catch (JMException failure) {
            System.getLogger("io.pgas").log(Level.WARNING, "cannot publish the metrics through JMX", failure);
        }
    }
}
