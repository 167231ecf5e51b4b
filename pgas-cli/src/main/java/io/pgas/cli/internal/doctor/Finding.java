package io.pgas.cli.internal.doctor;

/** The outcome of one check. Only one that is in order has no remedy. */
record Finding(Severity severity, String subject, String observation, String remedy) {
    enum Severity {
        OK,
        WARN,
        FAIL
    }

    static Finding ok(String subject, String observation) {
        return new Finding(Severity.OK, subject, observation, "");
    }

    /** Ranks would run, but slowly or not in every configuration. */
    static Finding warn(String subject, String observation, String remedy) {
        return new Finding(Severity.WARN, subject, observation, remedy);
    }

    /** Ranks would not run with these settings. */
    static Finding fail(String subject, String observation, String remedy) {
        return new Finding(Severity.FAIL, subject, observation, remedy);
    }
}
