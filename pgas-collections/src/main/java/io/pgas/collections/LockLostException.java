package io.pgas.collections;

/**
 * A thread has lost a {@link GlobalLock} that it had not unlocked. Another may hold it now, so what the thread has done since it
 * last saw the lock held was not protected by it.
 */
public final class LockLostException extends IllegalMonitorStateException {
    private static final long serialVersionUID = 1;

    /** Takes the lock's name, and a clause that says why it was lost. */
    public LockLostException(String name, String reason) {
        super("the lock \"" + name + "\" has been lost: " + reason + ". Stop the work that it protects, and unlock it");
    }
}
