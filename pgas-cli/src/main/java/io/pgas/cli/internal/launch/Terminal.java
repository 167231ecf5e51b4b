package io.pgas.cli.internal.launch;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.function.Consumer;

/** The launcher's standard output and error. One lock covers both, because they are often one pipe. */
final class Terminal {
    private final FileOutputStream output = new FileOutputStream(FileDescriptor.out);
    private final Consumer<IOException> onOutputLost;

    Terminal(Consumer<IOException> onOutputLost) {
        this.onOutputLost = onOutputLost;
    }

    synchronized void output(byte[] lines, int length) {
        try {
            output.write(lines, 0, length);
        } catch (IOException failure) {
            onOutputLost.accept(failure);
        }
    }

    synchronized void errors(byte[] lines, int length) {
        System.err.write(lines, 0, length);
        System.err.flush();
    }
}
