package io.pgas.cli.internal;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code run} and {@code exec} are told about the program. */
final class ProgramOptions {
    @Option(
            names = {"-cp", "--class-path"},
            paramLabel = "PATH",
            description = "The program's directories and jars, separated by colons.")
    String classPath = "";

    @Option(
            names = "-J",
            paramLabel = "OPTION",
            description = "An option for the program's JVM, as in -J-Xmx2g. These follow those in JAVA_OPTS.")
    List<String> jvmOptions = new ArrayList<>();

    @Parameters(
            index = "0",
            paramLabel = "PROGRAM",
            description = "A program that 'pgas --help' lists, a main class, a jar or a .java file.")
    String name = "";

    @Parameters(index = "1..*", paramLabel = "ARGS", description = "The program's arguments.")
    List<String> arguments = new ArrayList<>();
}
