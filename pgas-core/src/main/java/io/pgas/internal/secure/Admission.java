package io.pgas.internal.secure;

import io.pgas.internal.linux.CurrentUser;
import io.pgas.internal.linux.UdpSockets;
import java.io.IOException;
import java.net.InetSocketAddress;

/** Decides, where there is no secret, whether the process that listens at an address may be a peer. */
@FunctionalInterface
interface Admission {
    /** For {@code PGAS_ALLOW_INSECURE}. */
    Admission ANYBODY = _ -> new Admitted(0);

    /** Equal verdicts at two times show that the same socket held the address in between. */
    sealed interface Verdict permits Admitted, Refused {}

    record Admitted(long socket) implements Verdict {}

    /** The reason completes "UDP host:port". */
    record Refused(String reason) implements Verdict {}

    Verdict check(InetSocketAddress address);

    /** Admits the sockets that the kernel lists as this user's. */
    static Admission sameUser() {
        int user = CurrentUser.id();
        boolean ambiguous = CurrentUser.standsForUnmappedUsers(user);
        return address -> {
            try {
                UdpSockets.Owner owner = UdpSockets.at(address);
                if (owner == null) {
                    return new Refused("is no socket of this host");
                }
                if (owner.user() != user) {
                    return new Refused("belongs to another user (id " + Integer.toUnsignedString(owner.user()) + ")");
                }
                return ambiguous
                        ? new Refused("may belong to any user outside this user namespace")
                        : new Admitted(owner.inode());
            } catch (IOException unreadable) {
                return new Refused("belongs to an unknown user (" + unreadable.getMessage() + ")");
            }
        };
    }
}
